//! The list of open alerts at the top of a review's page. A reader marks each one as done.

use super::causes::find_cause;
use super::lists::{LONGEST_OWN_RUN, Lists, is_listed};
use super::table::{Row, package_id};
use crate::diff::{Alert, AlertGroup, AlertKind, Location};
use crate::render::block::Item;
use crate::render::html::hunks::write_source;
use crate::render::html::links::Links;
use crate::render::html::markup::{Html, Page, html, mark_key};
use crate::render::html::{write_details, write_sentence};
use crate::text::{counted, grouped, shorten_path};
use std::io;

pub(super) struct Worklist<'a> {
    rows: &'a [Row<'a>],
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    id: String,
    /// The position of the alert's package among the rows.
    row: usize,
    kind: AlertKind,
    group: AlertGroup,
    /// Whether the entry is hidden until the reader asks for the `info` alerts.
    is_minor: bool,
    item: Item<'a>,
    cause: Option<Cause>,
}

/// The package that breaks a line, and the change in it if that was found.
struct Cause {
    row: usize,
    location: Option<Location>,
}

impl<'a> Worklist<'a> {
    pub fn new(lists: Lists<'a>) -> Self {
        let mut groups = AlertGroup::ALL.to_vec();
        groups.sort_by_key(|group| !(*group == AlertGroup::Breaking && lists.has_broken_lines()));
        let mut entries = Vec::new();
        for group in groups {
            for (position, row) in lists.rows.iter().enumerate() {
                for item in lists.open_items(row, group, LONGEST_OWN_RUN) {
                    let Some(kind) = item.kind else { continue };
                    entries.push(Entry {
                        id: format!("a{}", entries.len()),
                        row: position,
                        kind,
                        group,
                        is_minor: !is_listed(kind, group, lists.options),
                        cause: item.alert.and_then(|alert| Cause::of(alert, lists.rows)),
                        item,
                    });
                }
            }
        }
        Self {
            rows: lists.rows,
            entries,
        }
    }

    /// The places in a package's diff that the list links to, beside those of the diff's own alerts.
    pub fn locations_in(&self, row: usize) -> Vec<&Location> {
        let own = self
            .entries
            .iter()
            .filter(|it| it.row == row)
            .filter_map(|it| it.item.location);
        own.chain(
            self.caused_by(row)
                .filter_map(|(_, cause)| cause.location.as_ref()),
        )
        .collect()
    }

    fn caused_by(&self, row: usize) -> impl Iterator<Item = (&Entry<'a>, &Cause)> {
        let all = self
            .entries
            .iter()
            .filter_map(|entry| Some((entry, entry.cause.as_ref()?)));
        all.filter(move |(_, cause)| cause.row == row)
    }

    /// Makes each change in a package that breaks a line link back to that line's alert.
    pub fn add_notes(&self, row: usize, links: &mut Links<'_>) {
        for (entry, cause) in self.caused_by(row) {
            if let Some(location) = &cause.location {
                links.add_note(location, self.link_to_use(entry));
            }
        }
    }

    fn link_to_use(&self, entry: &Entry<'_>) -> Html {
        let alert = entry.item.alert;
        let path = shorten_path(alert.and_then(Alert::path).unwrap_or_default());
        let line = alert.and_then(Alert::line).unwrap_or_default();
        let verb = if entry.kind == AlertKind::UseUncertain {
            "May break"
        } else {
            "Breaks"
        };
        let words = html!(
            "{} line {} of {} in {}",
            verb,
            line,
            path,
            self.rows[entry.row].name
        );
        words.link_to(Some(entry.id.clone()))
    }

