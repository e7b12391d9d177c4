//! A comparison as one HTML page that loads nothing.

pub(crate) mod blocks;
pub(crate) mod files;
pub(crate) mod links;
pub(crate) mod markup;

use super::delta::{self, words};
use super::options::Options;
use crate::diff::Delta;
use files::FileWriter;
use links::Links;
use markup::{Page, html};
use std::io::{self, Write};

/// Writes a self-contained page. Its alerts, API and metadata changes and repeated edits link into
/// a list of files that can be filtered and marked as read.
pub fn delta_html(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let mut page = Page::start(out, &words::title(delta))?;
    let links = Links::new(delta, 0, options);
    blocks::write_blocks(&mut page, delta::blocks(delta, options), &links, options)?;
    let mut writer = FileWriter::new(delta, &links, options);
    writer.write_edits(&mut page)?;
    writer.write_heading(&mut page)?;
    if !delta.files().is_empty() {
        page.line(html!("<div id=files>"))?;
        files::write_toolbar(&mut page, &[delta])?;
        writer.write_files(&mut page)?;
        page.line(html!("</div>"))?;
    }
    page.finish()
}
