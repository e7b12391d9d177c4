//! The repeated edits, with as much about each as there is room for.

use super::syntax::{code, fenced, push_line};
use crate::diff::{Delta, RepeatedEdit};
use crate::render::delta::lines::LineSplitter;
use crate::render::delta::overview::{self, FOLDED_LEGEND};

const ROOM_FOR_EDITS: usize = 20_000;
/// Of that, and shared by the edits that have literals.
const ROOM_FOR_LITERALS: usize = 8_000;
/// In characters.
const WIDEST_SAMPLE_LINE: usize = 160;

#[derive(Default)]
pub(super) struct Edits {
    pub text: String,
    pub missing_literals: usize,
}

/// With their samples, or else without, or `None` if even that does not fit.
pub(super) fn fitting_edits(delta: &Delta, splitter: &mut LineSplitter) -> Option<Edits> {
    let edits = delta.repeated_edits();
    if edits.is_empty() {
        return Some(Edits::default());
    }
    let with_literals = edits.iter().filter(|edit| !edit.literals().is_empty());
    let room_for_literals = ROOM_FOR_LITERALS / with_literals.count().max(1);

    let heading = overview::fold_heading(delta);
    let mut bare = format!("\n### {heading}\n\n{FOLDED_LEGEND}\n");
    let mut with_samples = bare.clone();
    let mut missing_literals = 0;
    for edit in edits {
        let words = overview::edit_words(edit, code);
        let mut item = format!("\n{words}, as at {}\n", code(&overview::sample_place(edit)));
        missing_literals += push_literals(&mut item, edit, room_for_literals);
        let mut sample = String::new();
        for shown in splitter.lines(edit.sample()) {
            push_line(&mut sample, &shown, WIDEST_SAMPLE_LINE);
        }
        bare += &item;
        with_samples += &format!("{item}\n{}", fenced(&sample));
    }
    let mut texts = [with_samples, bare].into_iter();
    let text = texts.find(|text| text.len() <= ROOM_FOR_EDITS)?;
    Some(Edits {
        text,
        missing_literals,
    })
}

/// Gives the number of those that do not fit.
fn push_literals(item: &mut String, edit: &RepeatedEdit, room: usize) -> usize {
    if edit.literals().is_empty() {
        return 0;
    }
    let mut spans = Vec::new();
    let mut used = 0;
    for span in edit.literals().iter().map(|literal| code(literal)) {
        used += span.len() + ", ".len();
        if used > room {
            break;
        }
        spans.push(span);
    }
    let missing = edit.literals().len() - spans.len();
    if missing > 0 {
        spans.push("…".to_owned());
    }
    *item += &format!(
        "\n{} {}\n",
        overview::literals_heading(edit),
        spans.join(", ")
    );
    missing
}
