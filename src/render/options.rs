use crate::report::Level;
use crate::text::inert;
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

/// How much to write for people, and whether in colour. All are off at first.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    color: bool,
    pub(super) verbose: bool,
    pub(super) quiet: bool,
    pub(super) summary: bool,
    pub(super) terminal: bool,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Colours text with ANSI codes.
    pub fn color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// Lists notes, and every item of a long run.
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

    /// Escapes text, and styles it if colour is on.
    pub(super) fn paint(&self, style: Style, text: impl AsRef<str>) -> String {
        let text = inert(text.as_ref());
        if self.color {
            format!("{style}{text}{style:#}")
        } else {
            text.into_owned()
        }
    }

    /// Splits a long run into the items to show and the number left out.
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
