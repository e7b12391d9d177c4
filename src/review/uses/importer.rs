//! Searching one importer, a package or the project, among one version of each package.

use super::alerts::{Place, Release, alert};
use super::packages::{Packages, family};
use super::project::ParsedProject;
use super::wheels::Wheels;
use crate::diff::{Alert, ApiChangeKind, Delta, ReachedBy, Unexamined};
use crate::error::Result;
use crate::format::{EntryPoints, Marker, Requirement};
use crate::python::{self, Code, Installed, OLDEST_MINOR, Tests};
use crate::review::result::PackageChange;
use crate::sides::{Side, Sides};
use crate::verify::Inspection;
use pysource::{Break, BreakFinder, Cause, FileId, Resolver, Running, Sources, top_level_name};
use std::collections::{BTreeSet, HashMap};

/// A package with one of these words in a folder's name has copies of other packages there.
const VENDOR_WORDS: [&str; 4] = ["vendor", "extern", "bundled", "third"];
/// The most commands of one package whose calls are followed.
const MOST_COMMANDS: usize = 32;

pub(super) struct Found {
    pub alerts: Vec<Alert>,
    pub unexamined: Vec<Unexamined>,
}

/// A break in one file, with the package whose change causes it.
struct Hit<'m> {
    module: &'m str,
    file: FileId,
    found: Break,
    culprit: usize,
}

/// Packages go by their positions in the review, and the project by `None`.
pub(super) struct Search<'a> {
    packages: &'a Packages<'a>,
    wheels: &'a Wheels<'a>,
    deltas: &'a [Option<&'a Delta>],
    project: Option<&'a ParsedProject<'a>>,
    /// The packages that are installed together, and those of them that may have lost something.
    positions: Vec<usize>,
    pub losing: Vec<usize>,
    installed: Sides<Installed<'a>>,
}

