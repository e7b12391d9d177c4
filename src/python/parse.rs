//! Giving a source to ruff's parser, within the limits.

use super::index::Source;
use super::module::{Module, NewSyntax, Parsed, Unparsed};
use super::standard_library::NEWEST_MINOR;
use super::syntax::Lines;
use super::{collect, conduct, depth, outline};
use crate::format::lines::line_at;
use crate::limits::{Limit, Limits};
use ruff_python_ast::PythonVersion;
use ruff_python_parser::{Mode, ParseOptions, UnsupportedSyntaxError, parse_unchecked};
use std::borrow::Cow;
use std::sync::Arc;

/// Enough to visit and drop a tree as deep as the limit can be set, even without optimization.
const STACK_SIZE: usize = 16 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// `minor` is that of the Python 3 whose lack of newer syntax is noted.
    Imports { minor: u8 },
    /// Only its outline, its conduct and its star imports.
    Comparison,
}

pub(crate) fn parse<Place>(
    source: &Source<Place>,
    bytes: &[u8],
    purpose: Purpose,
    limits: &Limits,
) -> Parsed {
    let check = |limit, amount| limits.check(limit, amount).map_err(Unparsed::PastLimit);
    check(Limit::SourceSize, bytes.len() as u64)?;
    let text = match (str::from_utf8(bytes), purpose) {
        (Ok(text), _) => Cow::Borrowed(text),
        (Err(_), Purpose::Imports { .. }) => return Err(Unparsed::NotUtf8),
        // One byte of Latin-1 in a comment must not keep a module from a reviewer.
        (Err(_), Purpose::Comparison) => String::from_utf8_lossy(bytes),
    };
    if let Some(depth) = depth::above(limits.get(Limit::SourceNesting), &text) {
        check(Limit::SourceNesting, depth)?;
    }
    stacker::grow(STACK_SIZE, || parse_text(source, &text, purpose))
}

fn parse_text<Place>(source: &Source<Place>, text: &str, purpose: Purpose) -> Parsed {
    let minor = match purpose {
        Purpose::Imports { minor } => minor,
        Purpose::Comparison => NEWEST_MINOR,
    };
    let version = PythonVersion { major: 3, minor };
    let options = ParseOptions::from(Mode::Module).with_target_version(version);
    let parsed = parse_unchecked(text, options);
    if let Some(error) = parsed.errors().first() {
        return Err(Unparsed::Syntax {
            message: error.error.to_string(),
            line: line_at(text.as_bytes(), error.location.start().to_usize()),
        });
    }
    let statements = parsed.syntax().as_module().map(|module| &module.body[..]);
    let statements = statements.unwrap_or_default();
    let mut module = Module::default();
    match purpose {
        Purpose::Imports { .. } => {
            module = collect::module(source, statements, text);
            module.new_syntax = newest(parsed.unsupported_syntax_errors(), text);
        }
        Purpose::Comparison => {
            let lines = Lines::of(text);
            module.outline = outline::of_module(source, statements, &lines);
            module.star_imports = module.outline.star_imports.clone();
            conduct::add_calls(statements, text, &lines, &mut module.conduct);
            conduct::add_displaced_code(parsed.tokens(), text, &lines, &mut module.conduct);
        }
    }
    Ok(Arc::new(module))
}

fn newest(errors: &[UnsupportedSyntaxError], text: &str) -> Option<NewSyntax> {
    // Of equal ones, `max_by_key` gives the last.
    let error = errors.iter().rev().max_by_key(|error| since_minor(error))?;
    let message = error.to_string();
    let (what, _) = message.split_once(" on Python ")?;
    Some(NewSyntax {
        what: what.trim_start_matches("Cannot use ").to_owned(),
        since_minor: since_minor(error)?,
        line: line_at(text.as_bytes(), error.range.start().to_usize()),
    })
}

/// The parser gives the version only in its message.
fn since_minor(error: &UnsupportedSyntaxError) -> Option<u8> {
    let message = error.to_string();
    let (_, minor) = message.rsplit_once("added in Python 3.")?;
    minor.trim_end_matches(')').parse().ok()
}
