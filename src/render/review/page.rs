//! The HTML page of a review: the verdict, the open alerts, the table, and a section for each package.

use super::lists::{Lists, why_not_compared};
use super::table::{self, Row, package_id};
use super::verdict::{package_gaps, totals, verdict};
use super::worklist::Worklist;
use crate::render::block::Body;
use crate::render::delta;
use crate::render::html::files::{FileWriter, has_few_files};
use crate::render::html::links::Links;
use crate::render::html::markup::{Page, html};
use crate::render::html::toolbar::write_toolbar;
use crate::render::html::write_blocks;
use crate::render::options::Options;
use crate::review::{PackageReview, Review};
use crate::text::counted;
use std::io::{self, Write};

/// About how many bytes of HTML a package's section takes, without its hunks.
const BYTES_PER_PACKAGE: u64 = 3_000;
const BYTES_PER_FILE: u64 = 400;

/// Writes a self-contained page to work in. It starts with the verdict and a list of the open alerts, each of which
/// can be marked as done. A table then links to a section with what [`delta_html`](crate::render::delta_html) shows for
/// each package. One filter serves the alerts, the packages and their files.
pub fn review_html(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    let lists = Lists {
        review,
        rows: &rows,
        options,
        command: review.command(),
    };
    let worklist = Worklist::new(lists);
    let links = links_of_each(&rows, &worklist, options);
    let deltas = Vec::from_iter(review.packages().iter().filter_map(PackageReview::delta));

    let mut page = Page::start(out, verdict(review).as_str())?;
    page.line(html!("<p>{}.</p>\n<div id=files>", totals(review)))?;
    if !rows.is_empty() {
        write_toolbar(
            &mut page,
            &deltas,
            "Filter by package, path, alert or group",
        )?;
    }
    worklist.write(&mut page, &links)?;
    let mut blocks = lists.below_the_table();
    blocks.retain(|block| !matches!(block.body, Body::Alerts(..)));
    write_blocks(&mut page, blocks, &Links::default(), options)?;
    table::write_html(&mut page, &rows)?;

    let has_few_files = has_few_files(&deltas);
    for (position, (row, links)) in rows.iter().zip(&links).enumerate() {
        let section = Section {
            position,
            row,
            links,
            has_few_files,
        };
        section.write(&mut page, &worklist, options)?;
    }
    page.line(html!("</div>"))?;
    page.finish()
}

/// The links into each package's diff. The files of all packages are numbered in one sequence.
fn links_of_each<'a>(
    rows: &[Row<'a>],
    worklist: &Worklist<'_>,
    options: &Options,
) -> Vec<Links<'a>> {
    let mut all = Vec::new();
    let mut files_before = 0;
    for (position, row) in rows.iter().enumerate() {
        let mut links = Links::default();
        if let Some(delta) = row.package.delta() {
            links = Links::new(
                delta,
                files_before,
                &worklist.locations_in(position),
                options,
            );
            worklist.add_notes(position, &mut links);
            files_before += delta.files().len();
        }
        all.push(links);
    }
    all
}

/// The part of the page that is about one package.
struct Section<'a> {
    position: usize,
    row: &'a Row<'a>,
    links: &'a Links<'a>,
    /// Whether the whole page has so few files that they start expanded.
    has_few_files: bool,
}

impl Section<'_> {
    fn write(
        &self,
        page: &mut Page<'_>,
        worklist: &Worklist<'_>,
        options: &Options,
    ) -> io::Result<()> {
        let row = self.row;
        let is_open = self.has_few_files && row.attention.is_needed();
        page.line(html!(
            "<details class=package id={0} data-name=\"{1}\"{2}>\n\
             <summary>{1} {3} <span class=dim>{4}</span> <output></output></summary>",
            package_id(self.position),
            row.name,
            if is_open { " open" } else { "" },
            row.change.as_str(),
            row.alerts
        ))?;
        let delta = row.package.delta();
        let writer = delta.map(|it| FileWriter::new(it, self.links, options, self.has_few_files));
        if let Some(writer) = &writer {
            writer.write_index(page)?;
        }
        let size =
            BYTES_PER_PACKAGE + BYTES_PER_FILE * delta.map_or(0, |it| it.files().len() as u64);
        page.stored("content", size, |page| {
            page.line(html!("<div class=about>"))?;
            self.write_about(page, worklist, options)?;
            let Some(mut writer) = writer else {
                return page.line(html!("</div>"));
            };
            writer.write_edits(page)?;
            writer.write_heading(page)?;
            page.line(html!("</div>"))?;
            writer.write_files(page)
        })?;
        page.line(html!("</details>"))
    }

    fn write_about(
        &self,
        page: &mut Page<'_>,
        worklist: &Worklist<'_>,
        options: &Options,
    ) -> io::Result<()> {
        let package = self.row.package;
        if let Some(wheel) = package.shown_wheel() {
            let examined = counted(package.wheel_count(), "wheel");
            page.line(html!(
                "<p>This shows <code>{}</code>; {} examined for risks.</p>",
                wheel.as_str(),
                examined
            ))?;
        }
        if let Some(why) = why_not_compared(package, options) {
            page.line(html!("<p>Not compared: {}.</p>", why.as_str()))?;
        }
        worklist.write_links_of(page, self.position)?;
        let mut blocks = Vec::new();
        if package.alerts().is_empty() && package.delta().is_some() {
            blocks.push(delta::no_alerts(package_gaps(package).is_empty()));
        }
        let modules = package.unexamined().map(|module| (None, module));
        delta::add_unexamined(&mut blocks, modules.collect(), options);
        blocks.extend(
            package
                .delta()
                .into_iter()
                .flat_map(|delta| delta::change_blocks(delta, options)),
        );
        write_blocks(page, blocks, self.links, options)
    }
}
