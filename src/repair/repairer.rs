//! The settings of a repair, and its steps.

use super::plan::Plan;
use super::result::Repair;
use super::write;
use crate::digest::Algorithm;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::report::Glob;
use crate::source::Wheel;
use crate::verify::{Verdict, Verifier};
use std::path::{Path, PathBuf};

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

    /// Judges the input with this verifier. Any error that a new RECORD does not mend stops the
    /// repair, such as a wheel that is not the one in the verifier's lock. An error that the verifier
    /// allows does not, unless the archive itself is at fault.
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
        let output = output_path(wheel, out_dir.as_ref())?;
        let engine = &self.verifier.engine;
        let (verdict, old_hash) = engine.threads.join(
            || self.verifier.verdict(wheel),
            || wheel.hash(Algorithm::Sha256, engine),
        );
        let verdict = verdict?;
        if let Some(finding) = verdict.report().unchecked() {
            return Err(finding.to_error(wheel.path()));
        }

        let mut plan = Plan::of(&verdict);
        for change in &mut plan.changes {
            change.accepted =
                self.accept_all || self.accepted.iter().any(|glob| glob.matches(&change.path));
        }
        let mut repair = Repair {
            target: wheel.path().to_owned(),
            plan,
            old_hash: old_hash?,
            written: None,
        };
        if let Verdict::Examined(verified) = &verdict
            && !repair.is_refused()
            && !self.dry_run
        {
            repair.written = Some(write::write(
                &verified.wheel,
                &repair.plan,
                &self.verifier,
                output,
            )?);
        }
        Ok(repair)
    }
}

fn output_path(wheel: &Wheel, out_dir: &Path) -> Result<PathBuf> {
    let file_name = match wheel.path().file_name() {
        Some(file_name) if !wheel.is_folder() => file_name,
        _ => {
            let cause = "only a wheel file can be repaired, not a folder";
            return Err(Error::new(ErrorKind::NotAWheel, wheel.path(), cause));
        }
    };
    let output = out_dir.join(file_name);
    if wheel.is_same_file_as(&output).at(&output)? {
        let cause = "this is the input, which is never overwritten; choose another folder";
        return Err(Error::new(ErrorKind::NotWritten, &output, cause));
    }
    Ok(output)
}
