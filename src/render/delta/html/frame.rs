//! What a page has once, however many comparisons are on it.

use super::markup::escape;
use crate::diff::Delta;
use crate::digest::{Algorithm, Hash};
use crate::render::delta::file_words;
use crate::text::grouped;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use std::io::{self, Write};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub(in crate::render) fn write_head(out: &mut dyn Write, title: &str) -> io::Result<()> {
    let title = escape(title);
    // Each word is a box, so that no version breaks across lines.
    let words = title.replace(' ', "</span> <span>");
    // Should escaping ever fail, the policy still lets no other script run and nothing load.
    let script = BASE64.encode(Hash::of_bytes(Algorithm::Sha256, SCRIPT.as_bytes()).digest());
    let policy =
        format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script}'");
    writeln!(
        out,
        r#"<!DOCTYPE html>
<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="{policy}">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{STYLE}</style>
<h1 id=top><span>{words}</span></h1>"#
    )
}

pub(in crate::render) fn write_foot(out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<script>{SCRIPT}</script>\n</html>")
}

/// It must be the first thing in the element `files`.
pub(in crate::render) fn write_tools(out: &mut dyn Write, deltas: &[&Delta]) -> io::Result<()> {
    let files = deltas.iter().flat_map(|delta| delta.files());
    let wholly_folded = files
        .filter(|file| file_words::is_wholly_folded(file))
        .count();
    writeln!(
        out,
        r#"<div id=tools>
<input id=filter type=search autocomplete=off placeholder="Filter, such as *.py (press /)" aria-label="Filter by path">"#
    )?;
    if wholly_folded > 0 {
        let count = grouped(wholly_folded as u64);
        write!(
            out,
            "<label><input id=folded type=checkbox autocomplete=off>"
        )?;
        writeln!(
            out,
            " Show the {count} that only repeated edits changed</label>"
        )?;
    }
    writeln!(
        out,
        r##"<button id=expand>Expand</button><button id=collapse>Collapse</button><a href="#top">Top</a>
<output id=count></output><output id=read></output></div>"##
    )
}
