//! An installed file against its rows in the installed RECORD.

use crate::audit::owners::Owner;
use crate::examine::RecordRow;
use crate::installed::Content;
use crate::report::Finding;

pub(super) enum ByRecord {
    Same,
    Differs(Finding),
    /// No row has a digest, and none has another size.
    Unknown,
}

impl ByRecord {
    pub fn of(owner: Owner<'_>, content: &Content) -> Self {
        if is_as_recorded(owner, content) {
            return Self::Same;
        }
        let rows = &owner.expected.rows;
        if rows
            .iter()
            .all(|row| row.hash.is_none() && row.size.is_none())
        {
            return Self::Unknown;
        }
        let label = owner.label();
        for row in rows {
            let actual = row.hash.and_then(|hash| content.hash(hash.algorithm()));
            if let Some(finding) = row.compare(&label, actual, content.size) {
                return Self::Differs(finding);
            }
        }
        Self::Unknown
    }
}

/// Whether a digest in RECORD vouches for the file, and no other one objects.
pub(super) fn is_as_recorded(owner: Owner<'_>, content: &Content) -> bool {
    let hashed_rows = || owner.expected.rows.iter().filter(|row| row.hash.is_some());
    if !hashed_rows().any(|row| holds(row, content)) {
        return false;
    }
    hashed_rows().all(|row| holds(row, content)) || may_have_a_stale_row(owner)
}

fn holds(row: &RecordRow, content: &Content) -> bool {
    row.hash.is_some_and(|hash| content.has_hash(&hash))
        && row.size.is_none_or(|size| size == content.size)
}

/// Where an installer writes over a file of the wheel, such as INSTALLER, it leaves both rows.
fn may_have_a_stale_row(owner: Owner<'_>) -> bool {
    let distribution = owner.distribution;
    let path = owner.expected.path();
    path.parent() == Some(&distribution.path) || distribution.site.is_script(path)
}
