//! The alert for a package that installs a module over another package's, or hides it.

use super::packages::Packages;
use super::wheels::{PackageCode, Wheels};
use crate::diff::{Alert, AlertKind, Location};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::fetch::Fetched;
use crate::format::PackageName;
use crate::format::layout::{self, file_name, has_native_suffix};
use crate::python::{Listing, folders_above};
use crate::review::result::PackageReview;
use crate::sides::Side;
use crate::source::Member;
use crate::text::counted;
use crate::wording::Wording;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Well-known modules whose projects have quite another name.
const PROJECTS_OF_MODULES: [(&str, &str); 12] = [
    ("bs4", "beautifulsoup4"),
    ("bson", "pymongo"),
    ("cv2", "opencv"),
    ("fitz", "pymupdf"),
    ("gi", "pygobject"),
    ("gridfs", "pymongo"),
    ("mpltoolkits", "matplotlib"),
    ("mysqldb", "mysqlclient"),
    ("pkgresources", "setuptools"),
    ("pylab", "matplotlib"),
    ("skimage", "scikitimage"),
    ("sklearn", "scikitlearn"),
];
/// A shorter name is a part of too many others.
const SHORTEST_PART: usize = 3;

/// The file that Python takes for one module of a wheel.
#[derive(Clone)]
struct ModuleFile<'a> {
    member: &'a Member,
    /// The path in site-packages.
    path: String,
    /// Python takes a package before a module, and an extension before source before bytecode.
    precedence: (bool, bool, bool),
}

/// The modules of one wheel. A name has slashes and is in lower case, since Windows and macOS ignore case.
struct Modules<'a> {
    listing: &'a Listing,
    files: BTreeMap<String, ModuleFile<'a>>,
}

impl<'a> Modules<'a> {
    fn of(listing: &'a Listing) -> Self {
        let mut files: BTreeMap<String, ModuleFile<'a>> = BTreeMap::new();
        for (name, file) in listing.members().iter().filter_map(module_file) {
            if files
                .get(&name)
                .is_none_or(|known| known.precedence <= file.precedence)
            {
                files.insert(name, file);
            }
        }
        Self { listing, files }
    }

    /// A module in the folder of this name.
    fn first_inside(&self, folder: &str) -> Option<&ModuleFile<'a>> {
        let start = format!("{folder}/");
        let (name, file) = self.files.range(start.clone()..).next()?;
        name.starts_with(&start).then_some(file)
    }

    /// The path of the other wheel's module that this one's module of a name replaces or hides.
    fn displaces<'o>(
        &self,
        name: &str,
        other: &'o Modules<'_>,
        engine: &Engine,
    ) -> Result<Option<&'o str>> {
        let Some(own) = self.files.get(name) else {
            return Ok(None);
        };
        let Some(theirs) = other.files.get(name) else {
            // A single module wins over a folder without `__init__`.
            let (is_package, ..) = own.precedence;
            return Ok(other
                .first_inside(name)
                .filter(|_| !is_package)
                .map(|it| &*it.path));
        };
        let is_displaced = if own.path.eq_ignore_ascii_case(&theirs.path) {
            !self.has_the_bytes_of(name, other, engine)?
        } else {
            own.precedence > theirs.precedence
        };
        Ok(is_displaced.then_some(&theirs.path))
    }

    fn has_the_bytes_of(&self, name: &str, other: &Modules<'_>, engine: &Engine) -> Result<bool> {
        let Some((own, theirs)) = self.files.get(name).zip(other.files.get(name)) else {
            return Ok(false);
        };
        if own.member.size != theirs.member.size {
            return Ok(false);
        }
        let digest = self.listing.sha256(own.member, engine)?;
        Ok(digest.is_some() && digest == other.listing.sha256(theirs.member, engine)?)
    }
}

fn module_file(member: &Member) -> Option<(String, ModuleFile<'_>)> {
    let tidy = layout::tidy(&member.name);
    let path = layout::in_site_packages(&tidy)?;
    let file = file_name(path);
    let stem = &path[..path.len() - file.len() + layout::module_name(file)?.len()];
    if stem.contains('.') || stem.contains("__pycache__/") || stem.is_empty() {
        return None;
    }
    let package = stem.strip_suffix("/__init__");
    let file = ModuleFile {
        member,
        path: path.to_owned(),
        precedence: (
            package.is_some(),
            has_native_suffix(path),
            path.ends_with(".py"),
        ),
    };
    Some((package.unwrap_or(stem).to_lowercase(), file))
}

