//! One page that needs nothing but itself.

use super::file_words;
use super::lines::{LineSplitter, Marking, NO_NEWLINE, ShownLine, write_in_parts};
use super::overview::{self, FOLDED_LEGEND};
use super::sections::{Row, sections};
use crate::diff::{Delta, FileDelta, Hunk, LineKind};
use crate::digest::{Algorithm, Hash};
use crate::render::options::Options;
use crate::text::{grouped, inert};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use std::io::{self, Write};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// A file starts open if it is no longer than this, and the list is short enough not to be buried
/// by hunks.
const MOST_OPEN_BYTES: usize = 15_000;
const MOST_OPEN_FILES: usize = 20;
/// What a line counts for in that length beside its text.
const LINE_OVERHEAD: usize = 20;

/// Writes a self-contained page: alerts, metadata, repeated edits, and a filterable list of files
/// with their hunks.
pub fn delta_html(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let splitter = &mut LineSplitter::new(Marking::AllLines);
    write_head(out, delta)?;
    write_alerts(out, delta)?;
    write_metadata(out, delta)?;
    write_edits(out, delta, splitter)?;
    write_files(out, delta, splitter, options)?;
    writeln!(out, "<script>{SCRIPT}</script>\n</html>")
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in inert(text).chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn write_head(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    let title = escape(&overview::title(delta));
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
<h1>{title}</h1>"#
    )
}

fn write_alerts(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    if delta.alerts().is_empty() {
        return writeln!(out, "<p class=dim>No alerts.</p>");
    }
    writeln!(out, "<ul id=alerts>")?;
    for alert in delta.alerts() {
        let message = escape(alert.message());
        writeln!(out, "<li><b>{}</b> {message}", alert.kind())?;
    }
    writeln!(out, "</ul>")
}

fn write_metadata(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    let sections = sections(delta);
    if sections.is_empty() {
        return Ok(());
    }
    writeln!(out, "<table id=metadata>")?;
    for section in sections {
        writeln!(out, "<tr><th>{}<th>Old<th>New", section.title)?;
        for row in section.rows {
            write_row(out, &row)?;
        }
    }
    writeln!(out, "</table>")
}

fn write_row(out: &mut dyn Write, row: &Row<'_>) -> io::Result<()> {
    let label = escape(&row.label);
    let remark = escape(&row.remark);
    write!(out, "<tr><td>{label} <span class=dim>{remark}</span><td>")?;
    for value in &row.removed {
        write!(out, "<del>{}</del>", escape(value))?;
    }
    write!(out, "<td>")?;
    for value in &row.added {
        write!(out, "<ins>{}</ins>", escape(value))?;
    }
    writeln!(out)
}

fn write_edits(out: &mut dyn Write, delta: &Delta, splitter: &mut LineSplitter) -> io::Result<()> {
    if delta.repeated_edits().is_empty() {
        return Ok(());
    }
    writeln!(out, "<h2>{}</h2>", overview::fold_heading(delta))?;
    writeln!(out, "<p class=dim>{FOLDED_LEGEND}</p>")?;
    for edit in delta.repeated_edits() {
        let words = overview::edit_words(edit, |text| format!("<code>{}</code>", escape(text)));
        write!(out, "<details class=edit>")?;
        writeln!(
            out,
            "<summary><span>{words}</span></summary><div class=hunks>"
        )?;
        write_hunk(out, &overview::sample_place(edit), edit.sample(), splitter)?;
        writeln!(out, "</div></details>")?;
    }
    Ok(())
}

fn write_files(
    out: &mut dyn Write,
    delta: &Delta,
    splitter: &mut LineSplitter,
    options: &Options,
) -> io::Result<()> {
    let files = delta.files();
    if files.is_empty() {
        return writeln!(out, "<p>No file differs.</p>");
    }
    writeln!(out, "<h2>{}</h2>", overview::file_totals(delta))?;
    let is_wholly_folded = |file: &&FileDelta| file_words::is_wholly_folded(file);
    let wholly_folded = files.iter().filter(is_wholly_folded).count();
    write_tools(out, wholly_folded)?;

    let most_lines = files
        .iter()
        .map(FileDelta::changed_lines)
        .max()
        .unwrap_or(0);
    let is_short_list = files.len() - wholly_folded <= MOST_OPEN_FILES;
    for file in files {
        let hunks = file_words::shown_hunks(delta, file, options);
        let mut classes = String::from("file");
        if file_words::is_wholly_folded(file) {
            classes += " folded";
        }
        if hunks.is_empty() {
            classes += " bare";
        }
        let is_open = is_short_list && !hunks.is_empty() && is_short(hunks);
        let open = if is_open { " open" } else { "" };
        write!(out, "<details class=\"{classes}\"{open}>")?;
        write_summary(out, file, most_lines, options)?;
        writeln!(out, "<div class=hunks>")?;
        for hunk in hunks {
            write_hunk(out, &hunk.header(), hunk, splitter)?;
        }
        writeln!(out, "</div></details>")?;
    }
    Ok(())
}

