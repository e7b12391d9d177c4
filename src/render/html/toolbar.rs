//! Writes the filter and the buttons that stay at the top of the window.

use super::markup::{Page, html};
use crate::diff::Delta;
use crate::render::delta::words;
use crate::text::grouped;
use std::io;

/// The toolbar must come first in the element with the id `files`. `hint` says what the filter takes.
pub(crate) fn write_toolbar(page: &mut Page<'_>, deltas: &[&Delta], hint: &str) -> io::Result<()> {
    page.line(html!(
        r#"<div id=tools>
<input id=filter type=search autocomplete=off placeholder="{} (press /)" aria-label=Filter>
<label><input id=unread type=checkbox autocomplete=off> Only unread</label>"#,
        hint
    ))?;
    let files = deltas.iter().flat_map(|delta| delta.files());
    let wholly_folded = files.filter(|file| words::is_wholly_folded(file)).count();
    if wholly_folded > 0 {
        page.line(html!(
            "<label><input id=folded type=checkbox autocomplete=off> Show {} with only repeated edits</label>",
            grouped(wholly_folded as u64)
        ))?;
    }
    page.line(html!(
        r##"<button id=expand>Expand</button><button id=collapse>Collapse</button><a href="#top">Top</a>
<output id=count></output><output id=read></output></div>"##
    ))
}
