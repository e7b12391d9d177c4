//! A distribution's files against what its RECORD and its original wheel say of them.

use super::distribution::{Distribution, Expected};
use super::observe::{Observations, Observed, Seen};
use super::origin::{self, Original};
use super::tally::Tally;
use super::{Known, bytecode, help, hooks, packaged, scripts};
use crate::examine::row_finding;
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::files;
use crate::text::counted;
use std::path::Path;

pub(super) fn distribution(
    distribution: &Distribution<'_>,
    known: &Known<'_>,
    observed: &Observations<'_>,
) -> Tally {
    let mut judge = Judge {
        distribution,
        known,
        tally: distribution.tally.clone(),
        repackaged: 0,
    };
    let record = distribution.own_path("RECORD");
    for file in distribution
        .files
        .iter()
        .filter(|file| file.path.as_os_str() != record.as_os_str())
    {
        match observed.get(&file.path) {
            Observed::File(seen) => judge.present(file, seen),
            Observed::Unreadable(error) => judge.tally.fail(error),
            other if may_be_no_file(file, other) => {}
            other => judge.absent(file, other),
        }
    }
    let Judge {
        mut tally,
        repackaged,
        ..
    } = judge;
    if let Some(manager) = distribution.manager.filter(|_| repackaged > 0) {
        let files = counted(repackaged, "file");
        let fault =
            format!("has a RECORD that is stale for {files}, which {manager} packaged otherwise");
        tally.findings.push(
            Finding::about(Rule::Unverifiable, &distribution.folder, fault)
                .with_help(help::PACKAGED),
        );
    }
    tally
}

/// Bytecode may be absent, and so may a folder, such as the `__pycache__` that virtualenv lists in advance.
fn may_be_no_file(file: &Expected, observed: &Observed) -> bool {
    let unhashed = file.claims.iter().all(|claim| claim.hash.is_none());
    let compiled =
        file.path.ends_with("__pycache__") || file.path.extension().is_some_and(|end| end == "pyc");
    match observed {
        Observed::Absent if bytecode::is_cached(&file.path) => true,
        _ if file.original.is_some() => false,
        Observed::Absent => file.is_folder || (unhashed && compiled),
        // A real folder is searched, and a linked one would not be.
        Observed::Folder => (file.is_folder || unhashed) && !file.path.is_symlink(),
        _ => false,
    }
}

struct Judge<'a> {
    distribution: &'a Distribution<'a>,
    known: &'a Known<'a>,
    tally: Tally,
    /// Rows that are wrong only because dpkg or conda changed the file before it was installed.
    repackaged: u64,
}