impl<'a> Search<'a> {
    pub fn new(
        packages: &'a Packages<'a>,
        wheels: &'a Wheels<'a>,
        losing: &BTreeSet<usize>,
        deltas: &'a [Option<&'a Delta>],
        project: Option<&'a ParsedProject<'a>>,
        rank: usize,
    ) -> Self {
        let positions = packages.installed_together(rank);
        Self {
            packages,
            wheels,
            deltas,
            project,
            losing: positions
                .iter()
                .copied()
                .filter(|it| losing.contains(it))
                .collect(),
            installed: Sides {
                old: wheels.installed(&positions, Side::Old),
                new: wheels.installed(&positions, Side::New),
            },
            positions,
        }
    }

    /// The importers that another package's loss can break.
    pub fn importers(&self) -> Vec<Option<usize>> {
        let packages = self
            .positions
            .iter()
            .filter(|it| self.wheels.listing(**it).is_some());
        let mut importers = Vec::from_iter(packages.copied().map(Some));
        importers.extend(self.project.map(|_| None));
        importers.retain(|importer| self.losing.iter().any(|it| Some(*it) != *importer));
        importers
    }

    pub fn run(&self, importer: Option<usize>) -> Result<Found> {
        match (importer, self.project) {
            (Some(position), _) => self.search_package(position),
            (None, Some(project)) => self.search_project(project),
            (None, None) => Ok(Found {
                alerts: Vec::new(),
                unexamined: Vec::new(),
            }),
        }
    }

    fn search_project(&self, project: &ParsedProject<'_>) -> Result<Found> {
        let code = &project.code;
        let views = self.installed.as_ref().map(|it| it.seen_by(code));
        let modules = code.modules();
        let mut finder = BreakFinder::new(
            &views.old,
            &views.new,
            modules.iter().map(|it| it.0).collect(),
        );
        let removed_methods = self.removed_methods();
        let mut hits = Vec::new();
        for &(module, file) in &modules {
            self.packages
                .verifier
                .engine
                .interruption
                .check(code.path(file).as_ref())?;
            let mut breaks = finder.breaks_in(module);
            breaks.extend(finder.calls_on_unknown_values(module, &removed_methods));
            breaks.retain(|found| !project.may_have(&found.name, file));
            hits.extend(self.hits(breaks, module, file, code, None));
        }

        let mut alerts = self.alerts(&hits, code, None, |_| None);
        for entry in project.entry_points() {
            if let Some(found) = finder.break_of_entry_point(&entry.value)
                && let Some(culprit) = self.culprit(&found, code, None)
            {
                let place = Place {
                    path: &entry.path,
                    line: entry.line,
                    source: &entry.source,
                };
                alerts.push(alert(&found, None, &self.release(culprit), &place, None));
            }
        }
        code.check()?;
        let unexamined = Unexamined::among([], code, Side::New);
        Ok(Found { alerts, unexamined })
    }

    /// The methods that the API deltas list as gone, by their own names.
    fn removed_methods(&self) -> HashMap<&'a str, Vec<&'a str>> {
        let mut methods: HashMap<_, Vec<_>> = HashMap::new();
        let deltas = self
            .losing
            .iter()
            .filter_map(|position| self.deltas[*position]);
        for change in deltas.flat_map(Delta::api_changes) {
            if matches!(
                change.kind(),
                ApiChangeKind::Removed | ApiChangeKind::PossiblyRemoved
            ) && change.detail().ends_with("method")
                && let Some((_, name)) = change.name().rsplit_once('.')
            {
                methods.entry(name).or_default().push(change.name());
            }
        }
        methods
    }

    /// The package gets a `Code` of its own, so that the modules which no cache has are dropped when it is done.
    fn search_package(&self, position: usize) -> Result<Found> {
        let verifier = self.packages.verifier;
        let Some(listing) = self.wheels.listing(position) else {
            return Ok(Found {
                alerts: Vec::new(),
                unexamined: Vec::new(),
            });
        };
        let inspection = match verifier.inspect(&listing.open()?) {
            // The package's comparison has said what is wrong with its metadata.
            Err(_) if self.deltas[position].is_some() => None,
            inspection => Some(inspection?),
        };
        let entry_points = inspection.as_ref().map(Inspection::entry_points);
        let code = &Code::of_listed(listing, self.packages.loader).with_scripts();
        let tests = Tests::of(code, entry_points);
        let mut modules = code.modules();
        code.load(&tests.others());
        modules.retain(|(_, file)| !tests.contain(*file));

        let views = self.installed.as_ref().map(|it| it.seen_by(code));
        let mut finder = BreakFinder::new(
            &views.old,
            &views.new,
            modules.iter().map(|it| it.0).collect(),
        );
        let mut hits = Vec::new();
        for &(module, file) in &modules {
            verifier
                .engine
                .interruption
                .check(code.path(file).as_ref())?;
            hits.extend(self.hits(finder.breaks_in(module), module, file, code, Some(position)));
        }

        let requirements = inspection
            .iter()
            .flat_map(|it| it.metadata().requires_dist().flatten());
        let requirements = Vec::from_iter(requirements);
        let mut starts = Vec::new();
        if !hits.is_empty() {
            starts = self.starts(&mut finder, code, position, entry_points);
        }
        let reached_by = |hit: &Hit<'_>| {
            let start = starts
                .iter()
                .find(|(_, running)| running.reaches(hit.module, &hit.found));
            Some(start.map_or(ReachedBy::NothingKnown, |(start, _)| start.clone()))
        };
        hits.retain(|hit| {
            self.concerns_the_package(
                hit,
                position,
                &requirements,
                code,
                reached_by(hit) != Some(ReachedBy::NothingKnown),
            )
        });
        let mut alerts = self.alerts(&hits, code, Some(position), reached_by);

        let path = code
            .paths()
            .find(|path| path.ends_with(".dist-info/entry_points.txt"));
        for entry in entry_points
            .into_iter()
            .flat_map(EntryPoints::valid_entries)
        {
            let target = entry.attribute().map_or(entry.module().to_owned(), |name| {
                format!("{}:{name}", entry.module())
            });
            if let Some(found) = finder.break_of_entry_point(&target)
                && let Some(culprit) = self.culprit(&found, code, Some(position))
            {
                let source = &format!("{} = {}", entry.name(), entry.value());
                let place = Place {
                    path: path.unwrap_or_default(),
                    line: entry.line(),
                    source,
                };
                let reached_by = Some(if entry.is_script() {
                    ReachedBy::Command(entry.name().to_owned())
                } else {
                    ReachedBy::NothingKnown
                });
                alerts.push(alert(
                    &found,
                    Some(&self.release(position)),
                    &self.release(culprit),
                    &place,
                    reached_by,
                ));
            }
        }
        code.check()?;
        let unexamined = Unexamined::among(modules.iter().map(|(_, file)| *file), code, Side::New);
        Ok(Found { alerts, unexamined })
    }

    /// The ways in which a package's code is started, each with what it runs.
    fn starts<'m>(
        &self,
        finder: &mut BreakFinder<'m>,
        code: &Code<'_>,
        position: usize,
        entry_points: Option<&EntryPoints>,
    ) -> Vec<(ReachedBy, Running<'m>)> {
        let name = Some(self.packages.name(position));
        let reach = python::reach(
            code,
            &mut Resolver::new(code, Vec::new()),
            name,
            None,
            OLDEST_MINOR,
        );
        let mut starts = vec![(ReachedBy::Import, finder.importing(reach.modules()))];
        let entries = entry_points
            .into_iter()
            .flat_map(EntryPoints::valid_entries);
        for command in entries.filter(|it| it.is_script()).take(MOST_COMMANDS) {
            let running = finder.calling(command.module(), command.attribute().unwrap_or_default());
            starts.push((ReachedBy::Command(command.name().to_owned()), running));
        }
        let imported = self
            .project
            .iter()
            .flat_map(|it| &it.imported)
            .map(String::as_str);
        starts.push((
            ReachedBy::Project,
            finder.importing(&Vec::from_iter(imported)),
        ));
        starts
    }

    /// Leaves out the breaks that the package's own arrangements explain.
    fn concerns_the_package(
        &self,
        hit: &Hit<'_>,
        position: usize,
        requirements: &[Requirement],
        code: &Code<'_>,
        is_reached: bool,
    ) -> bool {
        let packages = self.packages;
        let on_culprit = Vec::from_iter(
            requirements
                .iter()
                .filter(|it| it.name() == packages.name(hit.culprit)),
        );
        // Of several versions in one lock, the package is installed only with those that it admits.
        if (packages.has_other_versions(position) || packages.has_other_versions(hit.culprit))
            && let Some(version) = packages.version(hit.culprit)
            && !on_culprit.is_empty()
            && !on_culprit
                .iter()
                .any(|it| it.specifiers().contains(version))
        {
            return false;
        }
        if !packages.is_removed(hit.culprit) {
            return true;
        }
        // Linters and the like have the names of packages that they do not need.
        if hit.found.cause == Cause::Path {
            return !on_culprit.is_empty();
        }
        // Code for an optional dependency that nothing starts is not missed when that is dropped.
        let is_for_an_extra = |it: &&Requirement| it.marker().is_some_and(Marker::needs_extra);
        let is_optional = hit.found.is_expected
            || (!on_culprit.is_empty() && on_culprit.iter().all(is_for_an_extra));
        (is_reached || !is_optional) && !has_a_copy(code, top_level_name(&hit.found.name))
    }

    fn hits<'m>(
        &self,
        breaks: Vec<Break>,
        module: &'m str,
        file: FileId,
        code: &Code<'_>,
        importer: Option<usize>,
    ) -> Vec<Hit<'m>> {
        let adds_modules = code
            .module(module)
            .is_some_and(|it| it.definitions.adds_modules);
        let is_made_up_for = |found: &Break| {
            let is_shimmed = self
                .project
                .is_some_and(|it| it.assigned.contains(&found.name));
            is_shimmed || (found.cause == Cause::Module && adds_modules && found.name.contains('.'))
        };
        let breaks = breaks.into_iter().filter(|found| !is_made_up_for(found));
        let hits = breaks.filter_map(|mut found| {
            let culprit = self.culprit(&found, code, importer)?;
            // The import of a dropped package stands for all that is done with it.
            if self.packages.is_removed(culprit)
                && !matches!(found.cause, Cause::Module | Cause::Path)
            {
                return None;
            }
            found.moved_to = self
                .place_in_a_split_off(&found, culprit)
                .or(found.moved_to);
            Some(Hit {
                module,
                file,
                found,
                culprit,
            })
        });
        hits.collect()
    }

    /// Where an added package with the culprit's name in its own has a lost name, as pydantic-settings
    /// has `BaseSettings`.
    fn place_in_a_split_off(&self, found: &Break, culprit: usize) -> Option<String> {
        let (_, name) = found
            .name
            .rsplit_once('.')
            .filter(|_| found.cause == Cause::ImportedName)?;
        let prefix = format!("{}-", self.packages.name(culprit).normalized());
        let mut added = self
            .positions
            .iter()
            .map(|it| (*it, self.packages.get(*it)));
        added.find_map(|(position, package)| {
            let module = package.name.normalized();
            let is_split_off =
                package.change == PackageChange::Added && module.starts_with(&prefix);
            let code = self
                .wheels
                .code(position, Side::New)
                .filter(|_| is_split_off)?;
            let module = module.replace('-', "_");
            let has_it = code.module(&module)?.definitions.names.contains_key(name);
            has_it.then(|| format!("{module}.{name}"))
        })
    }

    /// The changed package, other than the importer, that has the first of a break's suspects.
    fn culprit(&self, found: &Break, own: &Code<'_>, importer: Option<usize>) -> Option<usize> {
        let culprit = found.suspects.iter().find_map(|suspect| {
            let known = |side| {
                self.installed
                    .get(side)
                    .index()
                    .existing_prefixes(suspect)
                    .last()
            };
            let module = known(Side::Old).or(known(Side::New))?;
            let has_it = |position: &&usize| {
                let mut wheels = [Side::Old, Side::New]
                    .into_iter()
                    .filter_map(|it| self.wheels.code(**position, it));
                Some(**position) != importer && wheels.any(|code| code.index().contains(module))
            };
            self.losing
                .iter()
                .find(has_it)
                .filter(|_| own.index().file(module).is_none())
        });
        culprit
            .copied()
            .filter(|culprit| !self.may_be_replaced(*culprit))
    }

    /// Whether a removed package has given way to a related one without a wheel, as psycopg2-binary
    /// does to psycopg2.
    fn may_be_replaced(&self, position: usize) -> bool {
        let packages = self.packages;
        let is_unseen_relative = |other: &usize| {
            packages.get(*other).change != PackageChange::Removed
                && self.wheels.listing(*other).is_none()
                && family(packages.name(*other)) == family(packages.name(position))
        };
        packages.is_removed(position) && self.positions.iter().any(is_unseen_relative)
    }

    fn alerts(
        &self,
        hits: &[Hit<'_>],
        code: &Code<'_>,
        importer: Option<usize>,
        reached_by: impl Fn(&Hit<'_>) -> Option<ReachedBy>,
    ) -> Vec<Alert> {
        let importer = importer.map(|position| self.release(position));
        let mut alerts = Vec::new();
        for in_one_file in hits.chunk_by(|a, b| a.file == b.file) {
            let file = in_one_file[0].file;
            let text = code.text(file);
            let lines = Vec::from_iter(text.lines());
            for hit in in_one_file {
                let place = Place {
                    path: code.path(file),
                    line: code.line_in_file(file, hit.found.line),
                    source: lines.get(hit.found.line - 1).unwrap_or(&""),
                };
                alerts.push(alert(
                    &hit.found,
                    importer.as_ref(),
                    &self.release(hit.culprit),
                    &place,
                    reached_by(hit),
                ));
            }
        }
        alerts
    }

    fn release(&self, position: usize) -> Release<'a> {
        Release {
            name: self.packages.name(position),
            version: self.packages.version(position),
            change: self.packages.get(position).change,
        }
    }
}

/// Whether a package has its own copy of a top-level module, which it may put on `sys.path`.
fn has_a_copy(code: &Code<'_>, top: &str) -> bool {
    code.modules().iter().any(|(module, _)| {
        let parts = Vec::from_iter(module.split('.'));
        let is_for_copies = |folder: &str| VENDOR_WORDS.iter().any(|word| folder.contains(word));
        parts
            .windows(2)
            .any(|pair| pair[1] == top && is_for_copies(pair[0]))
    })
}
