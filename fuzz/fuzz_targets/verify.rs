//! Any bytes get a report, and its text has no control characters.
#![no_main]

use truewheel::render::{self, Options};
use truewheel::{Limit, Limits, Verifier, Wheel};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let wheel = Wheel::from_bytes("demo-1.0-py3-none-any.whl", bytes.to_vec()).unwrap();
    let verifier = Verifier::new()
        .jobs(1)
        .limits(Limits::new().with(Limit::TotalSize, 8 << 20));
    let report = verifier.verify(&wheel).unwrap();
    let mut text = Vec::new();
    render::report_text(&mut text, &report, &Options::new().verbose(true)).unwrap();
    if let Ok(inspection) = verifier.inspect(&wheel) {
        render::inspection_text(&mut text, &inspection, &Options::new()).unwrap();
    }
    assert!(
        !String::from_utf8(text)
            .unwrap()
            .contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
    );
});
