//! Checking the names and versions of the installed distributions against the lock.

use super::distribution::{Distribution, FileList, LockStatus};
use crate::audit::bytecode::pyc;
use crate::error::Result;
use crate::format::PackageName;
use crate::format::layout::split_top;
use crate::installed::Reader;
use crate::lock::{self, AdmittingEntries, Lock, UnnamedSources};
use crate::report::{Finding, Help, Rule};
use crate::source::files;
use crate::text::{counted, host_only, shorten_path, without_credentials};
use foldhash::HashSet;

/// The most names in the note on packages that are locked and not installed.
const MAX_LISTED: usize = 1000;

/// Sets the lock status of each distribution, and reports those that the lock lacks. Returns the
/// note on packages that are locked and not installed.
pub(super) fn check(
    distributions: &mut [Distribution<'_>],
    lock: &Lock,
    reader: &Reader<'_>,
) -> Result<Option<Finding>> {
    let sources = UnnamedSources::of(lock);
    let mut installed_sources = HashSet::default();
    for distribution in distributions.iter_mut() {
        reader.check()?;
        let Some(unlisted) = unlisted_finding(distribution, lock) else {
            distribution.lock_status = LockStatus::Locked;
            continue;
        };
        // A line such as `-e .` admits only one distribution.
        let source = unnamed_source(distribution, lock, &sources);
        if source.is_some_and(|source| installed_sources.insert(source)) {
            distribution.lock_status = LockStatus::FromLockedSource;
        } else {
            distribution.lock_status = LockStatus::Unlisted;
            distribution.report.add(unlisted);
        }
    }

    let mut absent = not_installed(lock, distributions);
    let sources = lock.unnamed_sources().iter().map(String::as_str);
    absent.extend(sources.filter(|source| !installed_sources.contains(source)));
    Ok(not_installed_note(lock, &absent))
}

fn unlisted_finding(distribution: &Distribution<'_>, lock: &Lock) -> Option<Finding> {
    let (Some(name), Some(version)) = (&distribution.name, &distribution.version) else {
        return Some(Finding::about(
            Rule::LockUnlisted,
            &distribution.folder,
            "has no valid name and version to look up in the lock",
        ));
    };
    let unlisted = AdmittingEntries::of(lock, name, version).err()?;
    if let Some(project) = Preinstalled::named(name)
        && lock::leaves_open(lock, name, version)
    {
        if !project.has_all_files_of(distribution) {
            let remark = format!(", and it lists files that {name} does not normally include");
            return Some(unlisted.with_remark(&remark));
        }
        let message = format!("{name} is not in the lock, but is preinstalled in new environments");
        return Some(Finding::new(Rule::Unverifiable, message).with_help(Help::LockIfNeeded));
    }
    Some(unlisted)
}

/// The unnamed lock entry (a path or URL, as in `-e .`) that a distribution says it was installed from.
fn unnamed_source<'a>(
    distribution: &Distribution<'_>,
    lock: &Lock,
    sources: &UnnamedSources<'a>,
) -> Option<&'a str> {
    let name = distribution.name.as_ref()?;
    if !lock::leaves_open(lock, name, distribution.version.as_ref()?) {
        return None;
    }
    let root = distribution.site.root.as_deref();
    let urls = distribution.direct_url.as_ref()?.possible_lock_urls();
    urls.iter().find_map(|url| sources.find(url, root))
}

/// The names of the locked projects of which no version is installed.
fn not_installed<'a>(lock: &'a Lock, distributions: &[Distribution<'_>]) -> Vec<&'a str> {
    let installed = HashSet::from_iter(distributions.iter().filter_map(|one| one.name.as_ref()));
    let mut names = Vec::new();
    for package in lock {
        if package.is_wanted && !installed.contains(package.name()) {
            names.push(package.name().normalized());
        }
    }
    names.dedup();
    names
}

fn not_installed_note(lock: &Lock, absent: &[&str]) -> Option<Finding> {
    if absent.is_empty() {
        return None;
    }
    let mut listed = Vec::new();
    for name_or_url in absent.iter().take(MAX_LISTED) {
        // The credentials, path or query of a URL can hold a token.
        listed.push(shorten_path(&without_credentials(&host_only(name_or_url))).into_owned());
    }
    let mut message = format!(
        "the environment is missing {} from {}: {}",
        counted(absent.len(), "package"),
        files::name_of(lock.path()),
        listed.join(", ")
    );
    if absent.len() > MAX_LISTED {
        message += ", …";
    }
    Some(Finding::new(Rule::LockMissing, message))
}

/// A project such as pip that is preinstalled in new environments, and that locks leave out.
struct Preinstalled {
    name: &'static str,
    /// The names that any release installs at the top of a site, without `.py`.
    top_level: &'static [&'static str],
    /// The project's command, to which installers may append a version of Python.
    command: &'static str,
}

static PREINSTALLED: [Preinstalled; 3] = [
    Preinstalled {
        name: "pip",
        top_level: &["pip"],
        command: "pip",
    },
    Preinstalled {
        name: "setuptools",
        top_level: &[
            "setuptools",
            "pkg_resources",
            "_distutils_hack",
            "distutils-precedence.pth",
            "easy_install",
        ],
        command: "easy_install",
    },
    Preinstalled {
        name: "wheel",
        top_level: &["wheel"],
        command: "wheel",
    },
];

impl Preinstalled {
    pub fn named(name: &PackageName) -> Option<&'static Self> {
        PREINSTALLED
            .iter()
            .find(|project| project.name == name.normalized())
    }

    /// Whether a distribution lists only files that this project ships. It is exempt from the lock,
    /// so an attacker must not be able to get other files accepted by adding them to its RECORD.
    pub fn has_all_files_of(&self, distribution: &Distribution<'_>) -> bool {
        if let FileList::NoRecord { top_level } = &distribution.file_list
            && !top_level.iter().all(|name| self.has_at_top(name))
        {
            return false;
        }
        let site = distribution.site;
        distribution.files.all().iter().all(|file| {
            if site.is_script(file.path()) {
                return self.has_command(&files::name_of(file.path()));
            }
            let label = site.label(file.path());
            let (top, _) = split_top(&label);
            // virtualenv lists an empty marker file, such as `pip-24.0.virtualenv`.
            self.has_at_top(top)
                || top == distribution.folder
                || top == pyc::CACHE_FOLDER
                || top.ends_with(".virtualenv")
        })
    }

    fn has_at_top(&self, name: &str) -> bool {
        let module = name.strip_suffix(".py").unwrap_or(name);
        self.top_level.contains(&module)
    }

    fn has_command(&self, name: &str) -> bool {
        let name = name.strip_suffix(".exe").unwrap_or(name);
        let version = name.strip_prefix(self.command);
        version.is_some_and(|version| version.chars().all(|c| "0123456789.-".contains(c)))
    }
}
