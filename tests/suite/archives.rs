//! The ways through an archive: batched or streamed, on one thread or several.

use crate::support::{Built, CORE, demo, source_like, zip};
use crate::{findings, scratch};
use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use truewheel::report::Level;
use truewheel::verify::Progress;
use truewheel::{ErrorKind, Report, Verifier, Wheel};

fn same_on_every_path(wheel: &Wheel) -> Report {
    let [first, others @ ..] =
        [1, 2, 5].map(|jobs| Verifier::new().jobs(jobs).verify(wheel).unwrap());
    for other in others {
        assert_eq!(
            (other.findings(), other.bytes()),
            (first.findings(), first.bytes())
        );
    }
    first
}

/// Sizes for a run, for a pair, and for a member that is most of the wheel.
fn mixed() -> Built {
    let sizes = [0, 63, 5_000, 40_000, 150_000, 160_000, 3_000_000];
    let wheel = demo()
        .files(sizes.map(|size| (format!("demo/{size}.txt"), source_like(size as u64, size))))
        .build();
    wheel.edit("", |entry| {
        entry.stream = Some(zip::deflate(&entry.content))
    })
}

#[test]
fn members_of_all_sizes_pass_and_fail_alike_on_every_path() {
    let wheel = mixed();
    assert!(same_on_every_path(&wheel.wheel()).passed());
    assert!(
        same_on_every_path(
            &wheel
                .clone()
                .edit("", |entry| (entry.deflated, entry.stream) = (false, None))
                .wheel()
        )
        .passed()
    );
    let damages: [fn(&mut Vec<u8>); 3] = [
        |data| data.truncate(data.len() - 1),
        |data| data.push(0),
        |data| *data.iter_mut().nth_back(9).unwrap() ^= 4,
    ];
    for damage in damages {
        let report = same_on_every_path(
            &wheel
                .clone()
                .edit("000.txt", |entry| damage(entry.stream.as_mut().unwrap()))
                .wheel(),
        );
        assert_eq!(
            findings([&report], Level::Note),
            ["5000", "40000", "150000", "160000", "3000000"]
                .map(|size| format!("member-corrupt:demo/{size}.txt"))
        );
    }
}

#[test]
fn no_flipped_bit_passes_what_zip_finds_inconsistent() {
    let built = demo()
        .file("demo/spaces", " ".repeat(600))
        .file("demo/text", source_like(1, 500))
        .build();
    let (bytes, verifier) = (built.bytes(), Verifier::new().jobs(1));
    let mut refused = 0;
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let wheel = Wheel::from_bytes(&built.file_name, flipped.clone()).unwrap();
        let report = verifier.verify(&wheel).unwrap();
        refused += usize::from(!report.passed());
        // zip's validator also compares times and versions, which change no content.
        if report.passed()
            && let Err(error) = ::zip::ZipArchive::new(Cursor::new(flipped))
                .unwrap()
                .validate_header_consistency()
        {
            assert!(
                ["time", "version"]
                    .iter()
                    .any(|harmless| error.to_string().contains(harmless)),
                "bit {bit}: {error}"
            );
        }
    }
    assert!(
        refused > 6 * bytes.len(),
        "only {refused} flips were noticed"
    );
}

#[test]
fn a_member_that_is_longer_than_declared_leaves_its_neighbours_sound() {
    for excess in [1, 259, 260, 261, 5_000] {
        let wheel = demo()
            .file(CORE, source_like(1, 2_000))
            .file("demo/next", source_like(2, 100))
            .build()
            .edit(CORE, |entry| {
                entry.stream = Some(zip::deflate(&source_like(1, 2_000 + excess)))
            });
        for wheel in [wheel.clone(), wheel.streamed()] {
            let report = same_on_every_path(&wheel.wheel());
            assert_eq!(
                Vec::from_iter(report.findings().iter().map(|finding| finding.message())),
                ["demo/core.py is longer than the declared 2,000 bytes"]
            );
        }
    }
}

