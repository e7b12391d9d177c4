//! The rendering options, such as verbosity and colour, and the terminal styles.

use crate::diff::{AlertGroup, AlertKind};
use crate::gate::Gate;
use crate::limits::Limit;
use crate::report::{Help, Level, Outcome, Rule};
use crate::text::{grouped, inert};
use anstyle::{AnsiColor, Style};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default();

pub(super) fn level_style(level: Level) -> Style {
    match level {
        Level::Error => RED.bold(),
        Level::Warning => YELLOW.bold(),
        Level::Note => CYAN,
    }
}

pub(super) fn group_style(group: AlertGroup) -> Style {
    match group {
        AlertGroup::Risk => RED.bold(),
        AlertGroup::Breaking => YELLOW.bold(),
        AlertGroup::Info => CYAN,
    }
}

pub(super) fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Passed => GREEN,
        Outcome::Failed => RED.bold(),
        Outcome::Incomplete => YELLOW.bold(),
    }
}

/// Options for human-readable output, such as verbosity and colour. Every option is off by default.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    color: bool,
    pub(super) verbose: bool,
    pub(super) quiet: bool,
    pub(super) summary: bool,
    pub(super) terminal: bool,
    pub(super) command_line: bool,
    /// One bit for each kind of alert that a gate covers.
    gated_kinds: u64,
}

impl Options {
    /// Makes the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Colours text with ANSI codes.
    pub fn color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// Shows notes, and does not abridge long lists.
    pub fn verbose(self, verbose: bool) -> Self {
        Self { verbose, ..self }
    }

    /// Leaves out reports that passed.
    pub fn quiet(self, quiet: bool) -> Self {
        Self { quiet, ..self }
    }

    /// Leaves the hunks out of a diff.
    pub fn summary(self, summary: bool) -> Self {
        Self { summary, ..self }
    }

    /// Escapes the hunks of a listing or a patch, which can then be shown but no longer applied.
    pub fn terminal(self, terminal: bool) -> Self {
        Self { terminal, ..self }
    }

    /// Lets hints name truewheel's commands and flags, for a reader who uses the command line.
    pub fn command_line(self, command_line: bool) -> Self {
        Self {
            command_line,
            ..self
        }
    }

    /// Lists the `info` alerts of a review that this gate covers. Most others are only counted.
    pub fn gate(mut self, gate: &Gate) -> Self {
        let gated = AlertKind::ALL
            .iter()
            .filter(|kind| gate.covers_as_info(**kind));
        self.gated_kinds = gated.map(|kind| 1 << *kind as u64).sum();
        self
    }

    #[cfg(feature = "code")]
    pub(super) fn is_gated(&self, kind: AlertKind) -> bool {
        self.gated_kinds & (1 << kind as u64) != 0
    }

    pub(super) fn help(&self, help: Help) -> &'static str {
        if self.command_line {
            help.command_text()
        } else {
            help.text()
        }
    }

    pub(super) fn help_line(&self, help: &str) -> String {
        format!("{} {help}", self.paint(BOLD, "help:"))
    }

    /// Says what to do about input that is past a limit.
    pub fn limit_help(&self, limit: Limit) -> String {
        if self.command_line {
            let id = limit.id();
            format!("if you trust the input, raise the limit with `--max-{id}`")
        } else {
            Rule::LimitExceeded.help().to_owned()
        }
    }

    /// The "… and 3 more" text for what [`abridge`](Self::abridge) left out. The noun `things` may be empty.
    pub(super) fn more(&self, count: usize, things: &str) -> String {
        let mut words = format!("… and {} more", grouped(count as u64));
        if !things.is_empty() {
            words += &format!(" {things}");
        }
        if self.command_line {
            words += " (-v lists all)";
        }
        words
    }

    /// Escapes text, and styles it if colour is on.
    pub(super) fn paint(&self, style: Style, text: impl AsRef<str>) -> String {
        let text = inert(text.as_ref());
        if self.color {
            format!("{style}{text}{style:#}")
        } else {
            text.into_owned()
        }
    }

    /// Returns the items to show and the number left out. A list of more than `longest` items is
    /// cut to `shown`, unless the output is verbose.
    pub(super) fn abridge<'a, T>(
        &self,
        items: &'a [T],
        longest: usize,
        shown: usize,
    ) -> (&'a [T], usize) {
        if self.verbose || items.len() <= longest {
            (items, 0)
        } else {
            (&items[..shown], items.len() - shown)
        }
    }
}
