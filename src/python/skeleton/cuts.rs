//! Cutting out the annotations of parameters, and the bodies of functions that tell nothing.

use super::tokens::{Token, tokens_of};
use crate::python::conduct::{is_known_module, may_hide_by_order, reaches_known_calls};
use crate::python::outline::{is_telling_function, is_telling_word};

/// It has its lines where the module has them. `None` if the module may have some conduct.
pub(in crate::python) fn skeleton_of(source: &str) -> Option<String> {
    let tokens = tokens_of(source.as_bytes())?;
    if may_have_conduct(&tokens) || may_hide_by_order(source) {
        return None;
    }
    let mut skeleton = Skeleton {
        source,
        text: String::new(),
        done: 0,
    };
    let mut rest = &tokens[..];
    while let Some(start) = rest.iter().position(|token| token.is("def")) {
        // `async` may stand before it.
        let own = rest[..=start]
            .iter()
            .rev()
            .find_map(|token| token.indentation)?;
        let is_outside = |token: &Token<'_>| token.indentation.is_some_and(|it| it <= own);
        rest = &rest[start + 1..];
        let length = rest.iter().position(is_outside).unwrap_or(rest.len());
        skeleton.cut_function(&rest[..length])?;
        rest = &rest[length..];
    }
    Some(skeleton.text + &source[skeleton.done..])
}

fn may_have_conduct(tokens: &[Token<'_>]) -> bool {
    let mut statements = tokens.chunk_by(|_, next| next.indentation.is_none());
    statements.any(|statement| {
        let has = |is_it: fn(&[u8]) -> bool| statement.iter().any(|token| is_it(token.text));
        has(reaches_known_calls) || (has(|word| word == b"import") && has(is_known_module))
    })
}

struct Skeleton<'a> {
    source: &'a str,
    text: String,
    /// The bytes of the source that are copied or cut.
    done: usize,
}

impl Skeleton<'_> {
    /// `tokens` start with the function's name.
    fn cut_function(&mut self, tokens: &[Token<'_>]) -> Option<()> {
        let outermost = |sign| {
            tokens
                .iter()
                .position(|token| token.depth == 0 && token.is(sign))
        };
        let closing = outermost(")")?;
        let parameters = tokens.get(outermost("(")? + 1..closing)?;
        let after_parameters = &tokens[closing + 1..];
        // A lambda has commas and a colon of its own.
        let is_odd = |token: &Token<'_>| token.is("lambda") || is_telling_word(token.text);
        if parameters.iter().any(is_odd) {
            return Some(());
        }

        let is_sign = |token: &Token<'_>, sign| token.depth == 1 && token.is(sign);
        for parameter in parameters.split(|token| is_sign(token, ",")) {
            let before_default = parameter.split(|token| is_sign(token, "=")).next()?;
            if let Some(colon) = before_default.iter().position(|token| is_sign(token, ":")) {
                self.cut(&before_default[colon..])?;
            }
        }
        let receiver = parameters.iter().find(|token| !token.is("*"));
        if !is_telling_function(tokens[0].text) && !tells(after_parameters, receiver) {
            // To the parser, the empty lines in a string are one token.
            self.copy_up_to(after_parameters.first()?);
            self.text += ":'''";
            self.cut(after_parameters)?;
            self.text += "'''";
        }
        Some(())
    }

    fn copy_up_to(&mut self, token: &Token<'_>) {
        self.text += &self.source[self.done..token.start as usize];
        self.done = token.start as usize;
    }

    /// Only their line ends stay.
    fn cut(&mut self, tokens: &[Token<'_>]) -> Option<()> {
        self.copy_up_to(tokens.first()?);
        let end = tokens.last()?.end();
        let line_ends = memchr::memchr_iter(b'\n', &self.source.as_bytes()[self.done..end]).count();
        self.text.extend(std::iter::repeat_n('\n', line_ends));
        self.done = end;
        Some(())
    }
}

/// Only handing `self` to a function gives it no attribute that an outline would have.
fn tells(body: &[Token<'_>], receiver: Option<&Token<'_>>) -> bool {
    let is_receiver = |token: &Token<'_>| receiver.is_some_and(|it| it.text == token.text);
    body.iter().any(|token| is_telling_word(token.text))
        || body
            .windows(2)
            .any(|pair| is_receiver(&pair[0]) && !pair[1].is(","))
}
