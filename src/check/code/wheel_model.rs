//! The model of one wheel's modules, and findings about them.

use crate::check::subject::Subject;
use crate::error::Result;
use crate::examine::ExaminedFile;
use crate::python::{Model, ModuleIndex, NEWEST_MINOR, Parsed, Purpose, Reach, Source};
use crate::report::{Finding, Rule};
use crate::source::ReadBuffers;
use crate::text::{shorten, shorten_path};
use std::fmt::Display;

const LONGEST_CHAIN_TEXT: usize = 400;

pub(super) type WheelModel<'a, 'b> = Model<'b, ExaminedFile<'a>>;

pub(super) fn index<'a>(subject: &Subject<'a>) -> ModuleIndex<ExaminedFile<'a>> {
    let mut index = ModuleIndex::new();
    for (path, file) in &subject.site {
        index.add(path, *file);
    }
    index
}

pub(super) fn parse_all(
    sources: &[&Source<ExaminedFile<'_>>],
    subject: &Subject<'_>,
) -> Result<Vec<Parsed>> {
    let minor = subject.pythons.oldest_minor().unwrap_or(NEWEST_MINOR);
    let threads = &subject.wheel.contents.engine.threads;
    threads.try_map_with(sources, |buffers: &mut ReadBuffers, source| {
        subject
            .wheel
            .parse(source, Purpose::Imports { minor }, buffers)
    })
}

/// A module with source that is sure to be imported.
pub(super) struct Reached<'a> {
    pub name: &'a str,
    pub path: &'a str,
    pub parsed: &'a Parsed,
    reach: &'a Reach,
    position: usize,
}

impl<'a> Reached<'a> {
    pub fn all(reach: &'a Reach, model: &'a WheelModel<'_, '_>) -> Vec<Self> {
        let mut all = Vec::new();
        for (position, name) in reach.modules().enumerate() {
            if let (Some(source), Some(parsed)) = (model.index.source(name), model.parsed(name)) {
                let path = &source.place.member.name;
                all.push(Self {
                    name,
                    path,
                    parsed,
                    reach,
                    position,
                });
            }
        }
        all
    }

    /// It gives the file, the line and the chain of imports.
    pub fn finding(&self, rule: Rule, line: usize, fault: impl Display) -> Finding {
        let mut message = format!("{}, line {line}: {fault}", shorten_path(self.path));
        if let Some(chain) = self.reach.chain(self.position) {
            message += &format!(
                " (imported by way of {})",
                shorten(&chain, LONGEST_CHAIN_TEXT)
            );
        }
        Finding::new(rule, message)
            .with_path(self.path)
            .with_line(line)
    }
}