/// One new wheel of a changed package.
struct Newcomer<'a> {
    position: usize,
    old: Option<&'a Listing>,
    shown: Option<&'a Listing>,
    /// Another wheel than the shown one, with its file name. Only the modules that the shown one lacks count.
    other: Option<(String, Listing)>,
}

impl Newcomer<'_> {
    fn modules(&self) -> Option<Modules<'_>> {
        let Some((_, listing)) = &self.other else {
            return self.shown.map(Modules::of);
        };
        let mut modules = Modules::of(listing);
        let shown = self.shown.map(Modules::of);
        modules
            .files
            .retain(|name, _| shown.as_ref().is_none_or(|it| !it.files.contains_key(name)));
        Some(modules)
    }
}

/// The new wheels of all changed packages, which may install over others.
pub(super) struct Newcomers<'a> {
    all: Vec<Newcomer<'a>>,
    errors: Vec<(usize, Error)>,
}

impl<'a> Newcomers<'a> {
    pub fn of(changed: &[PackageCode<'a>], other_wheels: &[Vec<Fetched>], engine: &Engine) -> Self {
        let mut newcomers = Self {
            all: Vec::new(),
            errors: Vec::new(),
        };
        for (position, wheels) in other_wheels.iter().enumerate() {
            let package = changed.iter().find(|it| it.position == position);
            let (old, shown) =
                package.map_or((None, None), |it| (it.listings.old, it.listings.new));
            let newcomer = |other| Newcomer {
                position,
                old,
                shown,
                other,
            };
            newcomers.all.extend(shown.map(|_| newcomer(None)));
            let mut seen = HashSet::new();
            for wheel in wheels {
                let target = wheel.target();
                match target
                    .open()
                    .and_then(|it| Listing::of(&target, &it, engine))
                {
                    Ok(listing) => {
                        let other = newcomer(Some((wheel.file_name().to_string(), listing)));
                        let names = Vec::from_iter(
                            other
                                .modules()
                                .into_iter()
                                .flat_map(|it| it.files.into_keys()),
                        );
                        if !names.is_empty() && seen.insert(names) {
                            newcomers.all.push(other);
                        }
                    }
                    Err(error) => newcomers.errors.push((position, error)),
                }
            }
        }
        newcomers
    }

    /// The unchanged packages that may have a name which a wheel has gained. In a folder, where nothing
    /// has to be downloaded, that is all of them.
    pub fn possible_victims(&self, packages: &Packages<'_>) -> Vec<usize> {
        if packages.sides.new.lock().is_none() && !self.all.is_empty() {
            return packages.unchanged().collect();
        }
        let mut gained = BTreeSet::new();
        for newcomer in &self.all {
            let old = newcomer.old.map(Modules::of);
            let is_new = |name: &str| {
                old.as_ref().is_none_or(|it| {
                    !it.files.contains_key(name) && it.first_inside(name).is_none()
                })
            };
            let Some(modules) = newcomer.modules() else {
                continue;
            };
            let shown = newcomer
                .shown
                .filter(|_| newcomer.other.is_some())
                .map(Modules::of);
            let is_module = |name: &str| {
                [Some(&modules), shown.as_ref()]
                    .iter()
                    .flatten()
                    .any(|it| it.files.contains_key(name))
            };
            for name in modules.files.keys() {
                // The names inside a namespace such as `google` are as good as top-level ones.
                for part in folders_above(name).chain([name.as_str()]) {
                    gained.extend(is_new(part).then(|| squashed(file_name(part))));
                    if is_module(part) {
                        break;
                    }
                }
            }
        }
        let may_have_one = |position: &usize| {
            let project = squashed(packages.name(*position).normalized());
            gained.iter().any(|module| may_be_of(module, &project))
        };
        packages.unchanged().filter(may_have_one).collect()
    }

    /// Raises one alert for each pair of packages. Returns the errors, each with the position of its package.
    pub fn add_alerts(
        mut self,
        wheels: &Wheels<'_>,
        reviews: &mut [PackageReview],
    ) -> Vec<(usize, Error)> {
        let packages = wheels.packages;
        let engine = &packages.verifier.engine;
        let others = wheels
            .listings()
            .map(|(position, old, new)| (position, old, Modules::of(new)));
        let others = Vec::from_iter(others);
        let mut raised = HashSet::new();
        for newcomer in &self.all {
            let Some(own) = newcomer.modules() else {
                continue;
            };
            let tops = BTreeSet::from_iter(own.files.keys().map(|name| layout::split_top(name).0));
            for (position, old, theirs) in &others {
                let victim = packages.name(*position);
                let pair = (newcomer.position, victim);
                let shares_a_name = tops
                    .iter()
                    .any(|it| theirs.files.contains_key(*it) || theirs.first_inside(it).is_some());
                if !shares_a_name
                    || victim == packages.name(newcomer.position)
                    || raised.contains(&pair)
                {
                    continue;
                }
                match newly_displaced(newcomer, &own, *old, theirs, engine) {
                    Ok(displaced) if displaced.is_empty() => {}
                    Ok(displaced) => {
                        raised.insert(pair);
                        reviews[newcomer.position]
                            .alerts
                            .push(alert(newcomer, &displaced, victim));
                    }
                    Err(error) => self.errors.push((newcomer.position, error)),
                }
            }
        }
        self.errors
    }
}

/// The newcomer's files that displace a module of another package, each with that module's path. A
/// clash that was there before does not count, nor one that only the other package's change causes.
fn newly_displaced<'m>(
    newcomer: &Newcomer<'_>,
    own: &'m Modules<'m>,
    their_old: Option<&Listing>,
    theirs: &'m Modules<'_>,
    engine: &Engine,
) -> Result<Vec<(&'m ModuleFile<'m>, &'m str)>> {
    let (own_old, their_old) = (newcomer.old.map(Modules::of), their_old.map(Modules::of));
    let mut displaced = Vec::new();
    for (name, file) in &own.files {
        let Some(their_path) = own.displaces(name, theirs, engine)? else {
            continue;
        };
        let is_as_before = match (&own_old, &their_old) {
            (Some(old), _) if own.has_the_bytes_of(name, old, engine)? => true,
            (Some(old), Some(their_old)) => old.displaces(name, their_old, engine)?.is_some(),
            _ => false,
        };
        if !is_as_before {
            displaced.push((file, their_path));
        }
    }
    Ok(displaced)
}

