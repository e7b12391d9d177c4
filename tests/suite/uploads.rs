//! What an index needs: wheels that have no path, runs that can be ended, and help for its own users.

use crate::support::{Built, Entry, demo, source_like};
use crate::{scratch, written};
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;
use truewheel::render::{self, Options};
use truewheel::report::TargetKind;
use truewheel::verify::Progress;
use truewheel::{CancellationToken, ErrorKind, Outcome, Repairer, Rule, Verifier, Wheel};

/// Small members and a large one, so that each way of reading is taken.
fn mixed() -> Built {
    let small = (0..40).map(|number| (format!("demo/m{number}.py"), source_like(number, 20_000)));
    demo()
        .files(small)
        .file("demo/large", source_like(0, 1 << 20))
        .build()
}

#[test]
fn a_file_a_reader_and_bytes_give_one_report() {
    let folder = scratch();
    let built = mixed().tampered();
    let name = &built.file_name;
    let expected = serde_json::to_string(&built.verify()).unwrap();
    assert!(expected.contains("hash-mismatch"));

    // An upload is spooled under another name, and its cursor is at the end.
    let spooled = built.clone().named("upload.tmp").write(folder.path());
    let mut file = std::fs::File::open(spooled).unwrap();
    file.seek(SeekFrom::End(0)).unwrap();
    let wheels = [
        Wheel::from_file(name, file),
        Wheel::from_reader(name, Cursor::new(built.bytes())),
    ];
    for wheel in wheels {
        let report = Verifier::new().verify(&wheel.unwrap()).unwrap();
        assert_eq!(serde_json::to_string(&report).unwrap(), expected);
    }
}

#[test]
fn a_name_with_a_folder_is_refused() {
    for name in [
        "../demo-1.0-py3-none-any.whl",
        "a\\demo-1.0-py3-none-any.whl",
    ] {
        let error = Wheel::from_reader(name, Cursor::new(demo().build().bytes())).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotAWheel);
    }
}

/// Gives a few bytes at a time, and fails one of its reads.
struct FlakyReader {
    inner: Cursor<Vec<u8>>,
    reads: Arc<AtomicUsize>,
    failing_read: usize,
}

impl Read for FlakyReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.reads.fetch_add(1, Relaxed) == self.failing_read {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "the store is away",
            ));
        }
        // Every read is cut short, yet a large member takes few of them.
        let length = buffer.len().min(100.max(buffer.len() / 2));
        self.inner.read(&mut buffer[..length])
    }
}

impl Seek for FlakyReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

#[test]
fn a_failing_reader_is_an_error_and_never_a_finding() {
    for built in [demo().build(), demo().build().streamed()] {
        let verify = |failing_read, reads: &Arc<AtomicUsize>| {
            let reader = FlakyReader {
                inner: Cursor::new(built.bytes()),
                reads: Arc::clone(reads),
                failing_read,
            };
            let wheel = Wheel::from_reader(&built.file_name, reader).unwrap();
            Verifier::new().jobs(1).verify(&wheel)
        };
        let reads = Arc::default();
        assert!(verify(usize::MAX, &reads).unwrap().passed());
        for failing_read in 0..reads.load(Relaxed) {
            let error = match verify(failing_read, &Arc::default()) {
                Ok(report) => panic!(
                    "read {failing_read} fails unnoticed: {:?}",
                    report.findings()
                ),
                Err(error) => error,
            };
            assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::InvalidData));
            assert_eq!(
                error.clone().io_error().unwrap().to_string(),
                "the store is away"
            );
        }
    }
}

#[test]
fn a_cancelled_run_stops_hashing_and_leaves_the_verifier_usable() {
    let many = (0..200).map(|number| (format!("demo/m{number}"), vec![0; 80_000]));
    let shapes = [
        demo().files(many),
        demo().file("demo/large", vec![0; 16_000_000]),
    ];
    for project in shapes {
        let wheel = project.build().wheel();
        for jobs in [1, 3] {
            let verifier = Verifier::new().jobs(jobs);
            let token = CancellationToken::new();
            let hashed = Arc::new(AtomicU64::new(0));
            let counter = Arc::clone(&hashed);
            let cancelling = verifier
                .clone()
                .cancellation(token.clone())
                .progress(move |step| {
                    if let Progress::Hashed { bytes, .. } = step {
                        counter.fetch_add(bytes, Relaxed);
                        token.cancel();
                    }
                });
            assert_eq!(
                cancelling.verify(&wheel).unwrap_err().kind(),
                ErrorKind::Cancelled
            );
            assert!(hashed.load(Relaxed) < 8_000_000);
            assert!(verifier.verify(&wheel).unwrap().passed());
        }
    }
}

