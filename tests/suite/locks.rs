use crate::support::{Built, fixtures, put};
use crate::{findings, scratch};
use truewheel::{Algorithm, ErrorKind, Hash, Level, Lock, Verifier};

fn check(lock: Lock, wheel: &Built) -> String {
    findings(
        [&Verifier::new().lock(lock).verify(&wheel.wheel()).unwrap()],
        Level::Warning,
    )
    .join(" ")
}

/// Locks in which `HASH` stands for the good fixture's digest, and `OTHER` for another.
const CASES: [(&str, &str); 12] = [
    (
        "-i https://example.org\n\nDEMO[color] == 1.0.0 ; os_name != 'x' --hash sha256:HASH # c",
        "",
    ),
    ("./demo-1.0-py3-none-any.whl --hash=sha256:HASH", ""),
    (
        "demo @ https://example.org/demo-1.0-py3-none-any.whl#sha256=HASH\n-e .",
        "",
    ),
    (
        "demo==1.0 --hash=sha256:OTHER\n# --hash=sha256:HASH",
        "lock-mismatch",
    ),
    ("demo==1.0", "lock-mismatch"),
    (
        "demo==1.0 --hash=md5:00000000000000000000000000000000",
        "lock-mismatch",
    ),
    ("demo>=1 --hash=sha256:HASH", "lock-unlisted"),
    ("", "lock-unlisted"),
    (
        "[[package]]\nname='demo'\nversion='1.0'\n[metadata.files]\nDemo=[{file='demo-1.0-py3-none-any.whl',hash='sha256:HASH'}]",
        "",
    ),
    (
        "lock-version='1.0'\n[[packages]]\nname='demo'\narchive={path='demo-1.0-py3-none-any.whl',hashes={sha256='HASH'}}",
        "",
    ),
    (
        "version=1\n[[package]]\nname='demo'\nversion='1.0'\nwheels=[{path='demo-1.0-py3-none-any.whl'}]",
        "lock-mismatch",
    ),
    (
        "version=1\n[[package]]\nname='demo'\nversion='1.0'\n\
         wheels=[{url='demo-1.0-py3-none-any.whl',hash='sha256:OTHER'},{url='demo-1.0-py2-none-any.whl',hash='sha256:HASH'}]",
        "lock-mismatch",
    ),
];

pub fn expectations() -> Vec<&'static str> {
    CASES.map(|case| case.1).into()
}

#[test]
fn only_a_digest_of_this_file_passes() {
    let [(_, good), ..] = fixtures::all();
    let hash = Hash::of_bytes(Algorithm::Sha256, &good.bytes()).to_hex();
    for (text, expected) in CASES {
        let lock = Lock::from_bytes(
            "lock",
            text.replace("HASH", &hash)
                .replace("OTHER", &"0".repeat(64))
                .as_bytes(),
        );
        assert_eq!(check(lock.unwrap(), &good), expected, "{text}");
    }
}

#[test]
fn locks_that_real_tools_wrote_are_read_however_they_are_saved() {
    let [(_, good), (_, tampered), (_, later)] = fixtures::all();
    for name in [
        "pip-tools.txt",
        "uv-export.txt",
        "poetry.lock",
        "uv.lock",
        "pylock.uv.toml",
        "pylock.pip.toml",
    ] {
        let text = std::fs::read_to_string(format!("tests/data/locks/{name}")).unwrap();
        for saved in [
            text.clone(),
            text.replace('\n', "\r\n"),
            format!("\u{feff}\n# é\n{text}\n\n"),
        ] {
            let lock = Lock::from_bytes(name, saved.as_bytes()).unwrap();
            let found = [&good, &tampered, &later].map(|wheel| check(lock.clone(), wheel));
            assert_eq!(
                found,
                [
                    "",
                    "hash-mismatch:demo/core.py lock-mismatch",
                    "lock-unlisted"
                ],
                "{name}"
            );
        }
    }
}

#[test]
fn includes_are_followed_once_from_the_including_file() {
    let folder = scratch();
    put(
        folder.path(),
        "more/pins.txt",
        std::fs::read("tests/data/locks/pip-tools.txt").unwrap(),
    );
    put(
        folder.path(),
        "more/base.txt",
        "--requirement=pins.txt\n-r ../all.txt\n",
    );
    let lock = Lock::open(put(folder.path(), "all.txt", "-r more/base.txt # c\n")).unwrap();
    assert_eq!(check(lock, &fixtures::all()[0].1), "");
}

#[test]
fn an_unreadable_lock_names_its_line_and_cause() {
    let folder = scratch();
    let cases: [(&[u8], usize, &str); 7] = [
        (
            b"a==1 \\\r\n --hash=sha256:00\r\n",
            1,
            "64 hexadecimal digits",
        ),
        (b"a==1\n\nb = 2\n", 3, "not a valid requirement"),
        (
            b"a==1\n-r https://example.org/more.txt\n",
            2,
            "not a local file",
        ),
        (b"\xff\xfea\0=\0=\x001\0", 1, "not UTF-8"),
        (
            b"version = 1\n[[package]]\nname = 'a'\nversion = 'x'\n",
            4,
            "not a valid version",
        ),
        (b"# c\nlock-version = '2.0'\n", 2, "not known"),
        (b"[project]\nname = 'a'\n", 1, "not a pylock.toml"),
    ];
    for (bytes, line, cause) in cases {
        let error = Lock::open(put(folder.path(), "lock", bytes)).unwrap_err();
        assert_eq!(
            (error.kind(), error.line()),
            (ErrorKind::InvalidLock, Some(line)),
            "{error}"
        );
        assert!(error.to_string().contains(cause), "{error}");
    }
}
