//! What stands above the files: alerts, API, metadata and repeated edits.

use super::hunks::write_hunk;
use super::links::Links;
use super::markup::{code, escape, link};
use crate::diff::{Alert, ApiChange, Delta, Location, RepeatedEdit};
use crate::render::delta::lines::LineSplitter;
use crate::render::delta::overview::{self, FOLDED_LEGEND};
use crate::render::delta::sections::{Row, sections};
use crate::render::delta::{alerts, api};
use crate::render::options::Options;
use crate::text::counted;
use crate::wording::Wording;
use std::io::{self, Write};

/// More would bury what follows, so they start closed.
const MOST_OPEN_API_CHANGES: usize = 25;

pub(super) fn write_alerts(
    out: &mut dyn Write,
    all: &[Alert],
    links: &Links<'_>,
    options: &Options,
) -> io::Result<()> {
    if all.is_empty() {
        writeln!(out, "<h2>{}</h2>", alerts::NONE)?;
    }
    for (group, alerts) in alerts::by_group(all, options) {
        writeln!(out, "<h2>{}</h2>", alerts::heading(group))?;
        writeln!(out, "<ul class=\"alerts {group}\">")?;
        for alert in alerts {
            let target = alert.location.and_then(|location| links.to(location));
            let kind = link(target.as_deref(), &format!("<b>{}</b>", alert.kind));
            let message = with_links(&alert.wording, alert.location, links);
            writeln!(out, "<li>{kind} {message}")?;
        }
        writeln!(out, "</ul>")?;
    }
    Ok(())
}

pub(super) fn write_unexamined(
    out: &mut dyn Write,
    delta: &Delta,
    links: &Links<'_>,
    options: &Options,
) -> io::Result<()> {
    if delta.unexamined().is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "<h2>{}</h2>\n<ul class=\"alerts info\">",
        alerts::UNEXAMINED
    )?;
    for module in delta.unexamined() {
        let words = alerts::unexamined(module, options);
        writeln!(
            out,
            "<li>{}",
            with_links(&words, Some(&module.location), links)
        )?;
    }
    writeln!(out, "</ul>")
}

/// Each path of a changed file in it is a link.
fn with_links(wording: &Wording, location: Option<&Location>, links: &Links<'_>) -> String {
    wording.spell(|literal| {
        let target = match location {
            Some(location) if *location.path == *literal => links.to(location),
            _ => links.to_path(literal),
        };
        link(target.as_deref(), &code(literal))
    })
}

pub(super) fn write_api(
    out: &mut dyn Write,
    delta: &Delta,
    links: &Links<'_>,
    options: &Options,
) -> io::Result<()> {
    let Some(api) = delta.api() else {
        return Ok(());
    };
    writeln!(out, "<h2>{}</h2>", api::heading(api))?;
    let changes = api::in_reading_order(api);
    let (first, rest) = changes.split_at(changes.len().min(MOST_OPEN_API_CHANGES));
    if !first.is_empty() {
        write_api_list(out, first, links, options)?;
    }
    if !rest.is_empty() {
        let more = counted(rest.len(), "more change");
        writeln!(out, "<details class=more><summary>{more}</summary>")?;
        write_api_list(out, rest, links, options)?;
        writeln!(out, "</details>")?;
    }
    Ok(())
}

fn write_api_list(
    out: &mut dyn Write,
    changes: &[&ApiChange],
    links: &Links<'_>,
    options: &Options,
) -> io::Result<()> {
    writeln!(out, "<ul class=api>")?;
    for change in changes {
        let class = if change.is_sure() {
            "removed"
        } else {
            "modified"
        };
        let target = links.to(&change.location);
        let subject = link(target.as_deref(), &code(&api::subject(change)));
        let remark = api::remark(change, options).spell(escape);
        let place = escape(&api::place(change));
        write!(
            out,
            "<li><b class={class}>{}</b> <span>{subject}",
            change.kind()
        )?;
        writeln!(
            out,
            " <span class=dim>{remark}</span></span> <span class=dim>{place}</span>"
        )?;
    }
    writeln!(out, "</ul>")
}

pub(super) fn write_metadata(
    out: &mut dyn Write,
    delta: &Delta,
    options: &Options,
) -> io::Result<()> {
    for section in sections(delta, options) {
        writeln!(out, "<h2>{}</h2>", section.title)?;
        let mut rows = section.rows.peekable();
        if rows.peek().is_none() {
            continue;
        }
        writeln!(out, "<table class=metadata>\n<tr><th>Name<th>Old<th>New")?;
        for row in rows {
            write_row(out, &row)?;
        }
        writeln!(out, "</table>")?;
    }
    Ok(())
}

fn write_row(out: &mut dyn Write, row: &Row<'_>) -> io::Result<()> {
    let label = escape(&row.label);
    let heading = format!("{label} <span class=dim>{}</span>", escape(&row.remark));
    if row.removed.is_empty() && row.added.is_empty() {
        return writeln!(out, "<tr><td colspan=3>{heading}");
    }
    write!(out, "<tr><td>{heading}<td>")?;
    for value in &row.removed {
        write!(out, "<del>{}</del>", escape(value))?;
    }
    write!(out, "<td>")?;
    for value in &row.added {
        write!(out, "<ins>{}</ins>", escape(value))?;
    }
    writeln!(out)
}

pub(super) fn write_edits(
    out: &mut dyn Write,
    delta: &Delta,
    links: &Links<'_>,
    splitter: &mut LineSplitter,
) -> io::Result<()> {
    if delta.repeated_edits().is_empty() {
        return Ok(());
    }
    writeln!(out, "<h2>{}</h2>", overview::fold_heading(delta))?;
    writeln!(out, "<p class=dim>{FOLDED_LEGEND}</p>")?;
    for edit in delta.repeated_edits() {
        let words = overview::edit_words(edit, code);
        write!(
            out,
            "<details class=edit><summary class=head><span>{words}</span></summary>"
        )?;
        writeln!(out, "<div class=hunks>")?;
        let place = escape(&overview::sample_place(edit));
        let header = link(links.to_sample(edit).as_deref(), &place);
        write_hunk(out, &header, edit.sample(), |_| None, splitter)?;
        writeln!(out, "</div>")?;
        write_literals(out, edit)?;
        writeln!(out, "</details>")?;
    }
    Ok(())
}

fn write_literals(out: &mut dyn Write, edit: &RepeatedEdit) -> io::Result<()> {
    if edit.literals().is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "<p class=literals>{}",
        overview::literals_heading(edit)
    )?;
    for literal in edit.literals() {
        writeln!(out, "{}", code(literal))?;
    }
    writeln!(out, "</p>")
}
