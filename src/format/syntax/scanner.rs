//! A cursor over text, for the grammars of versions, requirements, markers and licences.

use crate::text::quote;

#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    /// What has not been taken yet.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Takes `prefix` if it comes next, in any letter case.
    pub fn eat(&mut self, prefix: &str) -> bool {
        let next = self.rest.as_bytes().get(..prefix.len());
        let found = next.is_some_and(|next| next.eq_ignore_ascii_case(prefix.as_bytes()));
        if found {
            self.take(prefix.len());
        }
        found
    }

    /// Takes the first of `choices` that comes next.
    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|character| !wanted(character));
        self.take(end.unwrap_or(self.rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// What has been taken since the scanner was at `earlier`.
    pub fn taken_since(&self, earlier: Self) -> &'a str {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }

    /// Skips spaces and tabs, and tells whether there were any.
    pub fn skip_blanks(&mut self) -> bool {
        !self.take_while(|c| matches!(c, ' ' | '\t')).is_empty()
    }

    /// Runs `parse`, and takes back what it consumed if it fails.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = *self;
        let parsed = parse(self);
        if parsed.is_none() {
            *self = before;
        }
        parsed
    }

    /// The reason for an error at this place.
    pub fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} at {}", quote(rest)),
        }
    }
}