fn alert(
    newcomer: &Newcomer<'_>,
    displaced: &[(&ModuleFile<'_>, &str)],
    victim: &PackageName,
) -> Alert {
    let (own, their_path) = displaced[0];
    let mut words = if own.path == their_path {
        Wording::new("overwrites a different file that ")
            .name(victim.normalized())
            .words(" installs at the same path")
    } else {
        let verb = if own.path.eq_ignore_ascii_case(their_path) {
            "overwrites, on Windows and macOS, "
        } else {
            "shadows "
        };
        Wording::new(verb)
            .name(their_path)
            .words(" of ")
            .name(victim.normalized())
    };
    if displaced.len() > 1 {
        words = words.words(&format!(
            " (and {})",
            counted(displaced.len() - 1, "more module")
        ));
    }
    let location = Location::new(Side::New, &own.member.name);
    let mut alert =
        Alert::about(AlertKind::FileOverwritten, location, &words).named(victim.normalized());
    alert.wheel = newcomer.other.as_ref().map(|(name, _)| name.clone());
    alert
}

/// A name in lower case, with only its letters and digits.
fn squashed(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|it| it.to_ascii_lowercase())
        .collect()
}

/// Whether a project's name suggests that it has a module, as pyyaml's does of `yaml`. Both are squashed.
fn may_be_of(module: &str, project: &str) -> bool {
    let is_known = |(known, start): &(&str, &str)| *known == module && project.starts_with(start);
    project == module
        || (module.len() >= SHORTEST_PART && project.contains(module))
        || PROJECTS_OF_MODULES.iter().any(is_known)
}
