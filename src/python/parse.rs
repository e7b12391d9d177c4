//! Giving a source to ruff's parser, within the limits.

use super::index::Source;
use super::module::{Module, NewSyntax, Parsed, Unparsed};
use super::skeleton::skeleton_of;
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
/// Nearly all modules are so shallow that they fit in a thread's own stack, which saves mapping one.
const SHALLOW_DEPTH: u64 = 60;
const SHALLOW_STACK_SIZE: usize = 1 << 20;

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
    let parse_within_limit = |text: &str| {
        let depth = depth::estimate(text, limits.get(Limit::SourceNesting));
        check(Limit::SourceNesting, depth)?;
        let parse = || parse_text(source, text, purpose);
        if depth <= SHALLOW_DEPTH {
            stacker::maybe_grow(SHALLOW_STACK_SIZE, STACK_SIZE, parse)
        } else {
            stacker::grow(STACK_SIZE, parse)
        }
    };
    // What a package offers depends on the names that its functions use.
    if matches!(purpose, Purpose::Comparison)
        && !source.is_package
        && let Some(skeleton) = skeleton_of(&text)
        && let Ok(module) = parse_within_limit(&skeleton)
    {
        return Ok(module);
    }
    parse_within_limit(&text)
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the module has a skeleton, which then gives what the whole does.
    fn is_cut_without_loss(text: &str) -> bool {
        let source = Source {
            name: "demo.m".to_owned(),
            is_package: false,
            is_stub: false,
            place: (),
        };
        let parse = |text| parse_text(&source, text, Purpose::Comparison);
        let (Some(skeleton), Ok(whole)) = (skeleton_of(text), parse(text)) else {
            return false;
        };
        let Ok(cut) = parse(&skeleton) else {
            panic!("no Python:\n{skeleton}");
        };
        let lines =
            |module: &Module| Vec::from_iter(module.outline.bindings.values().map(|it| it.line));
        assert!(
            cut.outline == whole.outline && lines(&cut) == lines(&whole),
            "{text}"
        );
        assert!(
            whole.conduct.capabilities.is_empty() && whole.conduct.hidden.is_empty(),
            "{text}"
        );
        true
    }

    #[test]
    fn a_skeleton_has_the_outline_of_its_module() {
        let headers = [
            "self",
            "self, a: b[c, d] = {1: 2}, *e: f",
            "self, a: b <= c",
            "self, a=lambda b, c: d",
            "self,\n a: b[\nc], # )\n",
        ];
        let bodies = [
            "return f(self, 1)",
            "self.x = 1",
            "(self).x = 1",
            "for self.x in y: pass",
            "global g; g = 1",
            "setattr(self, a, 1)",
            "globals()[a] = 1",
            "sys.modules[a] = 1",
            "'''\ndef f(): \\''''",
            "x = f'{{{a.b!r}'",
            "def g(): self.y = 1",
        ];
        for name in ["def m", "async def m", "def __new__", "def m[T: (a, b)]"] {
            for header in headers {
                for body in bodies {
                    let text = format!(
                        "class A:\n {name}({header}) -> a[\nb]:\n  {body}\n# c\n\n z = 1\ndef f(): pass\ny = 1"
                    );
                    assert!(is_cut_without_loss(&text), "{text}");
                    assert!(is_cut_without_loss(&text.replace('\n', "\r\n")), "{text}");
                }
            }
        }
    }

    #[test]
    fn no_conduct_is_cut_away() {
        let blanks = format!("a;{}b()", " ".repeat(200));
        for body in [
            "exec(a)",
            "ｅxec(a)",
            "# c\r exec(a)",
            "f'{exec(a)}'",
            "f'{\"}\"+'a'+exec(a)+''}'",
            "a; from os import system as s; s(a)",
            "getattr(builtins, '\\x65xec')(a)",
            "__import__('os').system(a)",
            "'\u{202e}'; a",
            &blanks,
        ] {
            assert!(
                skeleton_of(&format!("import builtins\ndef f():\n {body}\n")).is_none(),
                "{body}"
            );
        }
    }

    #[test]
    #[ignore = "it needs PYTHON_SOURCES, a folder of real code"]
    fn real_modules_lose_nothing() {
        let entries = walkdir::WalkDir::new(std::env::var_os("PYTHON_SOURCES").unwrap())
            .into_iter()
            .flatten();
        let paths = entries.filter(|entry| {
            entry
                .path()
                .extension()
                .is_some_and(|it| it == "py" || it == "pyi")
        });
        let texts = paths.filter_map(|entry| std::fs::read_to_string(entry.path()).ok());
        let results = Vec::from_iter(
            texts.map(|text| stacker::grow(STACK_SIZE, || is_cut_without_loss(&text))),
        );
        let cut = results.iter().filter(|is_cut| **is_cut).count();
        println!("{cut} of {} modules have a skeleton", results.len());
        assert!(cut > 0);
    }
}
