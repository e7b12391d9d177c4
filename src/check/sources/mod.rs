//! Compares a wheel with the sdist or source directory it was built from, to find extra, changed and missing files.

mod pyproject;
mod tree;

pub(super) use pyproject::Project;
pub(super) use tree::{SourceTree, TextDigest};

use tree::{Counterpart, MOST_LEVELS};

use crate::check::subject::Subject;
use crate::error::Result;
use crate::examine::ExaminedFile;
use crate::format::layout;
use crate::limits::Limit;
use crate::python::{folders_above, is_test_or_test_data};
use crate::report::{Finding, Findings, Rule};
use crate::source::{ReadBuffers, files};
use foldhash::{HashMap, HashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

const TEMPLATE_SUFFIXES: [&str; 6] = [".html", ".j2", ".jinja", ".jinja2", ".mako", ".mustache"];
/// A module with one of these words in its name is usually written by the build.
const GENERATED_NAMES: [&str; 6] = [
    "version",
    "__about__",
    "__config__",
    "build_info",
    "_pb2",
    "_distributor_init",
];
/// Scripts that run only during a build, so a wheel need not include them.
const BUILD_SCRIPTS: [&str; 3] = ["setup.py", "setup_package.py", "build.py"];
/// A build makes static assets from files with these suffixes, or needs them not at all.
const ASSET_SOURCES: [&str; 11] = [
    ".coffee", ".jsx", ".less", ".map", ".md", ".psd", ".rst", ".sass", ".scss", ".ts", ".tsx",
];
const MOST_CANDIDATES: usize = 16;

/// The modules of each outermost package, with their paths. A module outside any package gets its own entry.
type TopPackages<'a> = BTreeMap<&'a str, Vec<(&'a str, ExaminedFile<'a>)>>;

/// Compares the wheel with each tree. A path is reported once, even if it differs from several trees.
pub(super) fn compare<'t>(
    subject: &Subject<'_>,
    trees: impl Iterator<Item = &'t SourceTree>,
    findings: &mut Findings,
) -> Result<SourceFolders> {
    let mut reported = HashSet::default();
    let mut folders = SourceFolders::default();
    for tree in trees {
        let mut comparison = Comparison {
            subject,
            tree,
            reported: &mut reported,
            findings,
            folders: &mut folders,
        };
        comparison.run()?;
    }
    Ok(folders)
}

/// Where the project has the files of a wheel.
#[derive(Default)]
pub(super) struct SourceFolders {
    /// For each of the wheel's outermost packages, the directory of the project that contains it.
    by_package: HashMap<String, PathBuf>,
    /// The modules whose source has other text, so that a line number in the wheel does not hold there.
    edited: HashSet<String>,
}

impl SourceFolders {
    /// The project's copy of a file in the wheel, unless that has been edited.
    pub fn source_of(&self, path: &str) -> Option<PathBuf> {
        let path =
            layout::in_site_packages(path).filter(|it| layout::unsafe_because(it).is_none())?;
        let mut packages = folders_above(path).take(MOST_LEVELS).chain([path]);
        let source = packages.find_map(|it| self.by_package.get(it))?.join(path);
        (files::entry_exists(&source) && !self.edited.contains(path)).then_some(source)
    }
}

fn top_packages<'a>(subject: &'a Subject<'_>) -> TopPackages<'a> {
    let mut packages = TopPackages::new();
    for (path, file) in &subject.site {
        // An unsafe path is already reported, and must not be looked up on disk.
        if path.ends_with(".py") && layout::unsafe_because(path).is_none() {
            let is_package =
                |folder: &&str| subject.site.contains_key(&*format!("{folder}/__init__.py"));
            let package = folders_above(path)
                .take(MOST_LEVELS)
                .find(is_package)
                .unwrap_or(path);
            packages.entry(package).or_default().push((path, *file));
        }
    }
    packages
}

struct Comparison<'a, 'b> {
    subject: &'b Subject<'a>,
    tree: &'b SourceTree,
    reported: &'b mut HashSet<String>,
    findings: &'b mut Findings,
    folders: &'b mut SourceFolders,
}

impl<'a, 'b> Comparison<'a, 'b> {
    fn run(&mut self) -> Result<()> {
        let packages = top_packages(self.subject);
        let mut candidates = self.candidates(&packages);
        for (package, modules) in &packages {
            self.subject.wheel.contents.check_interruption()?;
            let shared_modules = |prefix: &&str| {
                let paths = modules.iter().map(|(path, _)| format!("{prefix}{path}"));
                (
                    paths
                        .filter(|path| self.tree.files.contains_key(path))
                        .count(),
                    Reverse(prefix.len()),
                )
            };
            // A package that the build renames or generates has no source directory, so it is skipped.
            let prefixes = candidates.remove(package).unwrap_or_default();
            if let Some(prefix) = prefixes.into_iter().max_by_key(shared_modules) {
                self.compare_modules(prefix, modules)?;
                self.report_omitted(prefix, package);
                if let Some(root) = &self.tree.folder {
                    self.folders
                        .by_package
                        .insert(package.to_string(), root.join(prefix));
                }
            }
        }
        Ok(())
    }

