//! The ways through an archive: batched or streamed, libdeflate or zlib-rs, one thread or several.

use crate::support::{Built, CORE, demo, source_like, zip};
use crate::{findings, scratch};
use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use truewheel::{CancellationToken, ErrorKind, Level, Progress, Report, Verifier, Wheel};

fn same_on_every_path(wheel: &Wheel) -> Report {
    let [fast, others @ ..] =
        [(1, false), (1, true), (2, false), (5, true)].map(|(jobs, plain)| {
            Verifier::new()
                .jobs(jobs)
                .plain(plain)
                .verify(wheel)
                .unwrap()
        });
    for other in others {
        assert_eq!(
            (other.findings(), other.bytes()),
            (fast.findings(), fast.bytes())
        );
    }
    fast
}

/// Many bytes, and then a block with a reserved code for the length 258, which only libdeflate takes.
fn stream_that_divides_the_inflaters(length: usize) -> (Vec<u8>, Vec<u8>) {
    let mut stream = Vec::new();
    for piece in vec![b'a'; length].chunks(u16::MAX.into()) {
        let length = piece.len() as u16;
        stream.extend(
            [
                &[0][..],
                &length.to_le_bytes(),
                &(!length).to_le_bytes(),
                piece,
            ]
            .concat(),
        );
    }
    // Last and fixed; the symbol 286; the distance 1; the end of the block.
    let bits = "110 11000110 00000 0000000".replace(' ', "");
    let to_byte = |bits: &[u8]| {
        bits.iter()
            .rev()
            .fold(0, |byte, bit| byte << 1 | (bit - b'0'))
    };
    stream.extend(bits.as_bytes().chunks(8).map(to_byte));
    (vec![b'a'; length + 258], stream)
}

#[test]
fn a_damaged_stream_has_one_verdict_whatever_the_threads_and_its_neighbours() {
    let (content, stream) = stream_that_divides_the_inflaters(5 << 20);
    let wheel_with = |count| {
        let files = (0..count).map(|number| (format!("demo/{number}.bin"), content.clone()));
        demo()
            .files(files)
            .build()
            .edit(".bin", |entry| entry.stream = Some(stream.clone()))
            .wheel()
    };
    let faults =
        |verifier: Verifier, wheel: &Wheel| verifier.verify(wheel).unwrap().findings().len();
    for count in [1, 6] {
        let wheel = wheel_with(count);
        let expected = if cfg!(feature = "libdeflate") {
            0
        } else {
            count
        };
        for jobs in [1, 2, 16] {
            let verifier = Verifier::new().jobs(jobs).buffers(12 << 20);
            assert_eq!(faults(verifier.clone(), &wheel), expected);
            assert_eq!(
                faults(verifier.cancellation(CancellationToken::new()), &wheel),
                expected
            );
        }
        assert_eq!(faults(Verifier::new().plain(true), &wheel), count);
        assert_eq!(faults(Verifier::new().buffers(1 << 20), &wheel), count);
    }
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
fn no_flipped_bit_splits_the_paths_or_passes_what_zip_finds_inconsistent() {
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
        let [fast, plain] =
            [false, true].map(|plain| verifier.clone().plain(plain).verify(&wheel).unwrap());
        assert_eq!(fast.findings(), plain.findings(), "bit {bit}");
        refused += usize::from(!fast.passed());
        // zip's validator also compares times and versions, which change no content.
        if fast.passed()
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
fn bytes_after_a_stream_cannot_hide_behind_a_forged_trailer() {
    let wheel = demo()
        .file(CORE, source_like(1, 2_000))
        .build()
        .edit(CORE, |entry| {
            let trailer = [crc32fast::hash(&entry.content), entry.content.len() as u32]
                .map(u32::to_le_bytes)
                .concat();
            entry.stream = Some(
                [
                    zip::deflate(&entry.content),
                    trailer,
                    b"PK\x03\x04".to_vec(),
                ]
                .concat(),
            );
        });
    assert_eq!(
        findings([&same_on_every_path(&wheel.wheel())], Level::Note),
        ["member-corrupt:demo/core.py"]
    );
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
    for plain in [false, true] {
        let path = demo()
            .file("demo/big", source_like(1, 300_000))
            .build()
            .write(folder.path());
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        // Work is planned after the directory is read, and before any member is.
        let verifier = Verifier::new()
            .plain(plain)
            .progress(move |_| file.set_len(1_000).unwrap());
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
