//! METADATA and WHEEL parse without a panic, and no file differs from itself.
#![no_main]

use std::hint::black_box;
use truewheel::{Headers, Metadata, WheelFile, diff_metadata};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for header in &Headers::parse(bytes) {
        assert!(header.unfolded().len() <= header.value().len());
    }
    let wheel = WheelFile::parse(bytes);
    black_box(&(wheel.wheel_version(), wheel.root_is_purelib(), wheel.tags()));

    let metadata = Metadata::parse(bytes);
    assert_eq!(metadata.as_bytes(), bytes);
    black_box(&(metadata.metadata_version(), metadata.dynamic().count()));
    assert!(diff_metadata(&metadata, &metadata).is_empty());
    diff_metadata(&metadata, &Metadata::parse(&bytes[bytes.len() / 2..]));
});
