//! Comparing the bytecode that Python would load with what its sources compile to.

mod interpreters;
pub(super) mod pyc;
mod worker;

pub(super) use interpreters::{PythonSource, Pythons};

use crate::audit::owners::Owners;
use crate::audit::report_builder::{ReportBuilder, ReportBuilders};
use crate::digest::Hash;
use crate::engine::Phase;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Version;
use crate::installed::{Content, Reader, Site, SiteListing, python};
use crate::limits::Limit;
use crate::report::{BytecodeStatus, Finding, Interpreter, Rule};
use crate::text::counted;
use foldhash::{HashMap, HashSet};
use pyc::{CacheTag, CachedModule};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use worker::{Comparison, Python, Worker};

/// The verdict on each `.pyc` file that Python would load and that an interpreter has compared.
#[derive(Default)]
pub(crate) struct BytecodeResults<'a>(HashMap<&'a OsStr, Verdict>);

enum Verdict {
    Same,
    Differs(&'static str),
    Unknown(Error),
}

/// The cached modules of one site that one version of Python would look for.
struct Group<'a> {
    site: &'a Site,
    tag: CacheTag,
    modules: Vec<CachedModule<'a>>,
}

impl<'a> BytecodeResults<'a> {
    /// Compares all bytecode, and records in each site's report which interpreters were used.
    pub fn compare_all(
        pythons: &Pythons,
        listings: &'a [SiteListing<'_>],
        owners: &Owners<'a>,
        reports: &mut ReportBuilders,
        reader: &Reader<'_>,
    ) -> Result<Self> {
        let mut comparisons = Self::default();
        for group in groups(listings, owners, reader) {
            comparisons.add(&group, pythons, reports.of(&group.site.path), reader)?;
        }
        Ok(comparisons)
    }

    fn add(
        &mut self,
        group: &Group<'a>,
        pythons: &Pythons,
        report: &mut ReportBuilder,
        reader: &Reader<'_>,
    ) -> Result<()> {
        let Group { site, tag, modules } = group;
        // A file that cannot be read may be loadable, and its comparison reports the error.
        let may_be_loaded =
            |module: &&CachedModule<'_>| !matches!(read_if_loadable(module, reader), Ok(None));
        let mut loadable = modules.iter().filter(may_be_loaded).peekable();
        if loadable.peek().is_none() {
            return Ok(());
        }
        let release = python::release_of(site, tag.minor, reader);
        let Some(python) = pythons.choose(tag, release.as_ref(), reader.engine)? else {
            let count = counted(loadable.count(), "cached module");
            let cause = format!("it has {count}, and {}", pythons.explain_missing(tag));
            report.fail(&Error::new(ErrorKind::Interpreter, &site.shown, cause));
            report.site_basis.bytecode = BytecodeStatus::Incomplete;
            return Ok(());
        };
        let mut used = vec![Arc::clone(&python)];
        let other_release = release.filter(|release| *release != python.release);
        let mut unmatched = self.compare(group, &python, other_release.as_ref(), reader)?;

        // Another release may have written the file, before an in-place upgrade or in a `--target`
        // folder. A match under any trusted interpreter is accepted.
        if !unmatched.is_empty() {
            for other in pythons.other_releases(tag, &python, reader.engine)? {
                if self.compare_again(&mut unmatched, &other, reader)? {
                    used.push(other);
                }
            }
        }
        if other_release.is_some() && !unmatched.is_empty() {
            report.site_basis.bytecode = BytecodeStatus::Incomplete;
        }
        for python in used {
            report.site_basis.interpreters.insert(Interpreter {
                path: python.real_path.to_string_lossy().into_owned(),
                version: python.release.to_string(),
                own: pythons.is_own(&python, &site.prefix),
            });
        }
        Ok(())
    }

    /// Records a verdict for each loadable module, and returns those that did not match.
    /// `other_release` is the environment's release, if it is known not to be the interpreter's.
    fn compare<'g>(
        &mut self,
        group: &'g Group<'a>,
        python: &Python,
        other_release: Option<&Version>,
        reader: &Reader<'_>,
    ) -> Result<Vec<&'g CachedModule<'a>>> {
        let modules = Vec::from_iter(&group.modules);
        let comparisons = compare_batch(&modules, python, reader)?;
        let mut unmatched = Vec::new();
        for (module, comparison) in modules.into_iter().zip(comparisons) {
            let verdict = match (comparison, other_release) {
                (Ok(Comparison::Stale), _) | (Ok(Comparison::OtherMagic), None) => continue,
                (Ok(Comparison::Same), _) => Verdict::Same,
                (Ok(Comparison::Differs(fault)), None) => Verdict::Differs(fault),
                (Ok(Comparison::Differs(_) | Comparison::OtherMagic), Some(release)) => {
                    let cause = format!(
                        "it does not match its source as compiled by Python {}, but the \
                         environment uses {release}, which may compile it differently",
                        python.release
                    );
                    let path = group.site.shown.join(group.site.label(module.path));
                    Verdict::Unknown(Error::new(ErrorKind::Interpreter, &path, cause))
                }
                (Err(error), _) => Verdict::Unknown(error),
            };
            if !matches!(verdict, Verdict::Same) {
                unmatched.push(module);
            }
            self.0.insert(module.path.as_os_str(), verdict);
        }
        Ok(unmatched)
    }

    /// Removes the modules that match under this interpreter, and returns whether there were any.
    fn compare_again(
        &mut self,
        unmatched: &mut Vec<&CachedModule<'a>>,
        python: &Python,
        reader: &Reader<'_>,
    ) -> Result<bool> {
        let comparisons = compare_batch(unmatched, python, reader)?;
        let count_before = unmatched.len();
        for (module, comparison) in std::mem::take(unmatched).into_iter().zip(comparisons) {
            if let Ok(Comparison::Same) = comparison {
                self.0.insert(module.path.as_os_str(), Verdict::Same);
            } else {
                unmatched.push(module);
            }
        }
        Ok(unmatched.len() < count_before)
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path.as_os_str())
    }

    /// Counts and reports a `.pyc` file. If it was not compared, only its flags are checked.
    pub fn report(&self, site: &Site, path: &Path, content: &Content, report: &mut ReportBuilder) {
        match self.0.get(path.as_os_str()) {
            None => {
                let label = site.label(path);
                if pyc::is_unchecked(&content.head) {
                    let fault = "is loaded by Python without a check against its source";
                    report.add(Finding::about(Rule::BytecodeUnchecked, &label, fault));
                }
                report.count_unverified(label);
            }
            Some(Verdict::Unknown(error)) => report.fail(error),
            Some(Verdict::Same) => report.count_compared(content),
            Some(Verdict::Differs(fault)) => {
                report.count_compared(content);
                let fault = format!("would be loaded by Python, but {fault}");
                let label = site.label(path);
                report.add(Finding::about(Rule::BytecodeMismatch, &label, fault));
            }
        }
    }
}

