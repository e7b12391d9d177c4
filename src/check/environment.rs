//! What a wheel's requirements, and theirs, provide, by the metadata of an environment that has them.

use crate::engine::Engine;
use crate::error::Result;
use crate::format::layout::{self, DIST_INFO, NameAndVersion, split_top};
use crate::format::{Metadata, PackageName, Record, Requirement};
use crate::installed::Environment;
use crate::limits::{Limit, Limits};
use crate::source::files;
use foldhash::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The distributions of an environment.
pub(super) struct Installed(HashMap<PackageName, Distribution>);

/// A dist-info folder. It is read when a wheel first needs it, and once for all wheels.
struct Distribution {
    folder: PathBuf,
    contents: OnceLock<Contents>,
}

struct Contents {
    requirements: Vec<Requirement>,
    /// The top-level modules, if RECORD tells them.
    modules: Option<HashSet<String>>,
}

/// The top-level modules that some requirements bring along.
#[derive(Default)]
pub(super) struct Provided {
    pub modules: HashSet<String>,
    /// The requirements whose modules are not known, since they are not installed or are editable.
    pub unknown: Vec<Requirement>,
}

impl Installed {
    pub fn list(folder: &Path, engine: &Engine) -> Result<Self> {
        let mut folders = HashMap::default();
        for environment in Environment::all_at(folder, engine) {
            for site in environment?.sites.all() {
                for child in files::children(&site.path)? {
                    let name = files::name_of(&child).into_owned();
                    if name.ends_with(DIST_INFO) {
                        folders
                            .entry(NameAndVersion::parse(&name).name)
                            .or_insert(Distribution {
                                folder: child,
                                contents: OnceLock::new(),
                            });
                    }
                }
            }
        }
        Ok(Self(folders))
    }

    /// Only markers on extras are evaluated, since the wheel may be installed on any machine.
    pub fn provided_by(&self, mut pending: Vec<Requirement>, limits: &Limits) -> Result<Provided> {
        let mut provided = Provided::default();
        let mut seen = HashSet::default();
        while let Some(requirement) = pending.pop() {
            let name = requirement.name();
            let mut extras =
                Vec::from_iter(requirement.extras().iter().cloned().map(Some).chain([None]));
            extras.retain(|extra| seen.insert((name.clone(), extra.clone())));
            let Some(distribution) = self.0.get(name) else {
                provided.unknown.push(requirement);
                continue;
            };
            if extras.is_empty() {
                continue;
            }
            let contents = distribution.contents(limits)?;
            let is_needed = |it: &&Requirement| {
                extras
                    .iter()
                    .any(|extra| is_needed_with(it, extra.as_ref()))
            };
            pending.extend(contents.requirements.iter().filter(is_needed).cloned());
            match &contents.modules {
                Some(modules) => provided.modules.extend(modules.iter().cloned()),
                None => provided.unknown.push(requirement),
            }
        }
        Ok(provided)
    }
}

impl Distribution {
    fn contents(&self, limits: &Limits) -> Result<&Contents> {
        if let Some(contents) = self.contents.get() {
            return Ok(contents);
        }
        let read = |file| {
            files::if_present(files::read(
                &self.folder.join(file),
                Limit::MetadataSize,
                limits,
            ))
        };
        let metadata = Metadata::parse_owned(read("METADATA")?.unwrap_or_default(), limits);
        let record = read("RECORD")?.unwrap_or_default();
        Ok(self.contents.get_or_init(|| Contents {
            requirements: metadata.requires_dist().flatten().collect(),
            modules: modules_in(&Record::parse_with(&record, limits)),
        }))
    }
}

/// Whether installing a package with this extra, or with none, may install one of its requirements.
pub(super) fn is_needed_with(requirement: &Requirement, extra: Option<&PackageName>) -> bool {
    let Some(marker) = requirement.marker().filter(|it| it.needs_extra()) else {
        return true;
    };
    let mut named = marker
        .extras()
        .into_iter()
        .flat_map(str::parse::<PackageName>);
    named.any(|it| Some(&it) == extra)
}

/// Gives `None` if RECORD does not tell, as for an editable install, which has only a `.pth` file.
fn modules_in(record: &Record) -> Option<HashSet<String>> {
    let paths = || record.entries().iter().map(|entry| entry.path());
    let has_path_file = paths().any(|path| path.ends_with(".pth") && !path.contains('/'));
    let mut modules = HashSet::default();
    for path in paths().filter(|path| !path.starts_with("..") && !path.contains("__editable__")) {
        let (top, inside) = split_top(path);
        if top.ends_with(DIST_INFO) || top == "__pycache__" {
            continue;
        }
        // A `.pth` file can put any of the package's folders on the path, as those of pywin32 do.
        let segments = path
            .split('/')
            .take(if has_path_file { usize::MAX } else { 1 });
        let is_module = !inside.is_empty() || layout::module_name(top).is_some();
        for segment in segments.filter(|_| is_module) {
            modules.insert(layout::module_name(segment).unwrap_or(segment).to_owned());
        }
    }
    if modules.contains("_distutils_hack") {
        modules.insert("distutils".to_owned());
    }
    let is_editable = has_path_file && modules.iter().all(|it| it.starts_with('_'));
    (paths().next().is_some() && !is_editable).then_some(modules)
}