#[test]
fn overlapping_members_are_not_inflated_twice() {
    let copies = (0..50).map(|copy| (format!("demo/{copy}.copy"), ""));
    let wheel = demo()
        .file("demo/__init__.py", " ".repeat(100_000))
        .files(copies)
        .build();
    let report = wheel
        .edit(".copy", |entry| {
            entry.central = |header| (header.offset, header.size) = (0, 100_000)
        })
        .verify();
    assert_eq!(
        report
            .findings()
            .iter()
            .filter(|finding| finding.message().ends_with("overlaps another member"))
            .count(),
        50
    );
    assert!(report.bytes() < 110_000);
}

#[test]
fn a_file_that_shrinks_while_it_is_read_is_an_error() {
    let folder = scratch();
    for size in [300_000, 3_000_000] {
        let path = demo()
            .file("demo/big", source_like(1, size))
            .build()
            .write(folder.path());
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        // Work is planned after the directory is read, and before any member is.
        let verifier = Verifier::new().progress(move |_| file.set_len(1_000).unwrap());
        let error = verifier.verify(&Wheel::open(&path).unwrap()).unwrap_err();
        assert_eq!(
            (error.kind(), error.path()),
            (ErrorKind::Io(std::io::ErrorKind::UnexpectedEof), &*path)
        );
    }
}

#[test]
fn progress_reaches_what_was_planned() {
    let totals = Arc::new([AtomicU64::new(0), AtomicU64::new(0)]);
    let counters = totals.clone();
    let verifier = Verifier::new().jobs(2).progress(move |step| match step {
        Progress::Planned { bytes, .. } => _ = counters[0].fetch_add(bytes, Relaxed),
        Progress::Hashed { bytes, .. } => _ = counters[1].fetch_add(bytes, Relaxed),
        _ => {}
    });
    assert!(verifier.verify(&mixed().wheel()).unwrap().passed());
    assert_eq!(
        totals.each_ref().map(|total| total.load(Relaxed)),
        [3_355_091; 2]
    );
}

#[test]
fn extra_fields_that_uv_refuses_are_one_finding_for_all_members() {
    let refused_anywhere: [fn(&mut zip::Header); 2] = [
        |header| header.extra = b"\xfe\xca\0\0\xfe\xca\0\0".into(),
        |header| header.extra = vec![0; 8],
    ];
    let refused_locally: [fn(&mut zip::Header); 3] = [
        |header| header.extra = b"\x75\x63\x03\0\x01ab".into(),
        |header| header.extra = zip::numbers(&[(1, 2), (8, 2), (header.size, 8)]),
        |header| {
            let values = [header.size, header.compressed_size, header.offset];
            header.extra = [vec![1, 0, 24, 0], values.map(u64::to_le_bytes).concat()].concat();
        },
    ];
    let mut wheels = Vec::new();
    for change in refused_anywhere {
        wheels.push(demo().build().edit("", |entry| entry.central = change));
    }
    for change in refused_anywhere.into_iter().chain(refused_locally) {
        wheels.push(demo().build().edit("", |entry| entry.local = change));
    }
    for wheel in wheels {
        let report = wheel.verify();
        assert_eq!(
            findings([&report], Level::Note),
            ["installers-differ:demo/__init__.py"]
        );
        assert!(
            report.findings()[0]
                .message()
                .ends_with("the same problem is in 4 other members")
        );
    }

    let two_ids = demo().build().edit("", |entry| {
        entry.both = |header| header.extra = b"\xfe\xca\0\0\xff\xca\0\0".into()
    });
    assert_eq!(two_ids.verify().findings(), []);
}

#[test]
fn different_faults_that_uv_refuses_are_separate_findings() {
    let repeated_id: fn(&mut zip::Header) = |header| header.extra = vec![0; 8];
    let short_comment: fn(&mut zip::Header) =
        |header| header.extra = b"\x75\x63\x03\0\x01ab".into();
    let in_local_headers = demo()
        .build()
        .edit("", |entry| entry.local = repeated_id)
        .edit(CORE, |entry| entry.local = short_comment);
    let report = in_local_headers.verify();
    let [repeated, short] = report.findings() else {
        panic!("{:?}", report.findings());
    };
    assert!(
        repeated
            .message()
            .ends_with("the same problem is in 3 other members")
    );
    assert_eq!(short.path(), Some(CORE));
    assert!(short.message().ends_with("in a local header"));
}
