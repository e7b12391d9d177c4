//! Cutting out the annotations of parameters, and the bodies of functions that tell nothing.

use super::tokens::{Kind, Token, tokens_of};
use crate::python::conduct::{is_known_module, may_hide_by_order};
use crate::python::outline::is_telling_function;
use crate::python::syntax::Lines;
use std::ops::Range;

pub(in crate::python) struct Skeleton {
    pub text: String,
    /// They are numbered as in the module.
    pub lines: Lines,
    /// No less than any estimate of its tree's depth.
    pub most_depth: u64,
}

/// `None` if the module may have some conduct.
pub(in crate::python) fn skeleton_of(source: &str) -> Option<Skeleton> {
    let tokens = tokens_of(source.as_bytes())?;
    if may_hide_by_order(source) {
        return None;
    }
    let mut cutter = Cutter {
        source,
        text: String::new(),
        line_ends: Vec::new(),
        done: 0,
        is_cut: vec![false; tokens.len()],
        tokens: &tokens,
    };
    let mut indentation = 0;
    let mut next = 0;
    for (position, token) in tokens.iter().enumerate() {
        indentation = token.indentation.unwrap_or(indentation);
        match token.kind {
            Kind::Import if imports_known_module(&tokens, position) => return None,
            Kind::Def if position >= next => {
                let is_outside =
                    |token: &Token<'_>| token.indentation.is_some_and(|it| it <= indentation);
                let rest = &tokens[position + 1..];
                let function = &rest[..rest.iter().position(is_outside).unwrap_or(rest.len())];
                cutter.cut_function(position + 1, function)?;
                next = position + 1 + function.len();
            }
            _ => {}
        }
    }
    cutter.copy_up_to(source.len());
    Some(Skeleton {
        most_depth: cutter.most_depth(),
        text: cutter.text,
        lines: Lines::ending_at(cutter.line_ends),
    })
}

/// Whether the line of the `import` at this position names such a module. A second `import` on one
/// line is taken to, so that no line is gone through more than twice.
fn imports_known_module(tokens: &[Token<'_>], position: usize) -> bool {
    let starts_line = |token: &Token<'_>| token.indentation.is_some();
    let start = tokens[..=position]
        .iter()
        .rposition(starts_line)
        .unwrap_or(0);
    let after = tokens[position + 1..]
        .iter()
        .take_while(|token| !starts_line(token));
    let before = &tokens[start..position];
    before.iter().any(|token| token.kind == Kind::Import)
        || before
            .iter()
            .chain(after)
            .any(|token| is_known_module(token.text))
}

struct Cutter<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    /// For each token.
    is_cut: Vec<bool>,
    text: String,
    /// In that text. Those of a part that is cut are all in one place.
    line_ends: Vec<usize>,
    /// The bytes of the source that are copied or cut.
    done: usize,
}

impl Cutter<'_> {
    /// `tokens` start with the function's name, which has the position `first`.
    fn cut_function(&mut self, first: usize, tokens: &[Token<'_>]) -> Option<()> {
        let outermost = |sign| {
            tokens
                .iter()
                .position(|token| token.depth == 0 && token.text == [sign])
        };
        let (opening, closing) = (outermost(b'(')?, outermost(b')')?);
        let parameters = tokens.get(opening + 1..closing)?;
        let after_parameters = &tokens[closing + 1..];
        // A lambda has commas and a colon of its own.
        if parameters
            .iter()
            .any(|token| matches!(token.kind, Kind::Lambda | Kind::TellingWord))
        {
            return Some(());
        }

        let mut colon = None;
        for (position, token) in (opening + 1..=closing).zip(&tokens[opening + 1..]) {
            match (token.depth, token.kind) {
                (1, Kind::Colon) => colon = colon.or(Some(position)),
                (1, Kind::Comma | Kind::Equals) | (0, _) => {
                    if let Some(colon) = colon.take() {
                        self.cut(first + colon..first + position, "");
                    }
                }
                _ => {}
            }
        }
        let receiver = parameters.iter().find(|token| token.kind != Kind::Star);
        if !is_telling_function(tokens[0].text) && !tells(after_parameters, receiver) {
            after_parameters.first()?;
            self.cut(first + closing + 1..first + tokens.len(), ":0");
        }
        Some(())
    }

    fn copy_up_to(&mut self, end: usize) {
        let kept = &self.source[self.done..end];
        let ends = memchr::memchr_iter(b'\n', kept.as_bytes());
        self.line_ends.extend(ends.map(|end| self.text.len() + end));
        self.text += kept;
        self.done = end;
    }

    /// The tokens at these positions, of which there is one at least.
    fn cut(&mut self, positions: Range<usize>, replacement: &str) {
        self.copy_up_to(self.tokens[positions.start].start as usize);
        self.text += replacement;
        let end = self.tokens[positions.end - 1].end();
        let count = memchr::memchr_iter(b'\n', &self.source.as_bytes()[self.done..end]).count();
        self.line_ends
            .extend(std::iter::repeat_n(self.text.len(), count));
        self.done = end;
        self.is_cut[positions].fill(true);
    }

    /// A token adds two levels at most, as a bracket does. A field of an f-string has tokens of its own.
    fn most_depth(&self) -> u64 {
        let mut most = 1;
        let mut depth = 0;
        for (token, _) in self
            .tokens
            .iter()
            .zip(&self.is_cut)
            .filter(|(_, is_cut)| !**is_cut)
        {
            if let Some(indentation) = token.indentation {
                // The statement itself, and what stands for a function's body.
                depth = usize::from(indentation) + 2;
            }
            depth += match token.kind {
                Kind::Comma | Kind::Closing => 0,
                Kind::Opening => 2,
                Kind::FormatString => 2 * token.text.len(),
                _ => 1,
            };
            most = most.max(depth);
        }
        most as u64
    }
}

/// Only handing `self` to a function gives it no attribute that an outline would have.
fn tells(body: &[Token<'_>], receiver: Option<&Token<'_>>) -> bool {
    let is_receiver = |token: &Token<'_>| receiver.is_some_and(|it| it.text == token.text);
    body.iter().any(|token| token.kind == Kind::TellingWord)
        || body
            .windows(2)
            .any(|pair| pair[1].kind != Kind::Comma && is_receiver(&pair[0]))
}
