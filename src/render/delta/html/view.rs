//! The frame of the page, and its parts in order.

use super::links::Links;
use super::markup::escape;
use super::{files, summary};
use crate::diff::Delta;
use crate::digest::{Algorithm, Hash};
use crate::render::delta::lines::{LineSplitter, Marking};
use crate::render::delta::overview;
use crate::render::options::Options;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use std::io::{self, Write};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// Writes a self-contained page: alerts, API and metadata deltas and repeated edits, which link
/// into a list of files that can be filtered and marked as read.
pub fn delta_html(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let splitter = &mut LineSplitter::new(Marking::AllLines);
    let links = Links::new(delta, options);
    write_head(out, &overview::title(delta))?;
    summary::write_alerts(out, delta, &links, options)?;
    summary::write_api(out, delta, &links, options)?;
    summary::write_metadata(out, delta, options)?;
    summary::write_edits(out, delta, &links, splitter)?;
    files::write_files(out, delta, &links, splitter, options)?;
    writeln!(out, "<script>{SCRIPT}</script>\n</html>")
}

fn write_head(out: &mut dyn Write, title: &str) -> io::Result<()> {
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
