//! A member passes exactly when zlib-rs takes its whole stream, whatever its block headers are.
#![no_main]

#[path = "../../tests/support/mod.rs"]
mod support;

use support::deflate::Generated;
use truewheel::Verifier;

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let case = Generated::new(choices);
    let report = Verifier::new().jobs(1).verify(&case.wheel().wheel());
    assert_eq!(report.unwrap().passed(), case.is_accepted_by_zlib_rs());
});
