//! Sound archives with any names and content are verified, compared and rendered.
//!
//! The input is pieces between 0xFF bytes: for each side, METADATA, WHEEL, entry_points.txt, RECORD, a path and a text.
#![no_main]

#[path = "../../tests/support/mod.rs"]
mod support;

use truewheel::render::{self, Options};
use truewheel::{Differ, Verifier, Wheel};

fn side<'a>(version: &str, mut pieces: impl Iterator<Item = &'a [u8]>) -> Wheel {
    let [metadata, wheel, entry_points, record, path, text] =
        [(); 6].map(|()| pieces.next().unwrap_or_default());
    // Copies of the text give folding something that repeats.
    let project = support::project("demo", version)
        .files((0..12).map(|copy| (format!("demo/m{copy}.py"), text)));
    let project = project
        .fields(metadata)
        .info("WHEEL", wheel)
        .info("entry_points.txt", entry_points);
    let built = project.file(&String::from_utf8_lossy(path), text).build();
    built
        .edit(".dist-info/RECORD", |entry| entry.content.extend(record))
        .edit("", |entry| entry.deflated = false)
        .wheel()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut pieces = bytes.split(|byte| *byte == 0xff);
    let (old, new) = (side("1.0", &mut pieces), side("1.1", &mut pieces));
    let Ok(delta) = Differ::new()
        .verifier(Verifier::new().jobs(1))
        .diff(&old, &new)
    else {
        return;
    };
    assert!(delta.folded_lines() <= delta.changed_lines());

    let (mut text, options) = (Vec::new(), Options::new().terminal(true));
    render::delta_markdown(&mut text, &delta, &options).unwrap();
    assert!(text.len() <= 65_536);
    render::delta_text(&mut text, &delta, &options).unwrap();
    render::delta_html(&mut text, &delta, &options).unwrap();
    render::delta_listing(&mut text, &delta, &options).unwrap();
    render::delta_patch(&mut text, &delta, &options).unwrap();
    render::delta_json(&mut text, &delta).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
});
