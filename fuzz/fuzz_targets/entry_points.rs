//! entry_points.txt parses without a panic, and a script that could leave its folder is always a defect.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = truewheel::EntryPoints::parse(bytes);
    for entry in file.entries() {
        let _ = (entry.module(), entry.extras().count());
        if entry.is_script() && (entry.name().contains('/') || entry.attribute().is_none()) {
            assert!(
                file.defects()
                    .iter()
                    .any(|defect| defect.line() == entry.line())
            );
        }
    }
});