    /// For each package, the directories of the source tree that contain it, such as `src/`.
    fn candidates(&self, packages: &TopPackages<'_>) -> HashMap<&'b str, Vec<&'b str>> {
        let mut candidates: HashMap<&str, Vec<&str>> = HashMap::default();
        for path in self.tree.files.keys() {
            if !path.ends_with(".py") || path.starts_with("build/") {
                continue;
            }
            let place = path.strip_suffix("/__init__.py").unwrap_or(path);
            let starts = folders_above(place)
                .take(MOST_LEVELS)
                .map(|folder| folder.len() + 1);
            for (prefix, package) in [0]
                .into_iter()
                .chain(starts)
                .map(|start| place.split_at(start))
            {
                // A subpackage of another package is a different package that happens to have the same name.
                let is_nested = !prefix.is_empty()
                    && self
                        .tree
                        .files
                        .contains_key(&format!("{prefix}__init__.py"));
                if packages.contains_key(package) && !is_nested && !is_test_or_test_data(prefix) {
                    let prefixes = candidates.entry(package).or_default();
                    if prefixes.len() < MOST_CANDIDATES {
                        prefixes.push(prefix);
                    }
                }
            }
        }
        candidates
    }

    fn compare_modules(
        &mut self,
        prefix: &str,
        modules: &[(&str, ExaminedFile<'_>)],
    ) -> Result<()> {
        let engine = self.subject.wheel.contents.engine;
        for (path, file) in modules {
            self.subject.wheel.contents.check_interruption()?;
            let name = layout::file_name(path).to_ascii_lowercase();
            if GENERATED_NAMES.iter().any(|word| name.contains(word)) {
                continue;
            }
            let fault = match self.tree.counterpart(&format!("{prefix}{path}"), engine)? {
                Counterpart::Absent => "is not in",
                Counterpart::Text(digest) if self.differs(*file, &digest)? => {
                    if self.tree.folder.is_some() {
                        self.folders.edited.insert(path.to_string());
                    }
                    "differs from its copy in"
                }
                Counterpart::Text(_) | Counterpart::NotCompared => continue,
            };
            let fault = format!("{fault} {}", self.tree.name);
            self.report(Rule::SourceDiffers, &file.member.name, &fault);
        }
        Ok(())
    }

    fn differs(&self, file: ExaminedFile<'_>, source: &TextDigest) -> Result<bool> {
        if file
            .sha256
            .is_none_or(|sha256| source.equals_file_digest(sha256))
            || file.member.size > self.subject.limits().get(Limit::SourceSize)
        {
            return Ok(false);
        }
        let content = self.subject.wheel.read(file, &mut ReadBuffers::default())?;
        Ok(TextDigest::of(&content) != *source)
    }

    fn report_omitted(&mut self, prefix: &str, package: &str) {
        let start = format!("{prefix}{package}/");
        let paths = self.tree.files.range(start.clone()..).map(|(path, _)| path);
        for path in paths.take_while(|path| path.starts_with(&start)) {
            let path = &path[prefix.len()..];
            if !should_be_installed(path) || self.is_installed(path) {
                continue;
            }
            let folder = folders_above(path)
                .take(MOST_LEVELS)
                .find(|folder| !self.has_folder(folder));
            let fault = format!("is in {}, but not in the wheel", self.tree.name);
            self.report(Rule::SourceOmitted, folder.unwrap_or(path), &fault);
        }
    }

    /// Whether the wheel contains this source file. A compiled or minified form also counts.
    fn is_installed(&self, path: &str) -> bool {
        let has = |path: &str| self.subject.site.contains_key(path);
        match path.rsplit_once('.') {
            _ if has(path) => true,
            Some((stem, "py")) => self.subject.has_module(stem),
            Some((stem, "po")) => has(&format!("{stem}.mo")),
            Some((stem, suffix @ ("css" | "js"))) => has(&format!("{stem}.min.{suffix}")),
            _ => false,
        }
    }

    fn has_folder(&self, folder: &str) -> bool {
        let start = format!("{folder}/");
        let next = self.subject.site.range(start.clone()..).next();
        next.is_some_and(|(path, _)| path.starts_with(&start))
    }

    fn report(&mut self, rule: Rule, path: &str, fault: &str) {
        if self.reported.insert(path.to_owned()) {
            self.findings.push(Finding::about(rule, path, fault));
        }
    }
}

fn should_be_installed(path: &str) -> bool {
    let file = layout::file_name(path);
    if is_test_or_test_data(path) || path.contains("/.") || BUILD_SCRIPTS.contains(&file) {
        return false;
    }
    file == "py.typed"
        || file.ends_with(".py")
        || file.ends_with(".pyi")
        || TEMPLATE_SUFFIXES
            .iter()
            .any(|suffix| file.ends_with(suffix))
        || path.contains("/templates/")
        || (path.contains("/LC_MESSAGES/") && (file.ends_with(".mo") || file.ends_with(".po")))
        || is_static_asset(path)
}

fn is_static_asset(path: &str) -> bool {
    path.split_once("/static/").is_some_and(|(_, inside)| {
        let is_for_the_build = |folder: &str| matches!(folder, "node_modules" | "src");
        !inside.split('/').any(is_for_the_build)
            && !ASSET_SOURCES.iter().any(|it| inside.ends_with(it))
    })
}
