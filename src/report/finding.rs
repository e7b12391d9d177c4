use super::{Level, Rule};
use crate::format::Defect;
use crate::text::{inert, shorten};
use std::fmt::{self, Display};

/// One fault in a wheel or an environment.
///
/// Its `Display` is one line that is safe to print. The other methods give the wheel's text unescaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    rule: Rule,
    level: Level,
    allowed: bool,
    path: Option<String>,
    line: Option<usize>,
    message: String,
    expected: Option<String>,
    actual: Option<String>,
    help: &'static str,
}

impl Finding {
    /// A finding about the whole target.
    pub(crate) fn new(rule: Rule, message: impl Display) -> Self {
        let (level, help, message) = (rule.level(), rule.help(), message.to_string());
        let (path, line, expected, actual) = (None, None, None, None);
        Self(Box::new(Details {
            rule,
            level,
            allowed: false,
            path,
            line,
            message,
            expected,
            actual,
            help,
        }))
    }

    /// A finding whose message is a path and what is said of it.
    pub(crate) fn about(rule: Rule, path: &str, predicate: impl Display) -> Self {
        Self::new(rule, format_args!("{} {predicate}", shorten(path, 300))).with_path(path)
    }

    /// A fault at a line of RECORD, METADATA, WHEEL or entry_points.txt.
    pub(crate) fn inside(rule: Rule, path: &str, line: usize, fault: impl Display) -> Self {
        let file = crate::format::layout::file_name(path);
        Self::new(rule, format_args!("{file}, line {line}: {fault}"))
            .with_path(path)
            .with_line(line)
    }

    pub(crate) fn from_defect(rule: Rule, path: &str, defect: &Defect) -> Self {
        Self::inside(rule, path, defect.line(), defect.message())
    }

    pub(crate) fn with_path(mut self, path: &str) -> Self {
        self.0.path = Some(path.to_owned());
        self
    }

    pub(crate) fn with_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn with_values(mut self, expected: impl Display, actual: impl Display) -> Self {
        (self.0.expected, self.0.actual) = (Some(expected.to_string()), Some(actual.to_string()));
        self
    }

    pub(crate) fn with_help(mut self, help: &'static str) -> Self {
        self.0.help = help;
        self
    }

    pub(crate) fn with_remark(mut self, remark: &str) -> Self {
        self.0.message += remark;
        self
    }

    pub(super) fn set_level(&mut self, level: Level) {
        (self.0.level, self.0.allowed) = (level, level == Level::Note);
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

    /// The member concerned, as the archive spells it, or as RECORD does if there is no such member.
    /// In an audit it is relative to site-packages.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// The line, from 1: in the file at [`path`](Self::path) for a fault inside it, and otherwise of its row in RECORD.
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

    /// What to do about it.
    pub fn help(&self) -> &'static str {
        self.0.help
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
