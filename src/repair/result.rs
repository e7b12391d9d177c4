//! What a repair did, or why it did nothing.

use super::discrepancy::Discrepancy;
use super::plan::Plan;
use crate::digest::Hash;
use crate::report::{Finding, JSON_SCHEMA};
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// What a repair did, or why it did nothing.
///
/// ```
/// use truewheel::{Repairer, Wheel};
///
/// let wheel = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let repair = Repairer::new().dry_run(true).repair(&wheel, "repaired")?;
/// assert!(repair.is_needless() && repair.output().is_none());
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a refusal is not an `Err`"]
pub struct Repair {
    pub(super) target: PathBuf,
    pub(super) plan: Plan,
    pub(super) old_hash: Hash,
    pub(super) written: Option<WrittenWheel>,
}

#[derive(Clone, Debug)]
pub(super) struct WrittenWheel {
    pub path: PathBuf,
    pub hash: Hash,
}

impl Repair {
    /// The wheel's path or name.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Whether there is an obstacle, or a change that is not accepted. Nothing was written then.
    pub fn is_refused(&self) -> bool {
        self.plan.is_refused()
    }

    /// Whether RECORD was right already. The output is then a copy of the input.
    pub fn is_needless(&self) -> bool {
        self.plan.is_empty()
    }

    /// The files that RECORD does not vouch for, by path.
    pub fn changes(&self) -> &[Discrepancy] {
        &self.plan.changes
    }

    /// The faults that are mended unasked.
    pub fn mended(&self) -> &[Finding] {
        &self.plan.mended
    }

    /// The errors that a new RECORD cannot mend.
    pub fn obstacles(&self) -> &[Finding] {
        &self.plan.obstacles
    }

    /// The new wheel, if one was written.
    pub fn output(&self) -> Option<&Path> {
        self.written.as_ref().map(|written| written.path.as_path())
    }

    /// The SHA-256 of the input.
    pub fn old_hash(&self) -> Hash {
        self.old_hash
    }

    /// The SHA-256 of the new wheel, if one was written.
    pub fn new_hash(&self) -> Option<Hash> {
        self.written.as_ref().map(|written| written.hash)
    }
}

#[derive(Serialize)]
struct RepairJson<'a> {
    schema: u32,
    target: Cow<'a, str>,
    refused: bool,
    changes: &'a [Discrepancy],
    mended: &'a [Finding],
    obstacles: &'a [Finding],
    output: Option<Cow<'a, str>>,
    old_hash: Hash,
    new_hash: Option<Hash>,
}

impl Serialize for Repair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = RepairJson {
            schema: JSON_SCHEMA,
            target: self.target.to_string_lossy(),
            refused: self.is_refused(),
            changes: self.changes(),
            mended: self.mended(),
            obstacles: self.obstacles(),
            output: self.output().map(Path::to_string_lossy),
            old_hash: self.old_hash,
            new_hash: self.new_hash(),
        };
        json.serialize(serializer)
    }
}