fn is_short(hunks: &[Hunk]) -> bool {
    let lines = hunks.iter().flat_map(Hunk::lines);
    let bytes: usize = lines.map(|line| line.text().len() + LINE_OVERHEAD).sum();
    bytes <= MOST_OPEN_BYTES
}

fn write_tools(out: &mut dyn Write, wholly_folded: usize) -> io::Result<()> {
    writeln!(out, "<div id=tools>")?;
    writeln!(
        out,
        r#"<input id=filter type=search placeholder="Filter by path" aria-label="Filter by path">"#
    )?;
    if wholly_folded > 0 {
        let count = grouped(wholly_folded as u64);
        write!(out, "<label><input id=folded type=checkbox>")?;
        writeln!(
            out,
            " Show the {count} that only repeated edits changed</label>"
        )?;
    }
    write!(out, "<button id=expand>Expand</button>")?;
    write!(out, "<button id=collapse>Collapse</button>")?;
    writeln!(out, "<output id=count></output></div>")
}

fn write_summary(
    out: &mut dyn Write,
    file: &FileDelta,
    most_lines: u64,
    options: &Options,
) -> io::Result<()> {
    let change = file.change();
    let letter = file_words::change_letter(change);
    let path = escape(&file_words::list_title(file));
    let remark = file_words::remark(file, options);
    let counts = file_words::line_counts(file);
    write!(
        out,
        "<summary><b class={change} title={change}>{letter}</b>"
    )?;
    write!(out, "<span class=path>{path}</span>")?;
    write!(out, "<span class=dim>{remark}</span>")?;
    write!(out, "<span class=counts>{counts}</span>")?;

    // On a linear scale one generated file would leave every other bar empty.
    let lines = file.changed_lines() as f64;
    let percent = 100.0 * lines.ln_1p() / (most_lines.max(1) as f64).ln_1p();
    let percent_per_line = percent / lines.max(1.0);
    let added = file.insertions() as f64 * percent_per_line;
    let removed = file.deletions() as f64 * percent_per_line;
    write!(
        out,
        r#"<span class=bar><ins style="width:{added:.0}%"></ins>"#
    )?;
    writeln!(
        out,
        r#"<del style="width:{removed:.0}%"></del></span></summary>"#
    )
}

fn write_hunk(
    out: &mut dyn Write,
    header: &str,
    hunk: &Hunk,
    splitter: &mut LineSplitter,
) -> io::Result<()> {
    writeln!(out, "<h3>{}</h3>", escape(header))?;
    for shown in splitter.lines(hunk) {
        write_line(out, &shown)?;
    }
    Ok(())
}

fn write_line(out: &mut dyn Write, shown: &ShownLine<'_>) -> io::Result<()> {
    let class = match shown.line.kind() {
        LineKind::Removed => " class=d",
        LineKind::Added => " class=a",
        LineKind::Folded => " class=f",
        LineKind::Context => "",
    };
    let number = shown.line.new_number().or(shown.line.old_number());
    write!(out, "<p{class} data-n={}>", number.unwrap_or(0))?;
    for piece in &shown.pieces {
        if piece.is_changed_word {
            write!(out, "<mark>")?;
        }
        write_in_parts([&*piece.bytes], |part| {
            out.write_all(escape(part).as_bytes())
        })?;
        if piece.is_changed_word {
            write!(out, "</mark>")?;
        }
    }
    writeln!(out, "</p>")?;
    if shown.lacks_newline() {
        writeln!(out, "<p class=dim>{NO_NEWLINE}</p>")?;
    }
    Ok(())
}
