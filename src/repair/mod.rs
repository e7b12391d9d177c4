//! Writes a wheel again with a correct RECORD, and nothing else changed.
//!
//! Use a [`Repairer`] after a build step has edited a wheel. Its result, a [`Repair`], lists each
//! file that the old RECORD does not vouch for as a [`Discrepancy`]. No wheel is written until all
//! of those are accepted.
//!
//! ```
//! use truewheel::{Repairer, Wheel};
//!
//! let wheel = Wheel::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
//! let repairer = Repairer::new().dry_run(true);
//! let refused = repairer.repair(&wheel, "repaired")?;
//! assert!(refused.is_refused());
//! assert_eq!(refused.changes()[0].path(), "demo/core.py");
//!
//! let accepted = repairer.accept("demo/*".parse()?).repair(&wheel, "repaired")?;
//! assert!(!accepted.is_refused());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod plan;
mod write;

pub use plan::{Discrepancy, DiscrepancyKind};

use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::report::{Finding, Glob, JSON_SCHEMA};
use crate::source::Wheel;
use crate::verify::{Verdict, Verifier};
use plan::Plan;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use std::path::{Path, PathBuf};

/// Settings for repairing RECORD.
///
/// Formatting faults in RECORD are fixed automatically. Every changed, added or missing file must
/// be accepted, or nothing is written, so that a repair never hides a change.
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

    /// Checks the input with this verifier. An error that a new RECORD cannot fix, such as a
    /// mismatch with the verifier's lock, stops the repair. Allowing the rule lets the repair
    /// proceed, unless the fault is in the ZIP archive itself.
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

    /// Reports what would be done, and writes nothing.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Writes the repaired wheel under its own name in `out_dir`, which is made if need be.
    ///
    /// Other members keep their compressed bytes, order, times and modes, and the same input gives
    /// the same output. The wheel is written to a temporary file and verified before it gets its
    /// name, and it never replaces its input. A refusal is not an `Err`: see
    /// [`Repair::is_refused`].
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
            output: None,
            new_hash: None,
        };
        if let Verdict::Examined(verified) = &verdict
            && !repair.is_refused()
            && !self.dry_run
        {
            let new_hash = write::write(&verified.wheel, &repair.plan, &self.verifier, &output)?;
            repair.new_hash = Some(new_hash);
            repair.output = Some(output);
        }
        Ok(repair)
    }
}

fn output_path(wheel: &Wheel, out_dir: &Path) -> Result<PathBuf> {
    let file_name = match wheel.path().file_name() {
        Some(file_name) if !wheel.is_folder() => file_name,
        _ => {
            let cause = "only a wheel file can be repaired, not a directory";
            return Err(Error::new(ErrorKind::NotAWheel, wheel.path(), cause));
        }
    };
    let output = out_dir.join(file_name);
    if wheel.is_same_file_as(&output).at(&output)? {
        let cause = "this is the input wheel, which is never overwritten; choose a different output directory";
        return Err(Error::new(ErrorKind::NotWritten, &output, cause));
    }
    Ok(output)
}

/// What a repair did, or why it did nothing.
#[derive(Clone, Debug)]
#[must_use = "a refusal is not an `Err`"]
pub struct Repair {
    target: PathBuf,
    plan: Plan,
    old_hash: Hash,
    output: Option<PathBuf>,
    new_hash: Option<Hash>,
}

impl Repair {
    /// The wheel's path or name.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Whether there is an obstacle, or a change that is not accepted. Nothing was written then.
    pub fn is_refused(&self) -> bool {
        !self.obstacles().is_empty() || self.changes().iter().any(|change| !change.accepted)
    }

    /// Whether RECORD was right already. The output is then a copy of the input.
    pub fn is_needless(&self) -> bool {
        self.plan.is_empty()
    }

    /// The files that RECORD does not vouch for, sorted by path.
    pub fn changes(&self) -> &[Discrepancy] {
        &self.plan.changes
    }

    /// The faults that are fixed automatically, without having to be accepted.
    pub fn mended(&self) -> &[Finding] {
        &self.plan.mended
    }

    /// The errors that a new RECORD cannot mend.
    pub fn obstacles(&self) -> &[Finding] {
        &self.plan.obstacles
    }

    /// The new wheel, if one was written.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    /// The SHA-256 of the input.
    pub fn old_hash(&self) -> Hash {
        self.old_hash
    }

    /// The SHA-256 of the new wheel, if one was written.
    pub fn new_hash(&self) -> Option<Hash> {
        self.new_hash
    }
}

impl Serialize for Repair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serializer.serialize_struct("Repair", 9)?;
        json.serialize_field("schema", &JSON_SCHEMA)?;
        json.serialize_field("target", &self.target.to_string_lossy())?;
        json.serialize_field("refused", &self.is_refused())?;
        json.serialize_field("changes", self.changes())?;
        json.serialize_field("mended", self.mended())?;
        json.serialize_field("obstacles", self.obstacles())?;
        json.serialize_field("output", &self.output().map(Path::to_string_lossy))?;
        json.serialize_field("old_hash", &self.old_hash)?;
        json.serialize_field("new_hash", &self.new_hash)?;
        json.end()
    }
}
