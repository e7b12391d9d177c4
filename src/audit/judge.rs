//! Installed files against what RECORD, the original wheel and the system's package manager say of them.

use super::distribution::{Distribution, Expected, REINSTALL};
use super::observe::{Observations, Observed, Seen};
use super::origin::{self, Original};
use super::tally::Tally;
use super::{Known, bytecode};
use crate::format::startup::Hook;
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::environment::Site;
use crate::source::files;
use crate::source::system::SystemFile;
use crate::text::counted;
use crate::verify::documents::hook_words;
use crate::verify::record::{Claim, row_finding};
use std::path::Path;

pub(super) const PACKAGED: &str =
    "the package manager's own digests are used where RECORD has none or is stale";
const HARD_LINK: &str = "this is a hard link, which uv and conda share with their cache, so a reinstall will not mend \
    it; clean the cache first (`uv cache clean`, `conda clean --all`)";

pub(super) fn distribution(
    distribution: &Distribution<'_>,
    known: &Known<'_>,
    observed: &Observations<'_>,
) -> Tally {
    let mut judge = Judge { distribution, known, tally: distribution.tally.clone(), repackaged: 0 };
    for file in &distribution.files {
        match observed.get(&file.path) {
            Observed::File(seen) => judge.present(file, seen),
            Observed::Unreadable(error) => judge.tally.fail(error),
            other => judge.absent(file, other),
        }
    }
    if let Some(manager) = distribution.manager.filter(|_| judge.repackaged > 0) {
        let fault = format!(
            "has a RECORD that is stale for {}, which {manager} packaged otherwise",
            counted(judge.repackaged, "file")
        );
        judge
            .tally
            .findings
            .push(Finding::about(Rule::Unverifiable, &distribution.folder, fault).with_help(PACKAGED));
    }
    judge.tally
}

struct Judge<'a> {
    distribution: &'a Distribution<'a>,
    known: &'a Known<'a>,
    tally: Tally,
    /// Rows that are wrong only because dpkg or conda changed the file before it was installed.
    repackaged: u64,
}

