//! Files that hold credentials, in a wheel or an sdist. Tests often have some of their own, which do not count.

use crate::format::layout::file_name;
use crate::python::is_test_or_test_data;

const SECRET_FILES: [&str; 6] = [
    ".env",
    ".env.local",
    ".env.prod",
    ".env.production",
    ".env.production.local",
    ".pypirc",
];
/// A key in such a folder is made up for readers.
const EXAMPLE_FOLDERS: [&str; 4] = ["doc", "docs", "example", "examples"];
const KEY_SUFFIXES: [&str; 4] = [".key", ".p8", ".pem", ".priv"];
const SSH_KEYS: [&str; 4] = ["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
/// A key with a chain of certificates is far smaller than this.
const LARGEST_KEY_FILE: u64 = 64 << 10;

/// Says why a file of this name should not be published.
pub(super) fn by_name(path: &str) -> Option<&'static str> {
    let is_secret = SECRET_FILES.contains(&file_name(path)) && !is_test_or_test_data(path);
    is_secret.then_some("may contain secrets")
}

/// Whether a file is worth reading for [`by_content`].
pub(super) fn may_be_a_key(path: &str, size: u64) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_named_so =
        SSH_KEYS.contains(&&*name) || KEY_SUFFIXES.iter().any(|it| name.ends_with(it));
    let is_an_example = path.split('/').any(|it| EXAMPLE_FOLDERS.contains(&it));
    is_named_so && !is_an_example && size <= LARGEST_KEY_FILE && !is_test_or_test_data(path)
}

/// Says why a file with this content should not be published.
pub(super) fn by_content(content: &[u8]) -> Option<&'static str> {
    let text = String::from_utf8_lossy(content);
    let mut lines = text.lines().map(str::trim);
    lines
        .any(|line| line.contains("-----BEGIN ") && line.ends_with("PRIVATE KEY-----"))
        .then_some("contains a private key")
}
