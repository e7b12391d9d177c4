//! METADATA and WHEEL parse without a panic, and no file differs from itself.
#![no_main]

use truewheel::{Headers, Metadata, WheelFile, diff_metadata};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let headers = Headers::parse(bytes);
    assert!(
        headers
            .iter()
            .all(|header| header.unfolded().len() <= header.value().len())
    );
    let wheel = WheelFile::parse(bytes);
    let _ = (wheel.wheel_version(), wheel.root_is_purelib(), wheel.tags());
    let metadata = Metadata::parse(bytes);
    let _ = (metadata.metadata_version(), metadata.dynamic().count());
    assert!(diff_metadata(&metadata, &metadata).is_empty());
    diff_metadata(&metadata, &Metadata::parse(&bytes[bytes.len() / 2..]));
});