impl Judge<'_> {
    fn absent(&mut self, file: &Expected, observed: &Observed) {
        let hashed = file.claims.iter().any(|claim| claim.hash.is_some());
        // virtualenv lists the `__pycache__` folders that Python will make.
        let is_compiled = file.path.ends_with("__pycache__")
            || file.path.extension().is_some_and(|extension| extension == "pyc");
        let is_bytecode = bytecode::is_cached(&file.path) || (!hashed && is_compiled);
        let fault = match observed {
            Observed::Absent if is_bytecode => return,
            Observed::Absent if file.is_folder && file.original.is_none() => return,
            // A real folder is searched, and a linked one would not be.
            Observed::Folder
                if file.original.is_none() && (file.is_folder || !hashed) && !file.path.is_symlink() =>
            {
                return;
            }
            Observed::Absent => "is missing",
            _ => "is no longer a regular file",
        };
        let label = self.distribution.site.label(&file.path);
        let finding = match (file.claims.first(), &file.original) {
            (_, None)
                if self.distribution.manager.is_some() && !self.known.system.contains_key(&file.path) =>
            {
                return self.repackaged += 1;
            }
            (Some(claim), None)
                if self.distribution.commands.is_some()
                    && !origin::is_generated(self.distribution, &file.path) =>
            {
                row_finding(
                    Rule::FileMissing,
                    &label,
                    claim.line,
                    "is missing, and is not in the wheel either: it shipped broken",
                )
                .with_help(SHIPPED_BROKEN)
            }
            (Some(claim), _) => {
                row_finding(Rule::FileMissing, &label, claim.line, fault).with_help(REINSTALL)
            }
            (None, Some(_)) => Finding::about(
                Rule::OriginMismatch,
                &label,
                format_args!("is in the wheel but {fault}, and has no row in RECORD"),
            ),
            (None, None) if is_bytecode => return,
            (None, None) => Finding::about(Rule::FileMissing, &label, fault).with_help(REINSTALL),
        };
        self.tally.findings.push(finding);
    }

    fn present(&mut self, file: &Expected, seen: &Seen) {
        let (distribution, path) = (self.distribution, file.path.as_path());
        if path.ends_with("RECORD") && path == distribution.own_path("RECORD") {
            return;
        }
        let label = || distribution.site.label(path);
        note_hook(distribution.site, path, self.known, &mut self.tally);
        let system = self
            .known
            .system
            .get(path)
            .filter(|system| system.hash.is_some() && distribution.manager.is_some());
        let as_packaged = system.is_some_and(|system| system.hash.is_some_and(|hash| seen.has(&hash)));
        let as_recorded = is_as_recorded(distribution, file, seen);
        let as_shipped = file.original.as_deref().map(|original| self.is_as_shipped(path, original, seen));
        // With a wheel to trust, the installed RECORD vouches for nothing.
        let vouched = if distribution.commands.is_some() {
            as_shipped == Some(true)
        } else {
            as_recorded || as_packaged
        };

        // Python rewrites its cache whenever it likes, even a file that came in the wheel.
        if bytecode::sources(path).iter().any(|source| self.known.has(source)) && !vouched {
            self.tally.unverified += 1;
            return self.tally.findings.extend(bytecode::check(label, &seen.head));
        }
        let mut fault = if as_recorded { None } else { record_fault(&file.claims, &label(), seen) };
        // conda writes its own commands for entry points, and keeps no digest of them.
        let regenerated = distribution.manager.is_some()
            && system.is_none()
            && self.known.system.contains_key(path)
            && path.starts_with(distribution.site.scripts());
        if as_packaged || regenerated {
            self.repackaged += u64::from(fault.take().is_some());
        } else if fault.is_none() && !as_recorded {
            fault = system.and_then(|system| system_fault(&label(), system, seen));
        }
        let fault = match (fault, &file.original) {
            (Some(fault), Some(original)) if as_shipped == Some(true) => {
                Some(match original.shipped_broken || fault.rule() == Rule::SizeMismatch {
                    true => fault
                        .with_remark("; it is as in the wheel, which shipped broken")
                        .with_help(SHIPPED_BROKEN),
                    false => fault
                        .with_remark("; it is as in the wheel, so RECORD was changed after install")
                        .with_help(REINSTALL),
                })
            }
            (Some(fault), Some(_)) => Some(changed(fault.with_remark("; it changed after install"), seen)),
            (Some(fault), None) => Some(changed(fault, seen)),
            (None, Some(original)) if as_shipped == Some(false) => {
                let actual =
                    seen.hash(original.hash.algorithm()).map(|hash| hash.to_string()).unwrap_or_default();
                Some(
                    Finding::about(
                        Rule::OriginMismatch,
                        &label(),
                        "differs from the wheel's, and RECORD does not show it",
                    )
                    .with_values(original.hash, actual),
                )
            }
            (None, None) if distribution.commands.is_some() && !origin::is_generated(distribution, path) => {
                Some(Finding::about(
                    Rule::OriginMismatch,
                    &label(),
                    "is listed in RECORD, but is not in the wheel",
                ))
            }
            (None, _) => None,
        };
        if vouched || fault.is_some() {
            (self.tally.files, self.tally.bytes) = (self.tally.files + 1, self.tally.bytes + seen.size);
        } else {
            self.tally.unverified += 1;
        }
        let finding = fault
            .map(|fault| self.overwritten(file, seen).filter(|_| !vouched && !as_recorded).unwrap_or(fault));
        self.tally.findings.extend(finding);
    }

    fn is_as_shipped(&self, path: &Path, original: &Original, seen: &Seen) -> bool {
        let installed = || files::read(path, Limit::MetadataSize, self.known.limits).unwrap_or_default();
        seen.has(&original.hash)
            || original.script_body.as_ref().is_some_and(|body| origin::is_same_script(&installed(), body))
    }

    /// The finding if the file is as another distribution has it. With wheels, only a wheel's word counts.
    fn overwritten(&self, file: &Expected, seen: &Seen) -> Option<Finding> {
        let owners = self
            .known
            .owners
            .get(file.path.as_path())?
            .iter()
            .map(|&(owner, row)| (&self.known.distributions[owner], row));
        let mut others = owners.filter(|(other, _)| !std::ptr::eq(*other, self.distribution));
        let (winner, _) = others.find(|(other, row)| match &other.files[*row] {
            Expected { original: Some(original), .. } => self.is_as_shipped(&file.path, original, seen),
            theirs => {
                self.distribution.commands.is_none()
                    && other.commands.is_none()
                    && is_as_recorded(other, theirs, seen)
            }
        })?;
        Some(Finding::about(
            Rule::FileShared,
            &self.distribution.site.label(&file.path),
            format_args!("was overwritten by {}", winner.folder),
        ))
    }
}

