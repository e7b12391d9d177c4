//! Renders a comparison as one self-contained HTML page. This file writes the blocks, with links to the files and lines
//! that they mention.

pub(crate) mod files;
pub(crate) mod hunks;
pub(crate) mod links;
pub(crate) mod markup;
pub(crate) mod toolbar;

use super::block::{Block, Body, Entries, Item, MetadataRow};
use super::delta::{self, words};
use super::options::Options;
use crate::diff::{Alert, ApiChange, Delta, NewName};
use crate::text::{counted, shorten_path};
use crate::wording::Wording;
use files::FileWriter;
use links::Links;
use markup::{Html, Page, html};
use std::io::{self, Write};

/// API changes beyond this many start collapsed, so that they do not bury the rest of the page.
const MOST_OPEN_API_CHANGES: usize = 25;
/// About how many bytes of HTML an API change or a new name takes.
const BYTES_PER_NAME: u64 = 200;

/// Writes a self-contained page. Its alerts, API and metadata changes and repeated edits link into
/// a list of files that can be filtered and marked as read.
pub fn delta_html(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let mut page = Page::start(out, &words::title(delta))?;
    let links = Links::new(delta, 0, &[], options);
    write_blocks(&mut page, delta::blocks(delta, options), &links, options)?;
    let mut writer = FileWriter::new(delta, &links, options, files::has_few_files(&[delta]));
    writer.write_edits(&mut page)?;
    writer.write_heading(&mut page)?;
    if !delta.files().is_empty() {
        page.line(html!("<div id=files>"))?;
        toolbar::write_toolbar(&mut page, &[delta], "Filter, such as *.py")?;
        writer.write_index(&mut page)?;
        writer.write_files(&mut page)?;
        page.line(html!("</div>"))?;
    }
    page.finish()
}

pub(crate) fn write_blocks(
    page: &mut Page<'_>,
    blocks: Vec<Block<'_>>,
    links: &Links<'_>,
    options: &Options,
) -> io::Result<()> {
    for block in blocks {
        page.line(html!("<section><h2>{}</h2>", block.heading))?;
        match block.body {
            Body::Empty => {}
            Body::Alerts(group, items) => write_items(page, group.id(), items, links)?,
            Body::List { items, .. } => write_items(page, "info", items, links)?,
            Body::Api { changes, new_names } => {
                let (first, rest) = changes.split_at(changes.len().min(MOST_OPEN_API_CHANGES));
                write_api_changes(page, first, links, options)?;
                write_collapsed(page, rest.len(), "more change", |page| {
                    write_api_changes(page, rest, links, options)
                })?;
                write_collapsed(page, new_names.len(), "new name", |page| {
                    write_new_names(page, new_names, links)
                })?;
            }
            Body::Metadata(rows) => {
                page.line(html!("<table class=metadata>\n<tr><th>Name<th>Old<th>New"))?;
                for row in rows {
                    write_metadata_row(page, &row)?;
                }
                page.line(html!("</table>"))?;
            }
            Body::Notes(notes) => {
                for note in notes {
                    page.line(html!("<p>{}</p>", note))?;
                }
            }
        }
        page.line(html!("</section>"))?;
    }
    Ok(())
}

/// Writes a list of names of which only the count shows until the reader opens it.
fn write_collapsed(
    page: &mut Page<'_>,
    count: usize,
    noun: &str,
    write_list: impl FnOnce(&mut Page<'_>) -> io::Result<()>,
) -> io::Result<()> {
    if count == 0 {
        return Ok(());
    }
    page.write(html!(
        "<details class=more><summary>{}</summary>",
        counted(count, noun)
    ))?;
    page.stored("list", count as u64 * BYTES_PER_NAME, write_list)?;
    page.line(html!("</details>"))
}

fn write_new_names(page: &mut Page<'_>, names: &[NewName], links: &Links<'_>) -> io::Result<()> {
    page.line(html!("<ul class=names>"))?;
    for new in names {
        let name = Html::code(&shorten_path(&new.name)).link_to(links.to(&new.location));
        page.line(html!("<li>{}", name))?;
    }
    page.line(html!("</ul>"))
}

fn write_items(
    page: &mut Page<'_>,
    class: &str,
    items: Entries<'_, Item<'_>>,
    links: &Links<'_>,
) -> io::Result<()> {
    page.line(html!("<ul class=\"alerts {}\">", class))?;
    for item in items {
        page.write(html!("<li"))?;
        // On the page of a review, the filter finds the item by these.
        if let Some(package) = item.package {
            let path = item.alert.and_then(Alert::path).unwrap_or_default();
            page.write(html!(" data-words=\"{} {}\"", package, shorten_path(path)))?;
            if let Some(alert) = item.alert {
                page.write(html!(
                    " data-tags=\"{} {}\"",
                    alert.group().id(),
                    alert.kind().id()
                ))?;
            }
        }
        page.write(html!(">"))?;
        if let Some(package) = item.package {
            page.write(html!("<b>{}</b>: ", package))?;
        }
        write_sentence(page, &item, links)?;
        write_details(page, item.lines_below())?;
    }
    page.line(html!("</ul>"))
}

/// Writes an item's kind and sentence. Each path of a changed file in the sentence is a link.
pub(crate) fn write_sentence(
    page: &mut Page<'_>,
    item: &Item<'_>,
    links: &Links<'_>,
) -> io::Result<()> {
    let target = item.location.and_then(|location| links.to(location));
    if let Some(kind) = item.kind {
        page.write(html!(
            "{} ",
            html!("<b>{}</b>", kind.id()).link_to(target.clone())
        ))?;
    }
    page.line(Html::wording(&item.wording, |literal| {
        let target = match item.location {
            Some(location) if *location.path == *literal => target.clone(),
            _ => links.to_path(literal),
        };
        Html::code(literal).link_to(target)
    }))
}

pub(crate) fn write_details<'a>(
    page: &mut Page<'_>,
    details: impl IntoIterator<Item = &'a Wording>,
) -> io::Result<()> {
    for detail in details {
        page.line(html!(
            "<div class=detail>{}</div>",
            Html::wording(detail, Html::code)
        ))?;
    }
    Ok(())
}

fn write_api_changes(
    page: &mut Page<'_>,
    changes: &[&ApiChange],
    links: &Links<'_>,
    options: &Options,
) -> io::Result<()> {
    page.line(html!("<ul class=api>"))?;
    for change in changes {
        let class = if change.is_sure() {
            "removed"
        } else {
            "modified"
        };
        let subject = Html::code(&words::api_subject(change)).link_to(links.to(&change.location));
        let remark = Html::wording(&words::api_remark(change, options), Html::text);
        let place = words::api_place(change);
        page.write(html!("<li><b class={}>{}</b> ", class, change.kind().id()))?;
        page.write(html!("<span>{} <span class=dim>{}</span>", subject, remark))?;
        page.line(html!("</span> <span class=dim>{}</span>", place))?;
    }
    page.line(html!("</ul>"))
}

fn write_metadata_row(page: &mut Page<'_>, row: &MetadataRow<'_>) -> io::Result<()> {
    let heading = html!("{} <span class=dim>{}</span>", row.label, row.remark);
    if row.removed.is_empty() && row.added.is_empty() {
        return page.line(html!("<tr><td colspan=3>{}", heading));
    }
    page.write(html!("<tr><td>{}<td>", heading))?;
    for value in &row.removed {
        page.write(html!("<del>{}</del>", value))?;
    }
    page.write(html!("<td>"))?;
    for value in &row.added {
        page.write(html!("<ins>{}</ins>", value))?;
    }
    page.write(html!("\n"))
}
