//! Start-up hooks that tools and systems write outside any distribution, known by their digests.

use crate::digest::{Algorithm, Hash};

/// Each line starts with a SHA-256. `tools/virtualenv_digests.py` makes the file.
const VIRTUALENV_PATCHES: &str = include_str!("virtualenv_digests.txt");
/// The sitecustomize.py of Debian's Python, which installs a crash reporter if there is one.
const DEBIAN_SITECUSTOMIZE: &str =
    "43d81125d92376b1a69d53a71126a041cc9a18d8080e92dea0a2ae23be138b1e";

/// Whether a release of virtualenv or uv wrote this as `_virtualenv.py`.
pub(crate) fn is_virtualenv_patch(content: &[u8]) -> bool {
    // On Windows it has CRLF, which Python reads as LF.
    let Ok(text) = str::from_utf8(content) else {
        return false;
    };
    let digest = sha256(text.replace("\r\n", "\n").as_bytes());
    VIRTUALENV_PATCHES
        .lines()
        .any(|line| line.starts_with(&digest))
}

pub(crate) fn is_debians_sitecustomize(content: &[u8]) -> bool {
    sha256(content) == DEBIAN_SITECUSTOMIZE
}

fn sha256(content: &[u8]) -> String {
    Hash::of_bytes(Algorithm::Sha256, content).to_hex()
}
