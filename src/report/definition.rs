//! The columns of the table of rules.

use super::level::Level;

/// One row of the table of rules, with everything that depends on the rule.
pub(crate) struct Definition {
    pub id: &'static str,
    pub level: Level,
    /// The heading in the docs. Nothing else may depend on it.
    pub topic: &'static str,
    pub meaning: &'static str,
    /// How to fix the fault. An index may show it to uploaders, so it names no command or flag of ours.
    pub help: &'static str,
    /// Replaces `help` on the command line, and may name commands and flags.
    pub command_help: Option<&'static str>,
    pub repair: Remedy,
    /// The labels of the expected and the actual value. Without labels, the message gives the
    /// values.
    pub value_labels: Option<ValueLabels>,
    /// Whether extracting such a wheel would be unsafe, ambiguous or partial.
    pub prevents_extraction: bool,
    /// Whether this fault makes the zip crate list the archive differently, so that the difference
    /// needs no finding of its own.
    pub zip_readers_disagree: bool,
    /// Whether part of the target stays unchecked, which makes the outcome incomplete at any level.
    pub leaves_unchecked: bool,
    /// Whether identical findings, as from a repeated header, are reported only once.
    pub is_reported_once: bool,
}

impl Definition {
    pub(super) const fn new(
        id: &'static str,
        level: Level,
        topic: &'static str,
        meaning: &'static str,
    ) -> Self {
        Self {
            id,
            level,
            topic,
            meaning,
            help: "",
            command_help: None,
            repair: Remedy::Leave,
            value_labels: None,
            prevents_extraction: false,
            zip_readers_disagree: false,
            leaves_unchecked: false,
            is_reported_once: false,
        }
    }
}

/// What a repair does about a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    /// The fault stays. If it is an error that is not allowed, nothing is written.
    Leave,
    /// A new RECORD fixes the fault without accepting any new content.
    Mend,
    /// Identical duplicates of a member are written once. If they differ, the repair is refused.
    MendIfCopiesAgree,
    /// A missing RECORD is created. Any other missing file is treated as `Leave`.
    MendIfRecord,
    /// The user must accept the file, since the old RECORD has no matching hash for it.
    AskForAcceptance,
    /// The user must accept dropping the row, since that would hide that a file is gone.
    AskToDropRow,
    /// Repair is refused: ZIP readers disagree on the archive, or copying would lose data. Allowing
    /// the rule does not change that.
    Refuse,
}

/// Words for the two values of a finding.
#[derive(Clone, Copy)]
pub(crate) struct ValueLabels {
    pub expected: &'static str,
    pub actual: &'static str,
}

impl ValueLabels {
    pub(super) const fn of(expected: &'static str, actual: &'static str) -> Option<Self> {
        Some(Self { expected, actual })
    }
}
