//! Choosing an interpreter for all the bytecode that Python would load, and reporting on each file.

use super::batch::{self, Comparison};
use super::cache::{CacheTag, CachedModule};
use super::header;
use super::python::{Python, Pythons};
use crate::audit::owners::Owners;
use crate::audit::tallies::Tallies;
use crate::audit::tally::Tally;
use crate::digest::Hash;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Version;
use crate::installed::{Content, Reader, Site, SiteListing, python_version};
use crate::limits::Limit;
use crate::report::{BytecodeStatus, Finding, Interpreter, Rule};
use crate::text::counted;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

/// By the path of each file that Python would load, if an interpreter was given it.
#[derive(Default)]
pub(crate) struct Comparisons<'a>(HashMap<&'a OsStr, Verdict>);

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

impl<'a> Comparisons<'a> {
    /// Each site's tally is told which interpreters were used, or that there was none.
    pub fn make(
        pythons: &Pythons,
        listings: &'a [SiteListing<'_>],
        owners: &Owners<'a>,
        tallies: &mut Tallies,
        reader: &Reader<'_>,
    ) -> Result<Self> {
        let mut comparisons = Self::default();
        for group in groups(listings, owners, reader) {
            comparisons.add(&group, pythons, tallies.of_site(group.site), reader)?;
        }
        Ok(comparisons)
    }

    fn add(
        &mut self,
        group: &Group<'a>,
        pythons: &Pythons,
        tally: &mut Tally,
        reader: &Reader<'_>,
    ) -> Result<()> {
        let Group { site, tag, modules } = group;
        // A file that cannot be read may be loadable, and its comparison reports the error.
        let may_be_loaded = |module: &&CachedModule<'_>| {
            !matches!(batch::read_if_loadable(module, reader), Ok(None))
        };
        let mut loadable = modules.iter().filter(may_be_loaded).peekable();
        if loadable.peek().is_none() {
            return Ok(());
        }
        let release = python_version::release_of(site, tag.minor, reader);
        let Some(python) = pythons.choose(tag, release.as_ref(), reader.engine)? else {
            let count = counted(loadable.count(), "cached module");
            let cause = format!("it has {count}, and {}", pythons.describe_lack(tag));
            tally.fail(&Error::new(ErrorKind::Interpreter, &site.shown, cause));
            tally.site_basis.bytecode = BytecodeStatus::Incomplete;
            return Ok(());
        };
        let mut used = vec![Arc::clone(&python)];
        let other_release = release.filter(|release| *release != python.identity.release);
        let mut doubtful = self.compare(group, &python, other_release.as_ref(), reader)?;

        // Another release may have written the file: before Python was upgraded in place, or into a
        // `--target` folder. What any trusted interpreter compiles the source to is sound.
        if !doubtful.is_empty() {
            for other in pythons.other_releases(tag, &python, reader.engine)? {
                if self.compare_again(&mut doubtful, &other, reader)? {
                    used.push(other);
                }
            }
        }
        if other_release.is_some() && !doubtful.is_empty() {
            tally.site_basis.bytecode = BytecodeStatus::Incomplete;
        }
        for python in used {
            tally.site_basis.add_interpreter(Interpreter {
                path: python.real_path.to_string_lossy().into_owned(),
                version: python.identity.release.to_string(),
                own: pythons.is_own(&python, &site.prefix),
            });
        }
        Ok(())
    }

    /// Records a verdict for each loadable module, and gives those that were not found sound.
    /// `other_release` is the environment's, if it is known not to be the interpreter's.
    fn compare<'g>(
        &mut self,
        group: &'g Group<'a>,
        python: &Python,
        other_release: Option<&Version>,
        reader: &Reader<'_>,
    ) -> Result<Vec<&'g CachedModule<'a>>> {
        let modules = Vec::from_iter(&group.modules);
        let comparisons = batch::compare_all(&modules, python, reader)?;
        let mut doubtful = Vec::new();
        for (module, comparison) in modules.into_iter().zip(comparisons) {
            let verdict = match (comparison, other_release) {
                (Ok(Comparison::Stale), _) | (Ok(Comparison::OtherMagic), None) => continue,
                (Ok(Comparison::Same), _) => Verdict::Same,
                (Ok(Comparison::Differs(fault)), None) => Verdict::Differs(fault),
                (Ok(Comparison::Differs(_) | Comparison::OtherMagic), Some(release)) => {
                    let cause = format!(
                        "it is not what Python {} compiles its source to, but the environment uses \
                         {release}, which may compile it differently",
                        python.identity.release
                    );
                    let path = group.site.shown.join(group.site.label(module.path));
                    Verdict::Unknown(Error::new(ErrorKind::Interpreter, &path, cause))
                }
                (Err(error), _) => Verdict::Unknown(error),
            };
            if !matches!(verdict, Verdict::Same) {
                doubtful.push(module);
            }
            self.0.insert(module.path.as_os_str(), verdict);
        }
        Ok(doubtful)
    }

    /// Takes the modules that this interpreter finds sound out of `doubtful`, and tells whether
    /// there were any.
    fn compare_again(
        &mut self,
        doubtful: &mut Vec<&CachedModule<'a>>,
        python: &Python,
        reader: &Reader<'_>,
    ) -> Result<bool> {
        let comparisons = batch::compare_all(doubtful, python, reader)?;
        let count_before = doubtful.len();
        for (module, comparison) in std::mem::take(doubtful).into_iter().zip(comparisons) {
            if let Ok(Comparison::Same) = comparison {
                self.0.insert(module.path.as_os_str(), Verdict::Same);
            } else {
                doubtful.push(module);
            }
        }
        Ok(doubtful.len() < count_before)
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path.as_os_str())
    }

    /// Counts and reports cached bytecode. Of a file that was not compared, it looks at the flags.
    pub fn report(&self, site: &Site, path: &Path, content: &Content, tally: &mut Tally) {
        match self.0.get(path.as_os_str()) {
            None => report_unverified(site, path, content, tally),
            Some(Verdict::Unknown(error)) => tally.fail(error),
            Some(Verdict::Same) => tally.count_compared(content),
            Some(Verdict::Differs(fault)) => {
                tally.count_compared(content);
                let fault = format!("would be loaded, and {fault}");
                let label = site.label(path);
                tally.add(Finding::about(Rule::BytecodeMismatch, &label, fault));
            }
        }
    }
}

/// Leaves out the bytecode of other versions where a site's path names its own.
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
            .or_insert_with(|| python_version::minors_of(site, reader));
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
    // A row can also lead through a linked folder, or elsewhere in the prefix.
    for file in owners.files() {
        if !seen.contains(file.path.as_os_str()) {
            add(file.owners[0].distribution.site, file.path);
        }
    }
    groups.into_values().collect()
}

/// conda ships bytecode that the package's builder compiled, often with another patch release. Its
/// digest is trusted as far as that of the source is.
fn is_as_packaged(path: &Path, owners: &Owners<'_>, reader: &Reader<'_>) -> bool {
    let Some(expected) = owners.system.get(path).and_then(|file| file.hash) else {
        return false;
    };
    let content = reader.read_shared(path, Limit::MetadataSize);
    content.is_ok_and(|content| Hash::of_bytes(expected.algorithm(), &content) == expected)
}

fn report_unverified(site: &Site, path: &Path, content: &Content, tally: &mut Tally) {
    let label = site.label(path);
    if header::is_unchecked(&content.head) {
        let fault = "runs without being compared with its source";
        tally.add(Finding::about(Rule::BytecodeUnchecked, &label, fault));
    }
    tally.count_unverified(label);
}