/// Groups the `.pyc` files by site and tag. If a site's path names a version of Python, the
/// bytecode of other versions is left out.
fn groups<'a>(
    listings: &'a [SiteListing<'_>],
    owners: &Owners<'a>,
    reader: &Reader<'_>,
) -> Vec<Group<'a>> {
    let mut groups = BTreeMap::new();
    let mut minors_by_site = HashMap::default();
    let mut add = |site: &'a Site, path: &'a Path| {
        let Some(module) = CachedModule::at(path) else {
            return;
        };
        let minors = minors_by_site
            .entry(site.path.as_os_str())
            .or_insert_with(|| python::minors_of(site, reader));
        let is_looked_for = minors
            .as_ref()
            .is_none_or(|it| it.contains(&module.tag.minor));
        if is_looked_for && !is_as_packaged(path, owners, reader) {
            let key = (site.path.as_os_str(), module.tag.clone());
            let group = groups.entry(key).or_insert_with(|| Group {
                site,
                tag: module.tag.clone(),
                modules: Vec::new(),
            });
            group.modules.push(module);
        }
    };
    let mut seen = HashSet::default();
    for listing in listings {
        for entry in listing.all_entries() {
            seen.insert(entry.path.as_os_str());
            add(listing.site, &entry.path);
        }
    }
    // A RECORD row can also name a file behind a symlinked folder, or elsewhere in the prefix.
    for file in owners.files() {
        if !seen.contains(file.path.as_os_str()) {
            add(file.owners[0].distribution.site, file.path);
        }
    }
    groups.into_values().collect()
}

/// Whether bytecode matches a package manager's hash, which is as trustworthy as its hash of the
/// source. conda ships bytecode that was often compiled with another patch release.
fn is_as_packaged(path: &Path, owners: &Owners<'_>, reader: &Reader<'_>) -> bool {
    let Some(expected) = owners.system.get(path).and_then(|file| file.hash) else {
        return false;
    };
    let content = reader.read_shared(path, Limit::MetadataSize);
    content.is_ok_and(|content| Hash::of_bytes(expected.algorithm(), &content) == expected)
}

/// Compares each module, on all threads. An error in the list concerns only that module.
fn compare_batch(
    modules: &[&CachedModule<'_>],
    python: &Python,
    reader: &Reader<'_>,
) -> Result<Vec<Result<Comparison>>> {
    let engine = reader.engine;
    engine.begin(Phase::CheckingBytecode, modules.len());
    engine.threads.try_map_with(modules, |worker, module| {
        let comparison = engine.step(|| compare_module(module, python, worker, reader));
        if let Err(error) = &comparison {
            reader.fail_if_out_of_descriptors(error);
        }
        reader.check().map(|()| comparison)
    })
}

/// Reads a `.pyc` file, unless it or its source is absent, or Python would ignore it.
fn read_if_loadable(module: &CachedModule<'_>, reader: &Reader<'_>) -> Result<Option<Vec<u8>>> {
    let Some(source) = reader.metadata(&module.source) else {
        return Ok(None);
    };
    if !source.is_file() || !reader.is_file(module.path) {
        return Ok(None);
    }
    let content = reader.read_shared(module.path, Limit::MetadataSize)?;
    Ok(pyc::may_be_loaded(&content, module.tag.minor, &source).then_some(content))
}

/// Compares one module. `worker` is this thread's process, which is started on first use.
fn compare_module(
    module: &CachedModule<'_>,
    python: &Python,
    worker: &mut Option<Worker>,
    reader: &Reader<'_>,
) -> Result<Comparison> {
    let Some(bytecode) = read_if_loadable(module, reader)? else {
        return Ok(Comparison::Stale);
    };
    if !bytecode.starts_with(&python.magic) {
        return Ok(Comparison::OtherMagic);
    }

    let source = reader.read_unparsed(&module.source, Limit::MetadataSize)?;
    let interruption = &reader.engine.interruption;
    let mut process = match worker.take() {
        Some(process) => process,
        None => Worker::start(&python.real_path, interruption)?.0,
    };
    let comparison = process.compare(module, &source, &bytecode, interruption)?;
    if matches!(comparison, Comparison::Same | Comparison::Stale) {
        *worker = Some(process);
    }
    Ok(comparison)
}