const SHIPPED_BROKEN: &str =
    "nothing happened to it after install; report the wheel's wrong RECORD to the project";

fn changed(fault: Finding, seen: &Seen) -> Finding {
    fault.with_help(if seen.hard_linked { HARD_LINK } else { REINSTALL })
}

fn is_as_recorded(distribution: &Distribution<'_>, file: &Expected, seen: &Seen) -> bool {
    let hashed = || {
        file.claims.iter().filter_map(|claim| {
            Some(seen.has(&claim.hash?) && claim.size.is_none_or(|size| size == seen.size))
        })
    };
    // Where an installer writes over a file of the wheel, such as INSTALLER, it leaves both rows.
    let is_rewritten = || {
        [distribution.own_path(""), distribution.site.scripts()]
            .iter()
            .any(|folder| file.path.parent() == Some(folder))
    };
    hashed().any(|holds| holds) && (hashed().all(|holds| holds) || is_rewritten())
}

fn record_fault(claims: &[Claim], label: &str, seen: &Seen) -> Option<Finding> {
    claims.iter().find_map(|claim| {
        claim.judge(label, claim.hash.and_then(|hash| seen.hash(hash.algorithm())), seen.size)
    })
}

fn system_fault(label: &str, system: &SystemFile, seen: &Seen) -> Option<Finding> {
    let expected = system.hash?;
    let actual = seen.hash(expected.algorithm()).filter(|actual| *actual != expected)?;
    Some(
        Finding::about(
            Rule::HashMismatch,
            label,
            format_args!("differs from what {} installed", system.manager),
        )
        .with_values(expected, actual),
    )
}

fn note_hook(site: &Site, path: &Path, known: &Known<'_>, tally: &mut Tally) {
    // A hook is at most one folder deep, and few files are.
    if !path.ancestors().skip(1).take(2).any(|folder| folder.as_os_str() == site.path.as_os_str()) {
        return;
    }
    let label = site.label(path);
    let words = Hook::at(&label).and_then(|hook| {
        tally.ok(hook_words(hook, || files::read_if_present(path, Limit::MetadataSize, known.limits)))?
    });
    tally.findings.extend(words.map(|words| Finding::about(Rule::StartupHook, &label, words)));
}

/// The files in a site that no RECORD lists, but dpkg or conda does.
pub(super) fn system_files(site: &Site, known: &Known<'_>, observed: &Observations<'_>, tally: &mut Tally) {
    for path in known.system_only(site) {
        let (system, label) = (&known.system[path], site.label(path));
        match observed.get(path) {
            Observed::File(seen)
                if bytecode::is_cached(path) && !system.hash.is_some_and(|hash| seen.has(&hash)) =>
            {
                tally.unverified += 1;
                tally.findings.extend(bytecode::check(|| label, &seen.head));
            }
            Observed::File(seen) => {
                note_hook(site, path, known, tally);
                match system.hash {
                    Some(_) => (tally.files, tally.bytes) = (tally.files + 1, tally.bytes + seen.size),
                    None => tally.unverified += 1,
                }
                tally.findings.extend(system_fault(&label, system, seen).map(|fault| changed(fault, seen)));
            }
            Observed::Unreadable(error) => tally.fail(error),
            // The lists also name folders and links, which have no digest.
            _ if system.hash.is_none() || bytecode::is_cached(path) => {}
            _ => {
                let fault = format!("was installed by {}, and is missing", system.manager);
                tally.findings.push(Finding::about(Rule::FileMissing, &label, fault).with_help(REINSTALL));
            }
        }
    }
}
