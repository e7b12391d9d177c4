//! The alert for one broken use: what the line does, and what changed.

use crate::diff::{Alert, AlertKind, BrokenUse, Location, ReachedBy};
use crate::format::{PackageName, Version};
use crate::review::result::PackageChange;
use crate::sides::{Side, Sides};
use crate::text::{counted, shorten};
use crate::wording::Wording;
use pysource::{Break, Cause, Mismatch, Refusal};
use std::collections::HashSet;

/// The most characters of a line of source, and of a signature.
const LONGEST_LINE: usize = 200;
/// Of a signature with more parameters, only those are shown that changed or that the call gets wrong.
const MOST_PARAMETERS: usize = 6;

pub(super) struct Release<'a> {
    pub name: &'a PackageName,
    pub version: Option<&'a Version>,
    pub change: PackageChange,
}

pub(super) struct Place<'a> {
    pub path: &'a str,
    pub line: usize,
    pub source: &'a str,
    /// The line and those around it, each with its number. An entry point has none.
    pub context: Vec<(usize, &'a str)>,
    /// What runs the line, if it is in a package.
    pub reached_by: Option<ReachedBy>,
}

impl Release<'_> {
    fn wording(&self) -> Wording {
        let version = self.version.map_or("", |it| it.as_str().trim());
        Wording::of_name(format!("{} {version}", self.name.normalized()).trim_end())
    }
}

/// The project is the importer `None`.
pub(super) fn alert(
    found: &Break,
    importer: Option<&Release<'_>>,
    culprit: &Release<'_>,
    place: Place<'_>,
) -> Alert {
    let kind = match found.cause {
        _ if !found.is_sure => AlertKind::UseUncertain,
        Cause::Module | Cause::ImportedName | Cause::Path => AlertKind::ImportBroken,
        _ => AlertKind::UseBroken,
    };
    let at = format!("{}:{}", place.path, place.line);
    let subject = importer.map_or_else(|| Wording::of_name(&at), Release::wording);
    let mut wording = subject.words(verb(&found.cause)).whole_value(&found.name);
    if importer.is_some() {
        wording = wording.words(" (").name(&at).words(")");
    }
    wording = wording.then(&what_changed(found, culprit));
    if let Some(moved_to) = &found.moved_to {
        wording = wording.words("; it is now ").whole_value(moved_to);
    }

    let signatures = match &found.cause {
        Cause::Call(refusal) | Cause::Override(refusal) => Some(signatures(&found.name, refusal)),
        _ => None,
    };
    let broken_use = BrokenUse {
        package: culprit.name.clone(),
        version: culprit
            .version
            .filter(|_| culprit.change != PackageChange::Removed)
            .cloned(),
        source: shorten(place.source.trim(), LONGEST_LINE).into_owned(),
        context: Vec::from_iter(
            place
                .context
                .iter()
                .map(|(number, line)| (*number, shorten(line, LONGEST_LINE).into_owned())),
        ),
        old_signature: signatures.as_ref().map(|it| it.old.clone()),
        new_signature: signatures.map(|it| it.new),
        moved_to: found.moved_to.clone(),
        other_lines: Vec::new(),
        reached_by: place.reached_by,
    };
    let location = Location::new(Side::New, place.path).at_line(place.line);
    Alert::new(kind, location, wording)
        .named(&found.name)
        .with_use(broken_use)
}

fn verb(cause: &Cause) -> &'static str {
    match cause {
        Cause::Module | Cause::ImportedName => " imports ",
        Cause::Attribute => " uses ",
        Cause::Path => " refers to ",
        Cause::Call(_) => " calls ",
        Cause::MethodOfUnknownValue => " may call ",
        Cause::Override(_) => " overrides ",
        Cause::Abstract => " has a class without ",
    }
}

fn what_changed(found: &Break, culprit: &Release<'_>) -> Wording {
    let which =
        |start: Wording, end: &str| start.words(", which ").then(&culprit.wording()).words(end);
    let list = |start: &str, names: &[String]| {
        Wording::new(start).values(names.iter().map(String::as_str))
    };
    let by_position = |given: usize| format!("{} by position", counted(given, "argument"));
    let nothing = Wording::default();
    match &found.cause {
        Cause::Call(refusal) => match &refusal.mismatch {
            Mismatch::UnknownKeywords(names) => which(list(" with ", names), " no longer takes"),
            Mismatch::Missing(names) => which(list(" without ", names), " now requires"),
            Mismatch::TooManyPositional { given, most } => {
                let start = Wording::new(&format!(" with {}, and ", by_position(*given)));
                start
                    .then(&culprit.wording())
                    .words(&format!(" takes at most {most}"))
            }
            Mismatch::GivenTwice(name) => which(
                Wording::new(" with the keyword ").value(name),
                " also fills from a positional argument",
            ),
        },
        Cause::Override(refusal) => match &refusal.mismatch {
            Mismatch::UnknownKeywords(names) => {
                which(list(" without the parameter ", names), " now passes")
            }
            Mismatch::Missing(names) => {
                which(list(" with the parameter ", names), " no longer passes")
            }
            Mismatch::TooManyPositional { given, .. } => which(
                Wording::new(&format!(" and does not take {}", by_position(*given))),
                " now passes",
            ),
            Mismatch::GivenTwice(name) => which(
                Wording::new(" with ")
                    .value(name)
                    .words(" at another position"),
                " has moved",
            ),
        },
        Cause::Abstract => which(nothing, " makes abstract"),
        _ if culprit.change == PackageChange::Removed => Wording::new(", and ")
            .name(culprit.name.normalized())
            .words(" is no longer installed"),
        Cause::MethodOfUnknownValue => {
            which(nothing, " removes; the class of the value is not known")
        }
        Cause::Path if !found.is_sure => which(Wording::new(" in a string"), " removes"),
        _ if !found.is_sure => which(
            nothing,
            " no longer defines, though it may provide the name at run time",
        ),
        _ if culprit.change == PackageChange::Upgraded => which(nothing, " removes"),
        _ => which(nothing, " does not have"),
    }
}

/// Both signatures, such as `Client(…, app=…, …)`.
fn signatures(name: &str, refusal: &Refusal) -> Sides<String> {
    let name = name.rsplit('.').next().unwrap_or(name);
    let lists = Sides {
        old: &refusal.old_parameters,
        new: &refusal.new_parameters,
    };
    let sets = lists.map(HashSet::<&String>::from_iter);
    let is_long = lists.old.len().max(lists.new.len()) > MOST_PARAMETERS;
    let is_in_both = |part: &String| sets.old.contains(part) && sets.new.contains(part);
    // Where a call has too many arguments, the place of the `*` is what changed.
    let is_by_position = matches!(
        refusal.mismatch,
        Mismatch::TooManyPositional { .. } | Mismatch::GivenTwice(_)
    );
    lists.map(|parts| {
        let is_shown = |(position, part): (usize, &String)| {
            !is_long || !is_in_both(part) || (is_by_position && position < MOST_PARAMETERS)
        };
        let shown = parts
            .iter()
            .enumerate()
            .map(|it| if is_shown(it) { it.1.as_str() } else { "…" });
        let mut shown = Vec::from_iter(shown);
        shown.dedup_by(|a, b| *a == "…" && *b == "…");
        shorten(&format!("{name}({})", shown.join(", ")), LONGEST_LINE).into_owned()
    })
}
