//! One page that needs nothing but itself.

use super::lines::{NO_NEWLINE, ShownLine, shown_lines};
use super::overview::{self, FOLDED_LEGEND};
use crate::diff::{Delta, FileDelta, Hunk, LineKind};
use crate::digest::{Algorithm, Hash};
use crate::render::Options;
use crate::text::{grouped, inert};
use base64::Engine;
use std::io::{self, Write};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// A file starts open if it is no longer than this, and the list is short enough not to be buried by hunks.
const MOST_OPEN_BYTES: usize = 15_000;
const MOST_OPEN_FILES: usize = 20;

/// Writes a self-contained page: alerts, metadata, repeated edits, and a filterable list of files with their hunks.
pub fn delta_html(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let title = escape(&overview::title(delta));
    // Should escaping ever fail, the policy still lets no other script run and nothing load.
    let script = base64::engine::general_purpose::STANDARD
        .encode(Hash::of_bytes(Algorithm::Sha256, SCRIPT.as_bytes()).digest());
    let policy =
        format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script}'");
    writeln!(out, "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>")?;
    writeln!(
        out,
        "<meta http-equiv=Content-Security-Policy content=\"{policy}\">"
    )?;
    writeln!(
        out,
        "<meta name=viewport content=\"width=device-width, initial-scale=1\">"
    )?;
    writeln!(
        out,
        "<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>"
    )?;
    write_alerts(out, delta)?;
    write_metadata(out, delta)?;
    write_edits(out, delta)?;
    write_files(out, delta, options)?;
    writeln!(out, "<script>{SCRIPT}</script>\n</html>")
}

