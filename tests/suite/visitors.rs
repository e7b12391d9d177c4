//! What an installer needs: each file's bytes during the pass.

use crate::scratch;
use crate::support::{Built, CHANGED_TEXT, CORE, Entry, demo, source_like};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Mutex;
use truewheel::{Algorithm, ErrorKind, Hash, ListedFile, Report, Rule, Verifier, Visitor, Wheel};

#[derive(Default)]
struct Collector {
    opened: Mutex<Vec<String>>,
    closed: Mutex<BTreeMap<String, Vec<u8>>>,
}

impl Visitor for Collector {
    type Writer = Vec<u8>;

    fn open(&self, file: &ListedFile) -> io::Result<Option<Vec<u8>>> {
        self.opened.lock().unwrap().push(file.path().to_owned());
        Ok(Some(Vec::new()))
    }

    fn close(&self, file: &ListedFile, content: Vec<u8>, sha256: Hash) -> io::Result<()> {
        assert_eq!(sha256, Hash::of_bytes(Algorithm::Sha256, &content));
        self.closed
            .lock()
            .unwrap()
            .insert(file.path().to_owned(), content);
        Ok(())
    }
}

struct Visited {
    report: Report,
    opened: Vec<String>,
    closed: BTreeMap<String, Vec<u8>>,
}

fn visit(verifier: &Verifier, wheel: &Wheel) -> Visited {
    let collector = Collector::default();
    Visited {
        report: verifier.verify_with(wheel, &collector).unwrap(),
        opened: collector.opened.into_inner().unwrap(),
        closed: collector.closed.into_inner().unwrap(),
    }
}

fn files_of(built: &Built) -> BTreeMap<String, Vec<u8>> {
    let named = |entry: &Entry| {
        (
            String::from_utf8(entry.name.clone()).unwrap(),
            entry.content.clone(),
        )
    };
    built.entries.iter().map(named).collect()
}

#[test]
fn every_file_comes_once_and_whole() {
    let folder = scratch();
    let built = demo()
        .file("demo/large", source_like(1, 3 << 20))
        .file("demo.pth", "demo\n")
        .info("entry_points.txt", "[console_scripts]\ndemo = demo:main\n")
        .build();
    built.unpack(folder.path());
    let expected = files_of(&built);
    let with_folder_entry = built.with(Entry {
        mode: 0o040_755,
        ..Entry::new("demo/", "")
    });
    for wheel in [with_folder_entry.wheel(), Wheel::open(&folder).unwrap()] {
        for verifier in [Verifier::new().jobs(1), Verifier::new().jobs(3)] {
            let visited = visit(&verifier, &wheel);
            assert!(visited.report.passed());
            assert_eq!(visited.opened.len(), expected.len());
            assert!(visited.closed == expected);
        }
    }
}

#[test]
fn a_changed_file_is_handed_over_and_then_fails() {
    let built = demo().build().tampered();
    let visited = visit(&Verifier::new(), &built.wheel());
    assert_eq!(visited.closed[CORE], CHANGED_TEXT.as_bytes());
    assert_eq!(visited.report.findings(), built.verify().findings());
    assert!(!visited.report.passed());
}

#[test]
fn nothing_is_opened_if_the_archive_or_a_path_is_at_fault_even_if_allowed() {
    let cases = [
        demo().file("../x.py", "").build(),
        demo().build().with(Entry::new(CORE, CHANGED_TEXT)),
        demo()
            .build()
            .edit(CORE, |entry| entry.local = |header| header.name[0] = b'D'),
        demo().build().with(Entry {
            hidden: true,
            ..Entry::new("hidden.py", "")
        }),
    ];
    for built in cases {
        let mut lenient = Verifier::new();
        for &rule in Rule::ALL {
            lenient = lenient.allow(rule);
        }
        let visited = visit(&lenient, &built.wheel());
        assert_eq!(visited.opened, [""; 0], "{:?}", visited.report.findings());
        assert!(!visited.report.passed());
    }
}

#[test]
fn a_corrupt_file_is_never_closed() {
    let built = demo()
        .build()
        .edit(CORE, |entry| entry.both = |header| header.crc ^= 1);
    for built in [built.clone(), built.streamed()] {
        let visited = visit(&Verifier::new().allow(Rule::MemberCorrupt), &built.wheel());
        assert!(!visited.closed.contains_key(CORE));
        assert!(!visited.report.passed());
    }
}

/// Has room for no byte of one file.
struct FullDisk;

impl Visitor for FullDisk {
    type Writer = io::Cursor<[u8; 0]>;

    fn open(&self, file: &ListedFile) -> io::Result<Option<Self::Writer>> {
        Ok((file.path() == CORE).then(io::Cursor::default))
    }
}

#[test]
fn an_error_of_the_writer_ends_the_run_and_names_the_file() {
    for built in [demo().build(), demo().build().streamed()] {
        let error = Verifier::new()
            .verify_with(&built.wheel(), &FullDisk)
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Visitor);
        assert_eq!(error.path(), Path::new(CORE));
        assert_eq!(error.io_error().unwrap().kind(), io::ErrorKind::WriteZero);
    }
}
