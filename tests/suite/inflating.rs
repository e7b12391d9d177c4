//! A member passes exactly when zlib can inflate it, in every command.

use crate::support::deflate::{Generated, MEMBER};
use crate::support::{Built, demo};
use crate::{findings, scratch};
use sha2::{Digest, Sha512};
use std::process::Command;
use truewheel::diff::AlertKind;
use truewheel::report::Level;
use truewheel::{Repairer, Verifier};

const CASES: u32 = 3_000;
const CORRUPT: &str = "member-corrupt:demo/generated.bin";

/// Prints 1 for each line whose stream is whole and has the digest beside it, and 0 for the others.
const PYTHON_VERDICTS: &str = "
import hashlib, sys, zlib
for line in open(sys.argv[1]):
    digest, stream = line.split(',')
    inflater = zlib.decompressobj(-15)
    try:
        is_right = hashlib.sha512(inflater.decompress(bytes.fromhex(stream))).hexdigest() == digest
    except zlib.error:
        is_right = False
    print(int(is_right and inflater.eof and not inflater.unused_data), end='')
";

fn generated(seed: u32) -> Generated {
    let choices = (0..10).flat_map(|part| Sha512::digest([seed.to_le_bytes(), [part; 4]].concat()));
    Generated::new(&Vec::from_iter(choices))
}

fn is_accepted_by_libdeflate(case: &Generated) -> bool {
    let mut output = vec![0; case.content.len()];
    let length = libdeflater::Decompressor::new().deflate_decompress(&case.stream, &mut output);
    length == Ok(output.len()) && output == case.content
}

fn faults(wheel: &Built) -> String {
    let report = Verifier::new().jobs(1).verify(&wheel.wheel()).unwrap();
    findings([&report], Level::Note).join(" ")
}

#[test]
fn generated_block_headers_get_the_verdict_of_zlib_rs() {
    let mut accepted = 0;
    let mut only_tolerated = 0;
    for seed in 0..CASES {
        let case = generated(seed);
        let is_sound = case.is_accepted_by_zlib_rs();
        let expected = if is_sound { "" } else { CORRUPT };
        assert_eq!(faults(&case.wheel()), expected, "seed {seed}");
        if seed % 100 == 0 {
            assert_eq!(faults(&case.wheel().streamed()), expected, "seed {seed}");
        }
        accepted += u32::from(is_sound);
        only_tolerated += u32::from(!is_sound && is_accepted_by_libdeflate(&case));
    }
    // The cases must be able to tell a strict inflater from a tolerant one.
    assert!(accepted > CASES / 5, "{accepted}");
    assert!(only_tolerated > CASES / 5, "{only_tolerated}");
}

#[test]
fn zlib_rs_agrees_with_the_zlib_of_python() {
    let cases = Vec::from_iter((0..CASES).map(generated));
    let lines = cases.iter().map(|case| {
        let digest = hex::encode(Sha512::digest(&case.content));
        format!("{digest},{}\n", hex::encode(&case.stream))
    });
    let folder = scratch();
    let path = crate::support::put(folder.path(), "streams", String::from_iter(lines));
    let mut python = Command::new("python3");
    let output = python
        .args(["-c", PYTHON_VERDICTS])
        .arg(path)
        .output()
        .unwrap();
    assert_eq!(output.stdout.len(), cases.len(), "{output:?}");
    for (seed, (case, verdict)) in cases.iter().zip(output.stdout).enumerate() {
        assert_eq!(
            case.is_accepted_by_zlib_rs(),
            verdict == b'1',
            "seed {seed}"
        );
    }
}

/// A stored block with `a`, and then a fixed block that repeats it with the reserved length symbol 286.
fn reserved_symbol_in_second_block() -> Generated {
    let stream = vec![0, 1, 0, 0xfe, 0xff, b'a', 0x1b, 0x03, 0];
    let content = vec![b'a'; 259];
    Generated { stream, content }
}

#[test]
fn every_command_refuses_a_reserved_symbol_in_a_later_block() {
    let case = reserved_symbol_in_second_block();
    assert!(is_accepted_by_libdeflate(&case));
    for built in [case.wheel(), case.wheel().streamed()] {
        assert_eq!(faults(&built), CORRUPT);
        let wheel = built.wheel();

        #[cfg(feature = "code")]
        assert!(!truewheel::Checker::new().check(&wheel).unwrap().passed());

        let sound = demo().file(MEMBER, &case.content).build().wheel();
        let delta = truewheel::Differ::new().diff(&sound, &wheel).unwrap();
        let mut alerts = delta.alerts().iter();
        assert!(alerts.any(|alert| alert.kind() == AlertKind::IntegrityFailed));

        let folder = scratch();
        let repair = Repairer::new().accept_all(true).repair(&wheel, &folder);
        assert!(repair.unwrap().is_refused());
    }
}
