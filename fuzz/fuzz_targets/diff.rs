//! Sound archives with any names and content are verified, compared and rendered.
//!
//! The input is pieces between 0xFF bytes: for each side, METADATA, WHEEL, entry_points.txt,
//! RECORD, a path and a text.
#![no_main]

#[path = "../../tests/support/mod.rs"]
mod support;

use truewheel::diff::DeltaStream;
use truewheel::render::{self, Options};
use truewheel::{Delta, Differ, Verifier, Wheel};

fn side<'a>(version: &str, pieces: &mut impl Iterator<Item = &'a [u8]>) -> Wheel {
    let mut next = || pieces.next().unwrap_or_default();
    let project = support::project("demo", version)
        .fields(next())
        .info("WHEEL", next())
        .info("entry_points.txt", next());
    let record = next();
    let path = String::from_utf8_lossy(next());
    let text = next();
    // Copies of the text give folding something that repeats.
    let copies = (0..12).map(|copy| (format!("demo/m{copy}.py"), text));
    project
        .files(copies)
        .file(&path, text)
        .build()
        .edit(".dist-info/RECORD", |entry| entry.content.extend(record))
        .edit("", |entry| entry.deflated = false)
        .wheel()
}

fn json(delta: &Delta) -> Vec<u8> {
    let mut json = Vec::new();
    render::delta_json(&mut json, delta).unwrap();
    json
}

fn assert_views_are_inert(delta: &Delta, stream: &DeltaStream<'_>) {
    let options = Options::new().terminal(true);
    let mut text = Vec::new();
    render::delta_markdown(&mut text, delta, &options).unwrap();
    assert!(text.len() <= 65_536);
    render::delta_text(&mut text, delta, &options).unwrap();
    render::delta_html(&mut text, delta, &options).unwrap();
    render::stream_listing(&mut text, stream, &options).unwrap();
    render::stream_patch(&mut text, stream, &options).unwrap();
    text.extend(json(delta));
    let text = String::from_utf8(text).unwrap();
    assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut pieces = bytes.split(|byte| *byte == 0xff);
    let old = side("1.0", &mut pieces);
    let new = side("1.1", &mut pieces);
    let differ = Differ::new().verifier(Verifier::new().jobs(1));
    let Ok(delta) = differ.diff(&old, &new) else {
        return;
    };
    assert!(delta.folded_lines() <= delta.changed_lines());
    assert_views_are_inert(&delta, &differ.stream(&old, &new).unwrap());

    let without_hunks = differ.hunks(false).diff(&old, &new).unwrap();
    assert_eq!(json(&delta), json(&without_hunks));
});
