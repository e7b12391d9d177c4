//! A finding says what is wrong, where, both values, and what to do. `Findings` gathers them within
//! the limit on their number.

use super::help::Help;
use super::level::Level;
use super::rule::Rule;
use crate::error::{Error, ErrorKind};
use crate::format::{Defect, DefectKind, layout};
use crate::limits::{Excess, Limit, Limits};
use crate::text::{counted, inert, shorten_path};
use serde::{Serialize, Serializer};
use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One fault in a wheel or an environment.
///
/// A finding's `Display` is one line that is safe to print. The other methods give the wheel's text
/// unescaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Finding(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Details {
    rule: Rule,
    level: Level,
    allowed: bool,
    #[serde(serialize_with = "serialize_shared")]
    path: Option<Arc<str>>,
    line: Option<usize>,
    expected: Option<String>,
    actual: Option<String>,
    message: String,
    #[serde(serialize_with = "serialize_help")]
    help: Help,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<Limit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "serialize_shared")]
    wheel: Option<Arc<str>>,
    /// The project's own copy of the file, if `check` has found one.
    #[serde(skip)]
    source: Option<PathBuf>,
}

fn serialize_shared<S: Serializer>(text: &Option<Arc<str>>, json: S) -> Result<S::Ok, S::Error> {
    text.as_deref().serialize(json)
}

fn serialize_help<S: Serializer>(help: &Help, json: S) -> Result<S::Ok, S::Error> {
    json.serialize_str(help.text())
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
            source: None,
        }))
    }

    /// A finding about one file. The message is the path followed by `predicate`.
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

    /// Reports a parser's defect under `rule`, or under `limit-exceeded` if the defect is a limit.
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

    #[cfg(feature = "code")]
    pub(crate) fn set_source(&mut self, source: Option<PathBuf>) {
        self.0.source = source;
    }

    pub(crate) fn source(&self) -> Option<&Path> {
        self.0.source.as_deref()
    }

    pub(crate) fn with_remark(mut self, remark: &str) -> Self {
        self.0.message += remark;
        self
    }

    /// Adds how many other files have the same fault, so that one cause gives one finding.
    pub(crate) fn likewise(self, others: usize, noun: &str) -> Self {
        if others == 0 {
            return self;
        }
        let others = counted(others, &format!("other {noun}"));
        self.with_remark(&format!("; the same problem is in {others}"))
    }

    /// Marks a finding in an audit as being about the original wheel, and not the installed files.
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

    /// The finding's help, as a value to group by.
    pub(crate) fn help_kind(&self) -> Help {
        self.0.help
    }

    /// Whether the finding names a file that runs whenever Python starts.
    pub(crate) fn is_startup_hook(&self) -> bool {
        matches!(self.rule(), Rule::StartupHook | Rule::StartupHookUnowned)
    }

    pub(super) fn set_level(&mut self, level: Level) {
        self.0.level = level;
        self.0.allowed = level == Level::Note;
    }

    /// Replaces the path with the copy in `paths`, so that each path is stored once.
    fn share_path(&mut self, paths: &mut HashSet<Arc<str>>) {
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

    /// Whether the rule was allowed, which makes the finding a note.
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

    /// The 1-based line number: in the file at [`path`](Self::path) if the fault is inside that
    /// file, and otherwise of the file's row in RECORD.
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

    /// How to fix the fault. The text names no command-line flag, so a package index can show it to
    /// uploaders.
    pub fn help(&self) -> &'static str {
        self.0.help.text()
    }

    /// For [`Rule::LimitExceeded`], the limit that was exceeded.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = inert(self.message());
        write!(f, "{}[{}] {message}", self.level(), self.rule())
    }
}

/// Findings in the order in which they were found, at their rules' own levels.
#[derive(Clone, Debug)]
pub(crate) struct Findings {
    list: Vec<Finding>,
    /// How many findings the target's report has already. Those count against the limit too.
    earlier: usize,
    limits: Limits,
    /// The exceeded limit, once a finding had to be dropped.
    excess: Option<Excess>,
    /// One copy of each path. Thousands of findings can be about one file with a long name.
    paths: HashSet<Arc<str>>,
    /// The path and message of each finding so far whose rule has `is_reported_once`, for deduplication.
    seen: HashSet<(Option<String>, String)>,
}

impl Findings {
    pub fn new(limits: &Limits) -> Self {
        Self {
            list: Vec::new(),
            earlier: 0,
            limits: *limits,
            excess: None,
            paths: HashSet::new(),
            seen: HashSet::new(),
        }
    }

    /// Starts a list of further findings for a report that already has `earlier`.
    #[cfg(feature = "code")]
    pub fn after(earlier: &[Finding], limits: &Limits) -> Self {
        Self {
            earlier: earlier.len(),
            ..Self::new(limits)
        }
    }

    /// Adds a finding, unless that would exceed the limit.
    pub fn push(&mut self, mut finding: Finding) {
        if self.is_full() || self.is_repetition(&finding) {
            return;
        }
        let count = self.earlier + self.list.len() + 1;
        if let Err(excess) = self.limits.check(Limit::Findings, count as u64) {
            self.excess = Some(excess);
            return;
        }
        finding.share_path(&mut self.paths);
        self.list.push(finding);
    }

    /// Adds a finding for each defect that a parser found in the file at `path`.
    pub fn add_defects(&mut self, rule: Rule, path: &str, defects: &[Defect]) {
        let finding = |defect| Finding::from_defect(rule, path, defect);
        self.extend(defects.iter().map(finding));
    }

    fn is_repetition(&mut self, finding: &Finding) -> bool {
        if !finding.rule().definition().is_reported_once {
            return false;
        }
        let path = finding.path().map(str::to_owned);
        !self.seen.insert((path, finding.message().to_owned()))
    }

    /// Adds findings that were gathered separately, for example on another thread.
    pub fn append(&mut self, other: Self) {
        self.extend(other.list);
        self.excess = self.excess.or(other.excess);
    }

    /// Whether the limit was exceeded, so that the caller can stop looking for more.
    pub fn is_full(&self) -> bool {
        self.excess.is_some()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Finding> {
        self.list.iter()
    }

    /// The findings, and one for the limit if it was exceeded.
    pub fn into_vec(mut self) -> Vec<Finding> {
        if let Some(excess) = self.excess {
            self.list.push(Finding::excess("the report", excess));
        }
        self.list
    }
}

impl Extend<Finding> for Findings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        for finding in findings {
            self.push(finding);
            if self.is_full() {
                break;
            }
        }
    }
}
