//! Giving a source to ruff's parser, within the limits.

use super::index::Source;
use super::module::{Module, NewSyntax, Parsed, Unparsed};
use super::skeleton::{Skeleton, skeleton_of};
use super::standard_library::NEWEST_MINOR;
use super::syntax::Lines;
use super::{collect, conduct, depth, outline};
use crate::format::lines::line_at;
use crate::limits::{Limit, Limits};
use ruff_python_ast::{Mod, PythonVersion, Stmt};
use ruff_python_parser::{Mode, ParseOptions, UnsupportedSyntaxError, parse_unchecked};
use std::borrow::Cow;
use std::sync::Arc;

/// Enough to parse, visit and drop a tree, even without optimization.
const LEAST_STACK_SIZE: usize = 512 << 10;
const STACK_PER_LEVEL: usize = 8 << 10;
/// So much still fits in a thread's own stack.
const MOST_UNESTIMATED_DEPTH: u64 = 350;

type Tree = ruff_python_parser::Parsed<Mod>;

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
    limits
        .check(Limit::SourceSize, bytes.len() as u64)
        .map_err(Unparsed::PastLimit)?;
    let text = match (str::from_utf8(bytes), purpose) {
        (Ok(text), _) => Cow::Borrowed(text),
        (Err(_), Purpose::Imports { .. }) => return Err(Unparsed::NotUtf8),
        // One byte of Latin-1 in a comment must not keep a module from a reviewer.
        (Err(_), Purpose::Comparison) => String::from_utf8_lossy(bytes),
    };
    // What a package offers depends on the names that its functions use.
    if matches!(purpose, Purpose::Comparison)
        && !source.is_package
        && let Some(skeleton) = skeleton_of(&text)
        && let Ok(module) = parse_skeleton(source, &skeleton, limits)
    {
        return Ok(module);
    }
    let depth = depth_within_limit(&text, limits)?;
    with_stack_for(depth, || parse_text(source, &text, purpose))
}

fn depth_within_limit(text: &str, limits: &Limits) -> Result<u64, Unparsed> {
    let depth = depth::estimate(text, limits.get(Limit::SourceNesting));
    limits
        .check(Limit::SourceNesting, depth)
        .map_err(Unparsed::PastLimit)?;
    Ok(depth)
}

/// Nearly all modules are so shallow that they fit in a thread's own stack, which saves mapping one.
fn with_stack_for(depth: u64, parse: impl FnOnce() -> Parsed) -> Parsed {
    let needed = LEAST_STACK_SIZE + depth as usize * STACK_PER_LEVEL;
    stacker::maybe_grow(needed, needed, parse)
}

fn parse_skeleton<Place>(source: &Source<Place>, skeleton: &Skeleton, limits: &Limits) -> Parsed {
    let mut depth = skeleton.most_depth;
    // The estimate takes another pass over the text.
    if depth > limits.get(Limit::SourceNesting).min(MOST_UNESTIMATED_DEPTH) {
        depth = depth_within_limit(&skeleton.text, limits)?;
    }
    with_stack_for(depth, || {
        let tree = tree_of(&skeleton.text, NEWEST_MINOR)?;
        Ok(Arc::new(outlined(
            source,
            statements_of(&tree),
            &skeleton.lines,
        )))
    })
}

fn parse_text<Place>(source: &Source<Place>, text: &str, purpose: Purpose) -> Parsed {
    let mut module;
    match purpose {
        Purpose::Imports { minor } => {
            let tree = tree_of(text, minor)?;
            module = collect::module(source, statements_of(&tree), text);
            module.new_syntax = newest(tree.unsupported_syntax_errors(), text);
        }
        Purpose::Comparison => {
            let tree = tree_of(text, NEWEST_MINOR)?;
            let lines = Lines::of(text);
            module = outlined(source, statements_of(&tree), &lines);
            conduct::add_calls(statements_of(&tree), text, &lines, &mut module.conduct);
            conduct::add_displaced_code(tree.tokens(), text, &lines, &mut module.conduct);
        }
    }
    Ok(Arc::new(module))
}

fn tree_of(text: &str, minor: u8) -> Result<Tree, Unparsed> {
    let version = PythonVersion { major: 3, minor };
    let options = ParseOptions::from(Mode::Module).with_target_version(version);
    let tree = parse_unchecked(text, options);
    match tree.errors().first() {
        Some(error) => Err(Unparsed::Syntax {
            message: error.error.to_string(),
            line: line_at(text.as_bytes(), error.location.start().to_usize()),
        }),
        None => Ok(tree),
    }
}

fn statements_of(tree: &Tree) -> &[Stmt] {
    tree.syntax().as_module().map_or(&[], |module| &module.body)
}

fn outlined<Place>(source: &Source<Place>, statements: &[Stmt], lines: &Lines) -> Module {
    let outline = outline::of_module(source, statements, lines);
    Module {
        star_imports: outline.star_imports.clone(),
        outline,
        ..Module::default()
    }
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
        let cut = match parse_skeleton(&source, &skeleton, &Limits::new()) {
            Ok(cut) => cut,
            Err(Unparsed::PastLimit(_)) => return false,
            Err(_) => panic!("no Python:\n{}", skeleton.text),
        };
        assert!(
            skeleton.most_depth >= depth::estimate(&skeleton.text, u64::MAX),
            "{text}"
        );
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
            texts.map(|text| stacker::grow(16 << 20, || is_cut_without_loss(&text))),
        );
        let cut = results.iter().filter(|is_cut| **is_cut).count();
        println!("{cut} of {} modules have a skeleton", results.len());
        assert!(cut > 0);
    }
}
