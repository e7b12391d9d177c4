//! Searching the project's own code.

use super::alerts::Place;
use super::project::ParsedProject;
use super::search::{Found, Importer, Search};
use crate::diff::{ApiChangeKind, Delta, Unexamined};
use crate::error::Result;
use crate::review::result::PackageReview;
use crate::sides::Side;
use pysource::BreakFinder;
use std::collections::HashMap;

pub(super) fn search(
    search: &Search<'_>,
    project: &ParsedProject<'_>,
    reviews: &[PackageReview],
) -> Result<Found> {
    let code = &project.code;
    let modules = code.modules();
    let views = search.installed.as_ref().map(|it| it.seen_by(code));
    let names = modules.iter().map(|(name, _)| *name);
    let mut finder = BreakFinder::new(&views.old, &views.new, names.collect());
    let removed_methods =
        removed_methods(search.losing.iter().filter_map(|it| reviews[*it].delta()));

    let mut hits = Vec::new();
    for &(module, file) in &modules {
        search.check_interruption(code.path(file))?;
        let mut breaks = finder.breaks_in(module);
        breaks.extend(finder.calls_on_unknown_values(module, &removed_methods));
        breaks.retain(|found| !project.may_have(&found.name, file));
        hits.extend(search.hits(breaks, (module, file), code, Importer::Project));
    }

    let mut alerts = search.alerts(&hits, code, Importer::Project);
    for entry in project.entry_points() {
        let place = Place {
            path: &entry.path,
            line: entry.line,
            source: &entry.source,
            context: Vec::new(),
            reached_by: None,
        };
        alerts.extend(search.entry_point_alert(
            &entry.value,
            place,
            &mut finder,
            code,
            Importer::Project,
        ));
    }
    code.check()?;
    let unexamined = Unexamined::among([], code, Side::New);
    Ok(Found { alerts, unexamined })
}

/// The dotted names of the methods that the API deltas list as gone, by each method's own name.
fn removed_methods<'a>(deltas: impl Iterator<Item = &'a Delta>) -> HashMap<&'a str, Vec<&'a str>> {
    let mut methods: HashMap<_, Vec<_>> = HashMap::new();
    for change in deltas.flat_map(Delta::api_changes) {
        let is_gone = matches!(
            change.kind(),
            ApiChangeKind::Removed | ApiChangeKind::PossiblyRemoved
        );
        if is_gone
            && change.detail().ends_with("method")
            && let Some((_, name)) = change.name().rsplit_once('.')
        {
            methods.entry(name).or_default().push(change.name());
        }
    }
    methods
}