impl Judge<'_> {
    fn label(&self, file: &Expected) -> String {
        self.distribution.site.label(&file.path)
    }

    /// Whether there is an original wheel, and a file is neither from it nor made by the installer.
    fn is_foreign(&self, file: &Expected) -> bool {
        self.distribution.has_wheel()
            && file.original.is_none()
            && !origin::is_generated(self.distribution, &file.path)
    }

    fn absent(&mut self, file: &Expected, observed: &Observed) {
        if self.distribution.manager.is_some()
            && file.original.is_none()
            && !self.known.system.contains_key(&file.path)
        {
            self.repackaged += 1;
            return;
        }
        let fault = if matches!(observed, Observed::Absent) {
            "is missing"
        } else {
            "is no longer a regular file"
        };
        let label = self.label(file);
        let missing = match file.claims.first() {
            Some(claim) => row_finding(Rule::FileMissing, &label, claim.line, fault),
            None => Finding::about(Rule::FileMissing, &label, fault),
        };
        self.tally
            .findings
            .push(if file.claims.is_empty() && file.original.is_some() {
                Finding::about(Rule::OriginMismatch, &label, fault)
                    .with_remark("; the wheel has it, and RECORD has no row")
            } else if self.is_foreign(file) {
                missing
                    .with_remark("; the wheel lacks it too, so it shipped broken")
                    .with_help(help::SHIPPED_BROKEN)
            } else {
                missing.with_help(help::REINSTALL)
            });
    }

    fn present(&mut self, file: &Expected, seen: &Seen) {
        let (distribution, path) = (self.distribution, file.path.as_path());
        hooks::note(distribution.site, path, self.known, &mut self.tally);
        let as_recorded = is_as_recorded(distribution, file, seen);
        let as_shipped = file
            .original
            .as_ref()
            .is_some_and(|original| self.is_as_shipped(path, original, seen));
        let packaged = distribution
            .manager
            .and_then(|_| self.known.system.get(path));
        let as_packaged = packaged.is_some_and(|packaged| packaged::holds(packaged, seen));
        // With a wheel to trust, nothing else vouches for a file.
        let vouched = if distribution.has_wheel() {
            as_shipped
        } else {
            as_recorded || as_packaged
        };

        // Python rewrites its cache whenever it likes, even a file that came in the wheel.
        if !vouched
            && bytecode::sources(path)
                .iter()
                .any(|source| self.known.has(source))
        {
            let unchecked = bytecode::check(|| self.label(file), &seen.head);
            self.tally.count(seen, false);
            return self.tally.findings.extend(unchecked);
        }
        let mut fault = if as_recorded {
            None
        } else {
            record_fault(file, &self.label(file), seen)
        };
        if let Some(packaged) = packaged.filter(|_| !as_recorded) {
            // conda writes its own commands for entry points, and keeps no digest of them.
            if as_packaged
                || (packaged.hash.is_none() && path.starts_with(distribution.site.scripts()))
            {
                self.repackaged += u64::from(fault.take().is_some());
            } else {
                fault = fault.or_else(|| packaged::fault(&self.label(file), packaged, seen));
            }
        }
        let finding = match fault {
            Some(fault) => Some(with_cause(fault, file, seen, as_shipped)),
            None if as_shipped => None,
            None => self.origin_fault(file, seen),
        };
        self.tally.count(seen, vouched || finding.is_some());
        let finding = finding.map(|own| {
            self.overwritten(file, seen)
                .filter(|_| !vouched && !as_recorded)
                .unwrap_or(own)
        });
        self.tally.findings.extend(finding);
    }

    /// The finding for a file that RECORD accepts, and that is not as in the original wheel.
    fn origin_fault(&self, file: &Expected, seen: &Seen) -> Option<Finding> {
        let finding = |fault: &str| Finding::about(Rule::OriginMismatch, &self.label(file), fault);
        let Some(original) = &file.original else {
            return self
                .is_foreign(file)
                .then(|| finding("is listed in RECORD, but is not in the wheel"));
        };
        let actual = seen
            .hash(original.hash.algorithm())
            .map(|hash| hash.to_string())
            .unwrap_or_default();
        Some(
            finding("differs from the wheel's, and RECORD does not show it")
                .with_values(original.hash, actual),
        )
    }

    fn is_as_shipped(&self, path: &Path, original: &Original, seen: &Seen) -> bool {
        let installed =
            || files::read(path, Limit::MetadataSize, self.known.limits).unwrap_or_default();
        seen.has(&original.hash)
            || original
                .script_body
                .as_ref()
                .is_some_and(|body| scripts::is_rewritten(&installed(), body))
    }

    /// The finding if the file is as another distribution has it. With wheels, only a wheel's word counts.
    fn overwritten(&self, file: &Expected, seen: &Seen) -> Option<Finding> {
        let mut others = self
            .known
            .listings(&file.path)
            .filter(|(other, _)| !std::ptr::eq(*other, self.distribution));
        let (winner, _) = others.find(|(other, theirs)| match &theirs.original {
            Some(original) => self.is_as_shipped(&file.path, original, seen),
            None => {
                !self.distribution.has_wheel()
                    && !other.has_wheel()
                    && is_as_recorded(other, theirs, seen)
            }
        })?;
        Some(Finding::about(
            Rule::FileShared,
            &self.label(file),
            format!("was overwritten by {}", winner.folder),
        ))
    }
}

fn is_as_recorded(distribution: &Distribution<'_>, file: &Expected, seen: &Seen) -> bool {
    let hashed = || {
        file.claims
            .iter()
            .filter_map(|claim| Some((claim.hash?, claim.size)))
    };
    let holds = |(hash, size): (_, Option<u64>)| {
        seen.has(&hash) && size.is_none_or(|size| size == seen.size)
    };
    // Where an installer writes over a file of the wheel, such as INSTALLER, it leaves both rows.
    let folders = || [distribution.own_path(""), distribution.site.scripts()];
    hashed().any(holds)
        && (hashed().all(holds)
            || folders()
                .iter()
                .any(|folder| file.path.parent() == Some(folder)))
}

fn record_fault(file: &Expected, label: &str, seen: &Seen) -> Option<Finding> {
    file.claims.iter().find_map(|claim| {
        claim.compare(
            label,
            claim.hash.and_then(|hash| seen.hash(hash.algorithm())),
            seen.size,
        )
    })
}

/// Adds what the original wheel tells of why a file and its row differ.
fn with_cause(fault: Finding, file: &Expected, seen: &Seen, as_shipped: bool) -> Finding {
    let (cause, help) = match &file.original {
        None => ("", help::for_changed(seen)),
        Some(_) if !as_shipped => ("; it changed after install", help::for_changed(seen)),
        Some(original) if original.shipped_broken || fault.rule() == Rule::SizeMismatch => (
            "; it is as in the wheel, which shipped broken",
            help::SHIPPED_BROKEN,
        ),
        Some(_) => (
            "; it is as in the wheel, so RECORD was changed after install",
            help::REINSTALL,
        ),
    };
    fault.with_remark(cause).with_help(help)
}
