//! A cursor over text, for the grammars of versions, requirements and markers.

use crate::error::ParseError;
use crate::limits::{Limit, Limits};
use crate::text::quote;

#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Takes the first of `choices` that comes next.
    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self
            .rest
            .split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        taken
    }

    /// Skips spaces and tabs, and tells whether there were any.
    pub fn skip_blanks(&mut self) -> bool {
        !self.take_while(|c| matches!(c, ' ' | '\t')).is_empty()
    }

    /// Runs `parse`, and takes back what it consumed if it fails.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        parse(&mut trial).inspect(|_| *self = trial)
    }

    /// The reason for an error at this place.
    pub fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} at {}", quote(rest)),
        }
    }
}

/// Refuses a value past [`Limit::ValueSize`], since its parsed form is many times larger.
pub(crate) fn check_size(text: &str, limits: &Limits) -> Result<(), ParseError> {
    limits
        .check(Limit::ValueSize, text.len() as u64)
        .map_err(|excess| ParseError::excess(text, excess))
}