fn escape(text: &str) -> String {
    inert(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn write_alerts(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    if delta.alerts().is_empty() {
        return writeln!(out, "<p class=dim>No alerts.</p>");
    }
    writeln!(out, "<ul id=alerts>")?;
    for alert in delta.alerts() {
        writeln!(
            out,
            "<li><b>{}</b> {}",
            alert.kind(),
            escape(alert.message())
        )?;
    }
    writeln!(out, "</ul>")
}

fn write_metadata(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    let sections = overview::sections(delta);
    if sections.is_empty() {
        return Ok(());
    }
    writeln!(out, "<table id=metadata>")?;
    for (title, rows) in sections {
        writeln!(out, "<tr><th>{title}<th>Old<th>New")?;
        for row in rows {
            let cell = |tag: &str, values: &[String]| {
                String::from_iter(
                    values
                        .iter()
                        .map(|value| format!("<{tag}>{}</{tag}>", escape(value))),
                )
            };
            let (removed, added) = (cell("del", &row.removed), cell("ins", &row.added));
            writeln!(
                out,
                "<tr><td>{} <span class=dim>{}</span><td>{removed}<td>{added}",
                escape(&row.label),
                escape(&row.remark)
            )?;
        }
    }
    writeln!(out, "</table>")
}

fn write_edits(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    if delta.repeated_edits().is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "<h2>Repeated edits: {}</h2>\n<p class=dim>{FOLDED_LEGEND}</p>",
        overview::fold_totals(delta)
    )?;
    for edit in delta.repeated_edits() {
        let words = overview::edit_words(edit, |text| format!("<code>{}</code>", escape(text)));
        writeln!(
            out,
            "<details class=edit><summary><span>{words}</span></summary><div class=hunks>"
        )?;
        write_hunk(out, &overview::sample_place(edit), edit.sample())?;
        writeln!(out, "</div></details>")?;
    }
    Ok(())
}

fn write_files(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    if delta.files().is_empty() {
        return writeln!(out, "<p>No file differs.</p>");
    }
    writeln!(
        out,
        "<h2>{}</h2>\n<div id=tools>",
        overview::file_totals(delta)
    )?;
    writeln!(
        out,
        "<input id=filter type=search placeholder=\"Filter by path\" aria-label=\"Filter by path\">"
    )?;
    let folded = delta
        .files()
        .iter()
        .filter(|file| overview::is_wholly_folded(file))
        .count() as u64;
    if folded > 0 {
        writeln!(
            out,
            "<label><input id=folded type=checkbox> Show the {} that only repeated edits changed</label>",
            grouped(folded)
        )?;
    }
    writeln!(
        out,
        "<button id=expand>Expand</button><button id=collapse>Collapse</button><output id=count></output></div>"
    )?;
    let most = delta
        .files()
        .iter()
        .map(|file| file.insertions() + file.deletions())
        .max()
        .unwrap_or(0);
    let is_short = delta.files().len() - folded as usize <= MOST_OPEN_FILES;
    for file in delta.files() {
        let hunks = if options.summary {
            &[]
        } else {
            overview::shown_hunks(delta, file)
        };
        let bytes: usize = hunks
            .iter()
            .flat_map(Hunk::lines)
            .map(|line| line.text().len() + 20)
            .sum();
        let open = is_short && !hunks.is_empty() && bytes <= MOST_OPEN_BYTES;
        let classes = [
            ("file", true),
            ("folded", overview::is_wholly_folded(file)),
            ("bare", hunks.is_empty()),
        ];
        let classes = Vec::from_iter(
            classes
                .into_iter()
                .filter(|(_, on)| *on)
                .map(|(class, _)| class),
        )
        .join(" ");
        write!(
            out,
            "<details class=\"{classes}\"{}>",
            if open { " open" } else { "" }
        )?;
        write_summary(out, file, most)?;
        writeln!(out, "<div class=hunks>")?;
        hunks
            .iter()
            .try_for_each(|hunk| write_hunk(out, &hunk.header(), hunk))?;
        writeln!(out, "</div></details>")?;
    }
    Ok(())
}

fn write_summary(out: &mut dyn Write, file: &FileDelta, most: u64) -> io::Result<()> {
    let (change, total) = (file.change(), (file.insertions() + file.deletions()) as f64);
    // On a linear scale one generated file would leave every other bar empty.
    let scale = 100.0 * total.ln_1p() / (most.max(1) as f64).ln_1p() / total.max(1.0);
    write!(
        out,
        "<summary><b class={change} title={change}>{}</b>",
        overview::change_letter(change)
    )?;
    write!(
        out,
        "<span class=path>{}</span>",
        escape(&overview::list_title(file))
    )?;
    write!(
        out,
        "<span class=dim>{}</span><span class=counts>{}</span>",
        overview::file_remark(file),
        overview::line_counts(file)
    )?;
    let [added, removed] = [file.insertions(), file.deletions()].map(|lines| lines as f64 * scale);
    writeln!(
        out,
        "<span class=bar><ins style=\"width:{added:.0}%\"></ins><del style=\"width:{removed:.0}%\"></del></span></summary>"
    )
}

fn write_hunk(out: &mut dyn Write, header: &str, hunk: &Hunk) -> io::Result<()> {
    writeln!(out, "<h3>{}</h3>", escape(header))?;
    for ShownLine {
        line,
        pieces,
        lacks_newline,
    } in shown_lines(hunk)
    {
        let class = match line.kind() {
            LineKind::Removed => " class=d",
            LineKind::Added => " class=a",
            LineKind::Folded => " class=f",
            LineKind::Context => "",
        };
        write!(
            out,
            "<p{class} data-n={}>",
            line.new_number().or(line.old_number()).unwrap_or(0)
        )?;
        for (text, changed) in pieces {
            let (open, close) = if changed {
                ("<mark>", "</mark>")
            } else {
                ("", "")
            };
            write!(out, "{open}{}{close}", escape(&text))?;
        }
        writeln!(out, "</p>")?;
        if lacks_newline {
            writeln!(out, "<p class=dim>{NO_NEWLINE}</p>")?;
        }
    }
    Ok(())
}
