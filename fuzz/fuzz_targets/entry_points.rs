//! entry_points.txt parses without a panic, and a script that could leave its folder is always a
//! defect.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = truewheel::format::EntryPoints::parse(bytes);
    for entry in &file {
        assert!(entry.value().contains(entry.module()));
        assert!(entry.extras().all(|extra| !extra.is_empty()));
        if entry.is_script() && (entry.name().contains('/') || entry.attribute().is_none()) {
            let mut defects = file.defects().iter();
            assert!(defects.any(|defect| defect.line() == entry.line()));
        }
    }
});
