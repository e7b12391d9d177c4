//! The columns of the table of rules.

use super::level::Level;

/// One row of the table of rules, with everything that depends on the rule.
pub(crate) struct Definition {
    pub id: &'static str,
    pub level: Level,
    /// The heading in the docs. Nothing else may depend on it.
    pub topic: &'static str,
    pub meaning: &'static str,
    /// What to do. An index shows it to its users, so it names none of our commands, and no flag.
    pub help: &'static str,
    /// The help for those who have the command line at hand, where they can do more.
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
    /// A new RECORD mends the fault, and vouches for no new content.
    Mend,
    /// Copies of a member that are all the same are written once. Others are refused.
    MendIfCopiesAgree,
    /// A missing RECORD is written. Any other missing file is left.
    MendIfRecord,
    /// A new RECORD would vouch for content that the old one does not.
    AskForAcceptance,
    /// A new RECORD would hide that a file is gone.
    AskToDropRow,
    /// Copying the archive would pick one reading of it, or lose data. Allowing the rule does not
    /// help.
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
