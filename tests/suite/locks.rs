//! Lock files: reading them, and holding a wheel against one.

use crate::support::{Built, fixtures, put};
use crate::{findings, scratch, seeded};
use blake2::Digest;
use proptest::prelude::*;
use serde_json::json;
use truewheel::{
    Algorithm, ErrorKind, Hash, Level, Limit, Limits, Lock, Specifiers, Verifier, Version,
};

fn check(lock: Lock, wheel: &Built) -> String {
    let report = Verifier::new().lock(lock).verify(&wheel.wheel()).unwrap();
    findings([&report], Level::Warning).join(" ")
}

/// Locks in which `HASH` stands for the good fixture's digest, and `OTHER` for another.
const CASES: [(&str, &str); 25] = [
    (
        "demo==1.0 --hash=sha256:HASH\ndemo==1.0 --hash=sha256:OTHER",
        "lock-mismatch",
    ),
    (
        "demo==1.0 --hash=sha256:HASH --hash=sha256:OTHER\ndemo==1.0 --hash=sha256:HASH",
        "",
    ),
    (
        "demo==1.0 --hash=sha256:HASH\ndemo==2.0 --hash=sha256:OTHER",
        "",
    ),
    ("demo==1.0 --hash=sha256:HASH\ndemo>1.0", "lock-unlisted"),
    (
        "demo==1.0; os_name=='a' --hash=sha256:HASH\ndemo==1.0; os_name=='b' --hash=sha256:OTHER",
        "",
    ),
    ("./demo-1.0-py3-none-any.whl[color] --hash=sha256:HASH", ""),
    (
        "./my wheels/demo-1.0-py3-none-any.whl --hash=sha256:HASH",
        "",
    ),
    ("# coding: utf-8\ndemo==1.0 --hash=sha256:HASH", ""),
    (
        "lock-version='1.0'\n[[packages]]\nname='demo'\narchive={path='demo-2.0-py3-none-any.whl',hashes={sha256='HASH'}}",
        "lock-unlisted",
    ),
    (
        "lock-version='1.0'\n[[packages]]\nname='demo'\nversion='1.0'\nwheels=[{path='demo-1.0-py3-none-any.whl',size=1,hashes={sha256='HASH'}}]",
        "lock-mismatch",
    ),
    (
        "version=1\n[[package]]\nname='demo'\nversion='1.0'\nwheels=[{url='demo-1.0-py3-none-any.whl',hash='blake2b:BLAKE'}]",
        "",
    ),
    (
        "version=1\n[[package]]\nname='demo'\nversion='1.0'\nwheels=[{url='demo-1.0-py3-none-any.whl',hash='blake2b:OTHER'}]",
        "lock-mismatch",
    ),
    (
        "[[package]]\nname='demo'\nversion='0.9'\n[[package]]\nname='demo'\nversion='1.0'\n[metadata.files]\n\
         demo=[{file='demo-0.9-py3-none-any.whl',hash='sha256:OTHER'},{file='demo-1.0-py3-none-any.whl',hash='sha256:HASH'}]",
        "",
    ),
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
    CASES.map(|(_, expected)| expected).into()
}

