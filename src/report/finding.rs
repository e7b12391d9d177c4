//! One fault: what is wrong, where, both values, and what to do.

use super::help::Help;
use super::level::Level;
use super::rule::Rule;
use crate::error::{Error, ErrorKind};
use crate::format::{Defect, DefectKind, layout};
use crate::limits::{Excess, Limit};
use crate::text::{counted, inert, shorten_path};
use serde::{Serialize, Serializer};
use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

/// One fault in a wheel or an environment.
///
/// Its `Display` is one line that is safe to print. The other methods give the wheel's text
/// unescaped.
///
/// ```
/// let report = truewheel::verify("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let finding = &report.findings()[0];
/// assert_eq!(finding.rule(), truewheel::Rule::HashMismatch);
/// assert_eq!(finding.path(), Some("demo/core.py"));
/// assert_ne!(finding.expected(), finding.actual());
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    rule: Rule,
    level: Level,
    allowed: bool,
    path: Option<Arc<str>>,
    line: Option<usize>,
    message: String,
    expected: Option<String>,
    actual: Option<String>,
    help: Help,
    limit: Option<Limit>,
    wheel: Option<Arc<str>>,
}

impl Finding {
    /// A finding about the whole target.
    pub(crate) fn new(rule: Rule, message: impl Display) -> Self {
        Self(Box::new(Details {
            rule,
            level: rule.level(),
            allowed: false,
            path: None,
            line: None,
            message: message.to_string(),
            expected: None,
            actual: None,
            help: Help::OfRule(rule),
            limit: None,
            wheel: None,
        }))
    }

    /// A finding whose message is a path and what is said of it.
    pub(crate) fn about(rule: Rule, path: &str, predicate: impl Display) -> Self {
        Self::new(rule, format_args!("{} {predicate}", shorten_path(path))).with_path(path)
    }

    /// A fault at a line of RECORD, METADATA, WHEEL or entry_points.txt.
    pub(crate) fn inside(rule: Rule, path: &str, line: usize, fault: impl Display) -> Self {
        let file = layout::file_name(path);
        Self::new(rule, format_args!("{file}, line {line}: {fault}"))
            .with_path(path)
            .with_line(line)
    }

    /// A parser's defect under `rule`, unless it is a limit that was passed.
    pub(crate) fn from_defect(rule: Rule, path: &str, defect: &Defect) -> Self {
        let finding = |rule| Self::inside(rule, path, defect.line(), defect.message());
        match defect.kind() {
            DefectKind::LimitExceeded(limit) => finding(Rule::LimitExceeded).with_limit(limit),
            _ => finding(rule),
        }
    }

    /// `subject`, such as "the archive", is past a limit.
    pub(crate) fn excess(subject: impl Display, excess: Excess) -> Self {
        Self::new(Rule::LimitExceeded, format_args!("{subject} {excess}")).with_limit(excess.limit)
    }

    /// The file at `path` is past a limit.
    pub(crate) fn excess_at(path: &str, excess: Excess) -> Self {
        Self::excess(shorten_path(path), excess).with_path(path)
    }

    pub(crate) fn with_path(mut self, path: &str) -> Self {
        self.0.path = Some(path.into());
        self
    }

    pub(crate) fn with_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn with_values(mut self, expected: impl Display, actual: impl Display) -> Self {
        self.0.expected = Some(expected.to_string());
        self.0.actual = Some(actual.to_string());
        self
    }

    pub(crate) fn with_help(mut self, help: Help) -> Self {
        self.0.help = help;
        self
    }

    pub(crate) fn with_limit(mut self, limit: Limit) -> Self {
        self.0.limit = Some(limit);
        self
    }

    pub(crate) fn with_remark(mut self, remark: &str) -> Self {
        self.0.message += remark;
        self
    }

    /// For one cause that several files show.
    pub(crate) fn likewise(self, others: usize, noun: &str) -> Self {
        if others == 0 {
            return self;
        }
        let others = counted(others, &format!("other {noun}"));
        self.with_remark(&format!("; likewise {others}"))
    }

    /// Says which original wheel it is about, for a report on an installed distribution.
    pub(crate) fn in_wheel(mut self, file_name: &Arc<str>) -> Self {
        self.0.message = format!("original wheel {file_name}: {}", self.0.message);
        self.0.wheel = Some(Arc::clone(file_name));
        self
    }

    /// The finding as an error about `target`, for operations that have no report to put it in.
    pub(crate) fn to_error(&self, target: &Path) -> Error {
        match self.limit() {
            Some(limit) => Error::past_limit(target, limit, self.message()),
            None => Error::new(ErrorKind::NotAWheel, target, self.message()),
        }
    }

    /// Which help it has, as a value to group by.
    pub(crate) fn help_kind(&self) -> Help {
        self.0.help
    }

    /// Whether it names a file that runs whenever Python starts.
    pub(crate) fn is_startup_hook(&self) -> bool {
        matches!(self.rule(), Rule::StartupHook | Rule::StartupHookUnowned)
    }

    pub(super) fn set_level(&mut self, level: Level) {
        self.0.level = level;
        self.0.allowed = level == Level::Note;
    }

    /// Drops its copy of the path if `paths` has one already.
    pub(super) fn share_path(&mut self, paths: &mut HashSet<Arc<str>>) {
        let Some(path) = &mut self.0.path else {
            return;
        };
        if let Some(shared) = paths.get(path) {
            *path = Arc::clone(shared);
        } else {
            paths.insert(Arc::clone(path));
        }
    }

    /// The rule that is broken.
    pub fn rule(&self) -> Rule {
        self.0.rule
    }

    /// The rule's level, or the one that allowing or denying it has set.
    pub fn level(&self) -> Level {
        self.0.level
    }

    /// Whether its rule was allowed, which makes it a note.
    pub fn is_allowed(&self) -> bool {
        self.0.allowed
    }

    /// The member concerned, as the archive spells it, or as RECORD does if there is no such
    /// member. In an audit it is relative to site-packages, unless the finding is about a
    /// [`wheel`](Self::wheel).
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// In an audit, the file name of the original wheel, if the finding is about that and not
    /// about what is installed.
    pub fn wheel(&self) -> Option<&str> {
        self.0.wheel.as_deref()
    }

    /// The line, from 1: in the file at [`path`](Self::path) for a fault inside it, and otherwise
    /// of its row in RECORD.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// What is wrong and where, for people. The wording may change.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The value that was claimed.
    pub fn expected(&self) -> Option<&str> {
        self.0.expected.as_deref()
    }

    /// The value that was found.
    pub fn actual(&self) -> Option<&str> {
        self.0.actual.as_deref()
    }

    /// What to do about it. It names no command-line flag, so an index can show it to its users.
    pub fn help(&self) -> &'static str {
        self.0.help.text()
    }

    /// For [`Rule::LimitExceeded`], the limit that was passed.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}[{}] {}",
            self.level(),
            self.rule(),
            inert(self.message())
        )
    }
}

#[derive(Serialize)]
struct FindingJson<'a> {
    rule: Rule,
    level: Level,
    allowed: bool,
    path: Option<&'a str>,
    line: Option<usize>,
    expected: Option<&'a str>,
    actual: Option<&'a str>,
    message: &'a str,
    help: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<Limit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wheel: Option<&'a str>,
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = FindingJson {
            rule: self.rule(),
            level: self.level(),
            allowed: self.is_allowed(),
            path: self.path(),
            line: self.line(),
            expected: self.expected(),
            actual: self.actual(),
            message: self.message(),
            help: self.help(),
            limit: self.limit(),
            wheel: self.wheel(),
        };
        json.serialize(serializer)
    }
}