    /// Writes the list. `links` has one element for each row.
    pub fn write(&self, page: &mut Page<'_>, links: &[Links<'_>]) -> io::Result<()> {
        if self.entries.is_empty() {
            return Ok(());
        }
        page.line(html!(
            "<h2>Open alerts <output id=left></output></h2>\n<ul id=worklist>"
        ))?;
        for entry in &self.entries {
            self.write_entry(page, entry, links)?;
        }
        page.line(html!("</ul>"))?;
        let minor = self.entries.iter().filter(|it| it.is_minor).count();
        if minor > 0 {
            page.line(html!(
                "<p><label><input id=minor type=checkbox autocomplete=off> Show {}</label></p>",
                counted(minor, "info alert")
            ))?;
        }
        Ok(())
    }

    fn write_entry(
        &self,
        page: &mut Page<'_>,
        entry: &Entry<'_>,
        links: &[Links<'_>],
    ) -> io::Result<()> {
        let Entry {
            item, group, kind, ..
        } = entry;
        let name = &self.rows[entry.row].name;
        let culprit = entry
            .cause
            .as_ref()
            .map_or("", |it| &self.rows[it.row].name);
        let path = shorten_path(item.alert.and_then(Alert::path).unwrap_or_default());
        let minor = if entry.is_minor { " minor" } else { "" };
        page.write(html!(
            r#"<li id={} class="{}{}" data-key={} data-tags="{1} {}" data-words="{} {} {}">"#,
            entry.id,
            group.id(),
            minor,
            self.key(entry),
            kind.id(),
            name,
            culprit,
            path
        ))?;
        let package = html!("<b>{}</b>", name).link_to(Some(package_id(entry.row)));
        page.write(html!(
            "<div><span class=group>{}</span> {} ",
            group.id(),
            package
        ))?;
        write_sentence(page, item, &links[entry.row])?;

        if let Some(alert) = item.alert
            && let Some(broken) = alert.broken_use().filter(|it| !it.context.is_empty())
        {
            write_source(page, &broken.context, alert.line().unwrap_or_default())?;
        } else {
            write_details(page, &item.source)?;
        }
        if let Some(cause) = &entry.cause {
            let change = cause
                .location
                .as_ref()
                .and_then(|it| links[cause.row].to(it));
            let link = html!("See the change in {}", culprit)
                .link_to(change.or(Some(package_id(cause.row))));
            page.line(html!("<div class=\"detail cause\">{}</div>", link))?;
        }
        write_details(page, &item.details)?;
        page.line(html!("</div>"))
    }

    /// A mark is for one alert on one release. The alert's digest ties it to the bytes that raised it.
    fn key(&self, entry: &Entry<'_>) -> String {
        let row = &self.rows[entry.row];
        let digest = match entry.item.alert {
            Some(alert) => digest_of(alert),
            // The entry stands for several alerts of its kind.
            None => row
                .package
                .open_alerts()
                .iter()
                .filter(|it| it.kind() == entry.kind)
                .map(digest_of)
                .collect(),
        };
        let wheel = entry.item.alert.and_then(Alert::wheel).unwrap_or_default();
        let parts = [
            &*row.name,
            row.change.as_str(),
            entry.kind.id(),
            &digest,
            wheel,
            entry.item.wording.as_str(),
        ];
        mark_key(&parts.join("\n"))
    }

    /// Writes the links from a package's section to its alerts, and to the lines that it breaks.
    pub fn write_links_of(&self, page: &mut Page<'_>, row: usize) -> io::Result<()> {
        let own = Vec::from_iter(self.entries.iter().filter(|it| it.row == row));
        if !own.is_empty() {
            page.write(html!("<p class=links>Alerts:"))?;
            for run in own.chunk_by(|a, b| a.kind == b.kind) {
                let label = match run.len() {
                    1 => Html::text(run[0].kind.id()),
                    count => html!("{} ×{}", run[0].kind.id(), grouped(count as u64)),
                };
                page.write(html!(" {}", label.link_to(Some(run[0].id.clone()))))?;
            }
            page.line(html!("</p>"))?;
        }
        for (entry, _) in self.caused_by(row) {
            page.line(html!("<p class=links>{}</p>", self.link_to_use(entry)))?;
        }
        Ok(())
    }
}

fn digest_of(alert: &Alert) -> String {
    alert.digest.map(|it| it.to_hex()).unwrap_or_default()
}

impl Cause {
    fn of(alert: &Alert, rows: &[Row<'_>]) -> Option<Self> {
        let broken = alert.broken_use()?;
        let culprit = (Some(broken.package()), broken.version());
        let row = rows
            .iter()
            .position(|it| (it.package.name(), it.package.new_version()) == culprit)?;
        let location = rows[row]
            .package
            .delta()
            .and_then(|delta| find_cause(alert, delta));
        Some(Self { row, location })
    }
}