#[test]
fn only_a_digest_of_this_file_passes() {
    let [(_, good), ..] = fixtures::all();
    let hash = Hash::of_bytes(Algorithm::Sha256, &good.bytes()).to_hex();
    let blake = hex::encode(blake2::Blake2b256::digest(good.bytes()));
    for (text, expected) in CASES {
        let filled = text
            .replace("BLAKE", &blake)
            .replace("HASH", &hash)
            .replace("OTHER", &"0".repeat(64));
        let lock = Lock::from_bytes("lock", filled.as_bytes());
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
        "pylock.pip-path.toml",
        "uv-export-project.txt",
        "poetry-1.1.lock",
        "pdm.lock",
        "Pipfile.lock",
    ] {
        let text = std::fs::read_to_string(format!("tests/data/locks/{name}")).unwrap();
        let comment = if name == "Pipfile.lock" { "" } else { "# é" };
        let marked = format!("\u{feff}\n{comment}\n{text}\n\n");
        for saved in [
            text.clone().into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into_bytes(),
        ] {
            let lock = Lock::from_bytes(name, &saved).unwrap();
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
    let [(_, good), ..] = fixtures::all();
    assert_eq!(check(lock, &good), "");
}

#[test]
fn constraints_pin_and_forbid() {
    let [(_, good), ..] = fixtures::all();
    let pinned = std::fs::read_to_string("tests/data/locks/uv-export.txt").unwrap();
    let other = format!("demo==1.0 --hash=sha256:{}", "0".repeat(64));
    for (requirements, constraints, expected) in [
        ("demo", &*pinned, ""),
        (&pinned, "demo<2", ""),
        (&pinned, "demo>1.0", "lock-unlisted"),
        (&pinned, "demo==1.1", "lock-unlisted"),
        (&pinned, &other, "lock-mismatch"),
    ] {
        let folder = scratch();
        put(folder.path(), "more pins.txt", constraints);
        let text = format!("-c 'more pins.txt'\n{requirements}");
        let lock = Lock::open(put(folder.path(), "all.txt", text)).unwrap();
        assert_eq!(check(lock, &good), expected, "{constraints}");
    }
}

#[test]
fn an_unreadable_lock_names_its_line_and_cause() {
    let folder = scratch();
    let cases: [(&[u8], usize, &str); 11] = [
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
        (b"a==1 # \xe9", 1, "not UTF-8"),
        (b"a==1\nb==${VERSION}\n", 2, "environment variable"),
        (b"# -*- coding: latin-1 -*-\na==1\n", 1, "`coding:` line"),
        (b"[metadata]\nlock-version = '9.0'\n", 2, "not known"),
        (b"{\"_meta\": {\n\"pipfile-spec\": 7}}", 2, "not known"),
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

#[test]
fn a_lock_lists_its_packages_by_name() {
    let digest = "0".repeat(64);
    let text = format!("b>=1\n-e git+https://example.org/c#egg=c\nA==1.0 --hash=sha256:{digest}");
    let lock = Lock::from_bytes("pins.txt", text.as_bytes()).unwrap();
    assert_eq!(lock.to_string(), "A==1.0\nb>=1\nc\n");
    let hash = Hash::from_hex(Algorithm::Sha256, &digest).unwrap();
    assert_eq!(
        serde_json::to_value(&lock).unwrap(),
        json!({"path": "pins.txt", "packages": [
            {"name": "A", "version": "1.0", "specifiers": "==1.0",
             "files": [{"name": null, "hashes": [hash]}]},
            {"name": "b", "version": null, "specifiers": ">=1", "files": []},
            {"name": "c", "version": null, "specifiers": null, "files": []},
        ]})
    );
}

const VERSION: &str = r"[12](\.0)?(rc1|\.post1)?(\+[aAb])?";

proptest! {
    #![proptest_config(seeded(2048))]

    #[test]
    fn a_pin_admits_what_its_specifiers_do(
        pin in r"===?1(\.0)?(\+[aAb])?",
        operator in "==|===|!=|<|<=|>|>=",
        operand in VERSION,
        candidate in r"1(\.0)?(\.post1)?(\+[aAb])?",
    ) {
        let candidate: Version = candidate.parse().unwrap();
        for text in [pin.clone(), format!("{pin},{operator}{operand}")] {
            // Not every operator goes with a `+local` part.
            let Ok(specifiers) = text.parse::<Specifiers>() else { continue };
            let lock = Lock::from_bytes("lock", format!("a{text}").as_bytes()).unwrap();
            let admits = lock.packages()[0].admits(&candidate);
            prop_assert_eq!(admits, specifiers.contains(&candidate), "{}", text);
        }
    }
}

#[test]
fn a_file_is_known_by_its_name_in_any_spelling() {
    let [(_, good), ..] = fixtures::all();
    let hash = Hash::of_bytes(Algorithm::Sha256, &good.bytes()).to_hex();
    let other = "0".repeat(64);
    let text = format!(
        "[[package]]\nname='demo'\nversion='1'\nwheels=[\
         {{url='DEMO-1.0.0-PY3-none-any.whl',hash='sha256:{other}'}},\
         {{url='demo-1.0-1-py3-none-any.whl',hash='sha256:{hash}'}}]"
    );
    let lock = Lock::from_bytes("lock", text.as_bytes()).unwrap();
    assert_eq!(check(lock, &good), "lock-mismatch");
}

#[test]
fn a_lock_obeys_the_limits() {
    let limits = Limits::new()
        .with(Limit::ValueSize, 30)
        .with(Limit::Nesting, 1);
    let long = "1.".repeat(20) + "0";
    for (text, limit) in [
        (format!("a==1\nb=={long}"), Limit::ValueSize),
        (
            format!("[[package]]\nversion='{long}'\nname='a'"),
            Limit::ValueSize,
        ),
        ("a==1\nb==1; ((os_name=='a'))".to_owned(), Limit::Nesting),
    ] {
        let error = Lock::from_bytes_with("lock", text.as_bytes(), &limits).unwrap_err();
        assert_eq!((error.limit(), error.line()), (Some(limit), Some(2)));
    }
}

#[test]
fn included_files_count_towards_the_size_of_a_lock() {
    let folder = scratch();
    put(folder.path(), "b", "b==1.0\n");
    let path = put(folder.path(), "a", "-r b\n");
    let open = |size| Lock::open_with(&path, &Limits::new().with(Limit::MetadataSize, size));
    assert_eq!(open(12).unwrap().to_string(), "b==1.0\n");
    assert_eq!(open(11).unwrap_err().limit(), Some(Limit::MetadataSize));
}

#[test]
fn toml_that_is_little_but_tables_is_refused() {
    let text = format!("version=1\na=[{}]", "{},".repeat(100_000));
    let error = Lock::from_bytes("lock", text.as_bytes()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidLock);
    assert!(error.message().contains("limit"), "{error}");
}
