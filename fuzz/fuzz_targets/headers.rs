//! METADATA and WHEEL parse without a panic, and no file differs from itself.
#![no_main]

use std::hint::black_box;
use truewheel::format::{Headers, WheelFile};
use truewheel::{Differ, Metadata, Verifier};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for header in &Headers::parse(bytes) {
        assert!(header.unfolded().len() <= header.value().len());
    }
    let wheel = WheelFile::parse(bytes);
    black_box(&(wheel.wheel_version(), wheel.root_is_purelib(), wheel.tags()));

    let metadata = Metadata::parse(bytes);
    assert_eq!(metadata.as_bytes(), bytes);
    black_box(&(metadata.metadata_version(), metadata.dynamic().count()));

    let report = |bytes| Verifier::new().verify_metadata("METADATA", bytes).unwrap();
    let differ = Differ::new();
    if let Ok(delta) = differ.diff_metadata(report(bytes), report(bytes)) {
        assert!(delta.fields().is_empty() && delta.requirements().is_empty());
    }
    let second_half = report(&bytes[bytes.len() / 2..]);
    black_box(&differ.diff_metadata(report(bytes), second_half));
});
