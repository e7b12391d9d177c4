//! Giving a source to ruff's parser, within the limits.

use super::collect;
use super::depth;
use super::index::Source;
use super::module::{Module, NewSyntax, Unparsed};
use crate::format::lines::line_at;
use crate::limits::{Limit, Limits};
use ruff_python_ast::PythonVersion;
use ruff_python_parser::{Mode, ParseOptions, UnsupportedSyntaxError, parse_unchecked};

/// The minor versions of Python 3 that the parser can tell apart.
pub(crate) const OLDEST_MINOR: u8 = 7;
pub(crate) const NEWEST_MINOR: u8 = 15;

/// Enough to visit and drop a tree as deep as the limit can be set, even without optimization.
const STACK_SIZE: usize = 16 << 20;

pub(crate) fn is_standard_library(minor: u8, top_level_name: &str) -> bool {
    ruff_python_stdlib::sys::is_known_standard_library(minor, top_level_name)
}

/// `minor` is that of the Python 3 whose lack of newer syntax is noted.
pub(crate) fn parse<Place>(
    source: &Source<Place>,
    bytes: &[u8],
    minor: u8,
    limits: &Limits,
) -> Result<Module, Unparsed> {
    let check = |limit, amount| limits.check(limit, amount).map_err(Unparsed::PastLimit);
    check(Limit::SourceSize, bytes.len() as u64)?;
    let text = str::from_utf8(bytes).map_err(|_| Unparsed::NotUtf8)?;
    if let Some(depth) = depth::above(limits.get(Limit::SourceNesting), text) {
        check(Limit::SourceNesting, depth)?;
    }
    stacker::grow(STACK_SIZE, || parse_text(source, text, minor))
}

fn parse_text<Place>(source: &Source<Place>, text: &str, minor: u8) -> Result<Module, Unparsed> {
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
    let mut module = collect::module(source, statements.unwrap_or_default(), text);
    module.new_syntax = newest(parsed.unsupported_syntax_errors(), text);
    Ok(module)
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
