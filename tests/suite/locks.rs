//! Lock files: reading them, and holding a wheel against one.

use crate::support::{Built, fixtures, put};
use crate::{findings, scratch, seeded};
use blake2::Digest;
use proptest::prelude::*;
use serde_json::json;
use truewheel::format::PackageSource;
use truewheel::lock::Includes;
use truewheel::report::Level;
use truewheel::{Algorithm, ErrorKind, Hash, Limit, Limits, Lock, Specifiers, Verifier, Version};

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
    let [(_, good), (_, tampered), (_, later), ..] = fixtures::all();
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
fn only_a_trusted_lock_may_lead_out_of_its_folder() {
    let top = scratch();
    let folder = top.path().join("app");
    let outside = put(top.path(), "outside.txt", "s3cret==1.0\n");
    let locks = vec![
        put(&folder, "relative.txt", "-r ../outside.txt\n"),
        put(
            &folder,
            "absolute.txt",
            format!("-c '{}'", outside.display()),
        ),
    ];
    #[cfg(unix)]
    let locks = {
        let link = folder.join("link");
        std::os::unix::fs::symlink("../outside.txt", &link).unwrap();
        [locks, vec![put(&folder, "linking.txt", "-r link\n"), link]].concat()
    };
    for path in locks {
        let error = Lock::open(&path).unwrap_err();
        let message = error.to_string();
        assert_eq!(error.kind(), ErrorKind::InvalidLock, "{message}");
        assert!(message.contains("the lock file's directory"), "{message}");
        assert!(
            message.ends_with("; move the file into that directory"),
            "{message}"
        );
        assert!(!message.contains("s3cret"), "{message}");

        let lock = Lock::open_with(&path, &Limits::new(), Includes::Anywhere).unwrap();
        assert_eq!(lock.to_string(), "s3cret==1.0\n");
    }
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
        (b"[metadata]\nlock-version = '9.0'\n", 2, "not supported"),
        (b"{\"_meta\": {\n\"pipfile-spec\": 7}}", 2, "not supported"),
        (
            b"version = 1\n[[package]]\nname = 'a'\nversion = 'x'\n",
            4,
            "not a valid version",
        ),
        (b"# c\nlock-version = '2.0'\n", 2, "not supported"),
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

/// Opens the first of some files.
fn open_files(files: &[(&str, &str)]) -> Lock {
    let folder = scratch();
    let paths = Vec::from_iter(
        files
            .iter()
            .map(|(name, text)| put(folder.path(), name, text)),
    );
    Lock::open(&paths[0]).unwrap()
}

fn index(name: &str) -> PackageSource {
    PackageSource::Index(format!("https://{name}.test"))
}

#[test]
fn options_are_split_as_pip_splits_them() {
    for line in [
        "--pre '--index-url' https://b.test",
        "--ind\\ex-url=https://b.test",
        "--in \"https://b\".test",
        "--index-\\\nurl https://b.test",
        "--only-binary=x\\\\ # note\n-ihttps://b.test",
        "# note \\\n-i https://b.test",
        "# note\x0c-i https://b.test",
        "-i https://b.test \\\n  # note",
        "--pypi-url https://b.test\nother==1 -i https://c.test",
    ] {
        let text = format!("-i https://a.test\n{line}\ndemo==1\n");
        let lock = Lock::from_bytes("lock", text.as_bytes()).unwrap();
        assert_eq!(lock.packages()[0].source(), &index("b"), "{line}");
    }
}

#[test]
fn the_last_index_in_reading_order_wins() {
    for (top, expected) in [
        ("-i https://a.test\n-r b", "b"),
        ("-r b\n-i https://a.test", "a"),
        ("-r b\n-c c", "c"),
        ("-r b\n-r c\n-r b", "b"),
    ] {
        let lock = open_files(&[
            ("top", &format!("demo==1\n{top}")),
            ("b", "-i https://b.test"),
            ("c", "-i https://c.test"),
        ]);
        assert_eq!(lock.packages()[0].source(), &index(expected), "{top}");
    }
}

#[test]
fn find_links_start_from_the_file_that_has_them() {
    let lock = open_files(&[
        ("top", "-f own\n-r more/pins"),
        ("more/pins", "-f wheels\n-f https://a.test/"),
    ]);
    let places = Vec::from_iter(lock.other_indexes().iter().map(|it| it.replace('\\', "/")));
    assert_eq!(places, ["own", "more/wheels", "https://a.test/"]);
}

#[test]
fn files_that_include_each_other_without_end_pass_a_limit() {
    let folder = scratch();
    for level in 0..40 {
        let text = format!("-r {0}\n-r {0}\n", level + 1);
        put(folder.path(), &level.to_string(), text);
    }
    put(folder.path(), "40", "");
    let limits = Limits::new().with(Limit::MetadataSize, 5_000);
    let error = Lock::open_with(folder.path().join("0"), &limits, Includes::Anywhere).unwrap_err();
    assert_eq!(error.limit(), Some(Limit::MetadataSize));
}

#[test]
fn an_editable_may_have_a_marker_or_a_name() {
    let text = "-e ./a ; os_name == 'nt'\n-e b @ git+https://b.test/b\n-e 'my c'\n";
    let lock = Lock::from_bytes("lock", text.as_bytes()).unwrap();
    assert_eq!(lock.unnamed_sources(), ["./a", "my c"]);
    assert_eq!(lock.to_string(), "b\n");
}

const UV: &str = "version=1\n[[package]]\nname='demo'\nversion='1'\n";
const PYLOCK: &str = "lock-version='1.0'\n[[packages]]\nname='demo'\nversion='1'\n";
const POETRY: &str = "metadata.lock-version='2.1'\n[[package]]\nname='demo'\nversion='1'\n";
const PDM: &str = "metadata.lock_version='4.5'\n[[package]]\nname='demo'\nversion='1'\n";

/// `PURE` and `WIN` stand for the names of two wheels.
fn with_wheel_names(text: &str) -> String {
    text.replace("PURE", "demo-1-py3-none-any.whl")
        .replace("WIN", "demo-1-py3-none-win32.whl")
}

#[test]
fn each_format_has_its_own_order_of_keys() {
    let all = "{url='https://a.test/PURE', path='WIN', name='WIN', file='WIN', filename='WIN'}";
    for (start, keys, expected) in [
        (UV, &*format!("wheels=[{all}]"), "PURE https://a.test/PURE"),
        (
            UV,
            "source.registry='v'\nwheels=[{path='PURE', filename='WIN'}]",
            "PURE v/PURE",
        ),
        (
            UV,
            "source.path='a/PURE'\nwheels=[{path='b/PURE'}]",
            "PURE a/PURE",
        ),
        (
            UV,
            "source.url='https://a.test/PURE'\nwheels=[{url='https://b.test/PURE'}]",
            "PURE https://a.test/PURE",
        ),
        (PYLOCK, &format!("wheels=[{all}]"), "WIN WIN"),
        (
            PYLOCK,
            "index='v'\nwheels=[{path='PURE', filename='WIN'}]",
            "PURE PURE",
        ),
        (PYLOCK, "archive={path='PURE', name='WIN'}", "PURE PURE"),
        (
            POETRY,
            "files=[{file='PURE', path='WIN', name='WIN'}]",
            "PURE -",
        ),
        (
            POETRY,
            "files=[{file='WIN'}]\nsource={type='file', url='a/PURE'}",
            "PURE a/PURE",
        ),
        (
            PDM,
            &format!("files=[{{file='WIN'}}, {all}]"),
            "PURE https://a.test/PURE",
        ),
        (PDM, "path='a/PURE'\nfiles=[{file='WIN'}]", "PURE a/PURE"),
        (
            &UV.replace("package", "distribution"),
            "wheels=[{path='PURE'}]",
            "PURE PURE",
        ),
    ] {
        let text = with_wheel_names(&format!("{start}{keys}"));
        let lock = Lock::from_bytes("lock", text.as_bytes()).unwrap();
        let [file] = lock.packages()[0].files() else {
            panic!("not one file: {text}");
        };
        let found = format!(
            "{} {}",
            file.name().unwrap(),
            file.location().unwrap_or("-")
        );
        assert_eq!(found, with_wheel_names(expected), "{text}");
    }
}

#[test]
fn a_wheel_that_is_named_directly_gives_the_version() {
    let text = format!("{POETRY}source={{type='file', url='demo-2-py3-none-any.whl'}}");
    let lock = Lock::from_bytes("lock", text.as_bytes()).unwrap();
    assert_eq!(lock.to_string(), "demo==2\n");
}

#[test]
fn a_lock_that_installers_could_read_in_two_ways_is_refused() {
    let pipfile =
        |entry| format!(r#"{{"_meta": {{"pipfile-spec": 6}}, "default": {{"a": {{{entry}}}}}}}"#);
    let hashed = format!("a==1 --hash=sha256:{}", "0".repeat(64));
    for (start, rest, cause) in [
        ("", "a==1 # note \\\nb==1", "remove the backslash"),
        ("", "--trusted-host \\\nb==1", "remove the backslash"),
        ("", "--no-index b==1", "belongs to no option"),
        (&*hashed, " b==1", "belongs to no option"),
        (&hashed, " -i https://b.test", "a line of its own"),
        ("", "-r=more", "use a space instead"),
        ("", "-r more#x", "ends this path"),
        ("", "-r more -i https://b.test", "no other option"),
        ("", "-f a -f b", "only one"),
        (
            "",
            "--index https://b.test --no",
            "not an option that pip accepts",
        ),
        ("", "# coding:! coding: utf-7", "`coding:` line"),
        (
            "",
            "a @ https://a.test/PURE",
            "does not belong to the project",
        ),
        (
            UV,
            "source={registry='https://a.test', virtual='.'}",
            "`registry` and `virtual`",
        ),
        (UV, "source={type='legacy'}", "an unknown kind"),
        (
            UV,
            "source.url='https://a.test/demo-1.zip'\nwheels=[{url='PURE'}]",
            "not exactly the file",
        ),
        (UV, "wheels=[{url='https:a.test/PURE'}]", "malformed"),
        (
            UV,
            "wheels=[{url='other-1-py3-none-any.whl'}]",
            "not a wheel of that release",
        ),
        (UV, "files=[]", "another lock format"),
        ("lock-version='1.0'\n", UV, "`lock-version` and `version`"),
        (
            PYLOCK,
            "wheels=[{path='demo-2-py3-none-any.whl'}]",
            "not a wheel of that release",
        ),
        (
            PYLOCK,
            "wheels=[{path='https://a.test/PURE'}]",
            "like a URL",
        ),
        (
            PYLOCK,
            "wheels=[{name='PURE', path='demo-1.zip'}]",
            "points to an sdist",
        ),
        (
            PYLOCK,
            "wheels=[{path='PURE'}]\ndirectory.path='.'",
            "`wheels` and `directory`",
        ),
        (PYLOCK, "source.virtual='.'", "another lock format"),
        (
            POETRY,
            "files=[{file='PURE', url='https://a.test/PURE'}]",
            "another lock format",
        ),
        (PDM, "git='https://a.test'\npath='.'", "`git` and `path`"),
        (
            &pipfile(r#""markers": "os_name\n-i https://b.test""#),
            "",
            "another line",
        ),
        (
            &pipfile(r#""extras": ["] @ https://b.test/x#["]"#),
            "",
            "another line",
        ),
        (
            &pipfile(r#""hg": "https://a.test", "file": "a""#),
            "",
            "`hg` and `file`",
        ),
    ] {
        let text = with_wheel_names(&format!("{start}{rest}"));
        let error = Lock::from_bytes("lock", text.as_bytes()).expect_err(&text);
        assert_eq!(error.kind(), ErrorKind::InvalidLock);
        assert!(error.message().contains(cause), "{text}: {error}");
    }
}

#[test]
fn no_error_shows_more_of_a_url_than_its_host() {
    for line in [
        "-r https://a.test/s3cret/more.txt",
        "-r https://me:s3cret#@a.test/${NAME}",
        "a b @ https://a.test/s3cret/a.zip ; nonsense",
        "a @ https://a.test/s3cret/b-1-py3-none-any.whl",
        "version=1\npackage='https://a.test/s3cret'",
    ] {
        let folder = scratch();
        let error = Lock::open(put(folder.path(), "lock", line)).expect_err(line);
        assert!(!error.to_string().contains("s3cret"), "{error}");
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
    let open = |size| {
        Lock::open_with(
            &path,
            &Limits::new().with(Limit::MetadataSize, size),
            Includes::Anywhere,
        )
    };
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

#[test]
fn the_source_of_an_error_is_its_io_error() {
    use std::error::Error;
    use std::io;

    let refuse = |_: &_| Err(io::Error::new(io::ErrorKind::TimedOut, "too slow"));
    let error = Lock::from_files("lock", &Limits::new(), refuse).unwrap_err();
    let source = error.source().unwrap().downcast_ref::<io::Error>();
    assert_eq!(source.unwrap().kind(), io::ErrorKind::TimedOut);
    assert_eq!(error.to_string(), "lock: too slow");

    let invalid = Lock::from_bytes("lock", b"a==").unwrap_err();
    assert!(invalid.source().is_none());
}