#[test]
fn a_passed_deadline_ends_every_kind_of_run() {
    let folder = scratch();
    let wheel = demo().build().wheel();
    let late = Verifier::new().deadline(Instant::now());
    let errors = [
        late.verify(&wheel).unwrap_err(),
        late.inspect(&wheel).unwrap_err(),
        late.verify_metadata("METADATA", b"").unwrap_err(),
        Repairer::new()
            .verifier(late.clone())
            .repair(&wheel, &folder)
            .unwrap_err(),
    ];
    assert_eq!(
        errors.map(|error| error.kind()),
        [ErrorKind::DeadlinePassed; 4]
    );
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);

    let (reports, summary) = crate::verify_all(&late, &["fixtures/good", "fixtures/later"]);
    assert_eq!(reports.len(), 1);
    assert_eq!(summary.outcome(), Outcome::Incomplete);
}

#[test]
fn help_names_no_flag_and_none_of_our_commands() {
    let is_for_command_line =
        |text: &str| text.contains("--") || text.contains(" -v") || text.contains("`truewheel");
    for rule in Rule::ALL {
        assert!(!is_for_command_line(rule.help()), "{}", rule.help());
    }
    let strays = (0..30).fold(demo().build(), |built, number| {
        built.with(Entry::new(format!("stray{number}"), ""))
    });
    let report = strays.verify();
    let text = |options| written(|out| render::report_text(out, &report, &options));
    assert!(!is_for_command_line(&text(Options::new())));
    assert!(is_for_command_line(&text(
        Options::new().command_line(true)
    )));
}

#[test]
fn metadata_alone_gets_the_findings_that_it_gets_in_a_wheel() {
    let project =
        demo().fields("Requires-Dist: idna>=2.*\nRequires-Python: new\nLicense-Expression: Mine\n");
    let in_wheel = project.build().verify();
    let bytes = in_wheel.metadata().unwrap().as_bytes();
    let alone = Verifier::new()
        .verify_metadata("demo.metadata", bytes)
        .unwrap();
    let places = |report: &truewheel::Report| -> Vec<_> {
        report
            .findings()
            .iter()
            .map(|finding| (finding.rule(), finding.line()))
            .collect()
    };
    assert_eq!(places(&alone).len(), 3);
    assert_eq!(places(&alone), places(&in_wheel));
    assert_eq!(alone.kind(), TargetKind::Metadata);
    assert_eq!(alone.version(), in_wheel.version());
}

#[test]
fn metadata_alone_is_not_blamed_for_files_that_only_a_wheel_has() {
    let text = b"Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nLicense-File: LICENSE\n";
    let report = Verifier::new()
        .strict(true)
        .verify_metadata("demo.metadata", text)
        .unwrap();
    assert_eq!(report.findings(), []);
}

#[cfg(unix)]
#[test]
#[allow(unsafe_code)]
fn a_verifier_works_in_a_forked_child() {
    const ALONE: &str = "TRUEWHEEL_TEST_ALONE";
    // Another test could hold a lock at the time of the fork, so this one gets a process of its own.
    if std::env::var_os(ALONE).is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let output = alone
            .arg("a_verifier_works_in_a_forked_child")
            .env(ALONE, "1")
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(text.contains("1 passed"), "{text}");
        return;
    }
    let wheel = mixed().wheel();
    let verifiers = [Verifier::new(), Verifier::new().jobs(3)];
    let all_pass = || {
        verifiers
            .iter()
            .all(|verifier| verifier.verify(&wheel).is_ok_and(|report| report.passed()))
    };
    assert!(all_pass());

    let mut status = -1;
    // SAFETY: the child ends in `_exit`, or by the alarm if it waits for threads that it does not have.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(120);
            libc::_exit(if all_pass() { 0 } else { 1 });
        }
        libc::waitpid(child, &mut status, 0);
    }
    assert_eq!(status, 0);
    assert!(all_pass());
}
