//! The `.py` files that differ, parsed on both sides.

use super::parser::{Parser, Request, WheelSource, source_of};
use crate::diff::files::{FileDelta, FileState};
use crate::diff::location::Location;
use crate::diff::paths::Tests;
use crate::diff::unexamined::Unexamined;
use crate::error::Result;
use crate::examine::ExaminedWheel;
use crate::limits::Limit;
use crate::python::{Module, Parsed, Unparsed};
use crate::sides::{Side, Sides};

/// A side is `None` if it has no such file.
pub(super) struct ChangedModule<'a>(pub Sides<Option<ParsedFile<'a>>>);

pub(super) struct ParsedFile<'a> {
    pub path: &'a str,
    pub is_test: bool,
    pub parsed: Parsed,
}

impl ParsedFile<'_> {
    pub fn module(&self) -> Option<&Module> {
        self.parsed.as_deref().ok()
    }
}

impl<'a> ChangedModule<'a> {
    pub fn all(
        files: &[FileDelta],
        tests: &Sides<Tests<'_>>,
        parser: &Parser<'a>,
    ) -> Result<Vec<Self>> {
        let wheels = parser.wheels;
        let mut sources = Vec::new();
        for file in files {
            if file.changes_content() || file.old_path().is_some() {
                sources.push(Sides {
                    old: python_source(&wheels.old, file.old_file()),
                    new: python_source(&wheels.new, file.new_file()),
                });
            }
        }
        sources.retain(|sides| sides.old.is_some() || sides.new.is_some());

        let mut requests = Vec::new();
        for sides in &sources {
            for side in [Side::Old, Side::New] {
                let source = sides.get(side).as_ref();
                requests.extend(source.map(|source| Request { side, source }));
            }
        }
        let mut results = parser.parse(&requests)?.into_iter();
        let mut take_result = |source: Option<WheelSource<'a>>, tests: &Tests<'_>| {
            let path = &source?.place.member.name;
            Some(ParsedFile {
                path,
                is_test: tests.contain(path),
                parsed: results.next()?,
            })
        };
        let mut changed = Vec::new();
        for sides in sources {
            changed.push(Self(Sides {
                old: take_result(sides.old, &tests.old),
                new: take_result(sides.new, &tests.new),
            }));
        }
        Ok(changed)
    }

    /// Nothing is lost with a removed module that is not parsed, nor with a test that cannot run.
    pub fn unexamined(&self) -> Option<Unexamined> {
        let new = self.0.new.as_ref()?;
        if let Err(cause) = &new.parsed {
            let unexamined = unexamined(Side::New, new.path, cause);
            return unexamined.filter(|it| it.limit.is_some() || !new.is_test);
        }
        let old = self.0.old.as_ref().filter(|old| !old.is_test)?;
        unexamined(Side::Old, old.path, old.parsed.as_ref().err()?)
    }
}

fn python_source<'a>(
    wheel: &'a ExaminedWheel<'_>,
    state: Option<&FileState>,
) -> Option<WheelSource<'a>> {
    let file = wheel.file(state?.member?);
    file.member.name.ends_with(".py").then(|| source_of(file))
}

/// `None` for a damaged member, which has an alert.
pub(super) fn unexamined(side: Side, path: &str, cause: &Unparsed) -> Option<Unexamined> {
    let mut location = Location::new(side, path);
    let (reason, limit) = match cause {
        Unparsed::Damaged | Unparsed::NotUtf8 => return None,
        Unparsed::PastLimit(excess) => (excess.to_string(), Some(excess.limit)),
        Unparsed::PastAllowance => {
            let reason = "is past the source that is parsed for a wheel of this size";
            (reason.to_owned(), Some(Limit::SourceSize))
        }
        Unparsed::Syntax { line, .. } => {
            location.line = Some(*line);
            (format!("is not valid Python 3, at line {line}"), None)
        }
    };
    Some(Unexamined {
        location,
        reason,
        limit,
    })
}
