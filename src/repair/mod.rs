//! Writing a wheel again with a right RECORD and nothing else changed.

mod plan;
mod result;
mod write;

pub use result::{Discrepancy, DiscrepancyKind, Repair};

use crate::digest::Algorithm;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::examine::documents::unusable;
use crate::examine::pass::examine;
use crate::report::{Glob, Rule};
use crate::source::Wheel;
use crate::verify::Verifier;
use std::path::Path;

/// Settings for repairing RECORD.
///
/// A wrong spelling is mended unasked. A file that RECORD does not vouch for must be accepted, or nothing is
/// written, so that a repair never blesses a change unseen.
///
/// ```
/// use truewheel::{Repairer, Wheel};
///
/// let wheel = Wheel::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let refused = Repairer::new().dry_run(true).repair(&wheel, "repaired")?;
/// assert!(refused.is_refused() && refused.changes()[0].path() == "demo/core.py");
/// assert!(!Repairer::new().accept("demo/*".parse()?).dry_run(true).repair(&wheel, "repaired")?.is_refused());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Repairer {
    verifier: Verifier,
    accepted: Vec<Glob>,
    accept_all: bool,
    dry_run: bool,
}

impl Repairer {
    /// The defaults, which accept no change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes threads, limits and progress from a verifier. An error that it allows does not stop a repair,
    /// unless the archive itself is at fault.
    pub fn verifier(self, verifier: Verifier) -> Self {
        Self { verifier, ..self }
    }

    /// Accepts changed, added and missing files whose path matches.
    pub fn accept(mut self, paths: Glob) -> Self {
        self.accepted.push(paths);
        self
    }

    /// Accepts every changed, added and missing file.
    pub fn accept_all(self, accept_all: bool) -> Self {
        Self { accept_all, ..self }
    }

    /// Only tells what would be done.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Writes the repaired wheel under its own name in `out_dir`, which is made if need be.
    ///
    /// Other members keep their compressed bytes, order, times and modes, and the same input gives the same
    /// output. The wheel is written to a temporary file and verified before it gets its name, and it never
    /// replaces its input. A refusal is no `Err`: see [`Repair::is_refused`].
    pub fn repair(&self, wheel: &Wheel, out_dir: impl AsRef<Path>) -> Result<Repair> {
        let path = wheel.path();
        let (Some(storage), Some(file_name)) = (wheel.storage(), path.file_name()) else {
            return Err(Error::new(
                ErrorKind::NotAWheel,
                path,
                "only a wheel file can be repaired, not a folder",
            ));
        };
        let output = out_dir.as_ref().join(file_name);
        if wheel.is_file()
            && output.is_file()
            && same_file::is_same_file(path, &output).at(&output)?
        {
            return Err(Error::new(
                ErrorKind::NotWritten,
                &output,
                "this is the input, which is never overwritten; choose another folder",
            ));
        }
        let engine = &self.verifier.engine;
        let (examined, old_hash) = engine.threads.join(
            || examine(wheel, engine),
            || storage.hash(Algorithm::Sha256),
        );
        let old_hash = old_hash.at(path)?;
        let (examined, findings) = match examined? {
            Ok(mut examined) => {
                let findings = std::mem::take(&mut examined.findings);
                (Some(examined), findings)
            }
            Err(findings) => (None, findings),
        };
        if let Some(excess) = findings
            .iter()
            .find(|finding| finding.rule() == Rule::LimitExceeded)
        {
            return Err(unusable(path, excess));
        }
        let mut repair = Repair {
            target: path.to_owned(),
            changes: Vec::new(),
            mended: Vec::new(),
            obstacles: Vec::new(),
            old_hash,
            written: None,
        };
        plan::sort_findings(
            findings,
            examined.as_ref(),
            &self.verifier.policy,
            &mut repair,
        );
        for change in &mut repair.changes {
            change.accepted =
                self.accept_all || self.accepted.iter().any(|glob| glob.matches(&change.path));
        }
        if let Some(examined) = examined.filter(|_| !repair.is_refused() && !self.dry_run) {
            let new_hash = write::write(&examined, !repair.is_needless(), &output)?;
            repair.written = Some((output, new_hash));
        }
        Ok(repair)
    }
}
