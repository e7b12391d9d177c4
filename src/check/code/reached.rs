//! The modules that are sure to be imported, and findings about them.

use crate::python::Code;
use crate::report::{Finding, Rule};
use crate::text::{shorten, shorten_path};
use pysource::{FileId, Module, Reach, Sources};
use std::fmt::Display;

/// An import chain with more modules than this is shown without its middle.
const LONGEST_CHAIN: usize = 8;
const LONGEST_CHAIN_TEXT: usize = 400;

pub(super) struct Reached<'a> {
    pub code: &'a Code<'a>,
    pub reach: Reach<'a>,
    /// The minor version of the oldest Python 3 that the wheel allows.
    pub minor: u8,
}

impl<'a> Reached<'a> {
    /// The name and file of each reached module that has source.
    pub fn files(&self) -> impl Iterator<Item = (&'a str, FileId)> {
        let names = self.reach.modules().iter();
        names.filter_map(|name| Some((*name, self.code.index().file(name)?)))
    }

    /// The name and parsed form of each reached module that could be parsed.
    pub fn modules(&self) -> impl Iterator<Item = (&'a str, &'a Module)> {
        let names = self.reach.modules().iter();
        names.filter_map(|name| Some((*name, self.code.module(name)?)))
    }

    /// A finding that gives the file, the line and the chain of imports.
    pub fn finding(
        &self,
        rule: Rule,
        module: &'a str,
        line: usize,
        fault: impl Display,
    ) -> Finding {
        let file = self.code.index().file(module);
        let path = file.map_or("", |file| self.code.path(file));
        let mut message = format!("{}, line {line}: {fault}", shorten_path(path));
        let mut chain = self.reach.chain(module);
        if chain.len() > LONGEST_CHAIN {
            chain.splice(LONGEST_CHAIN / 2..chain.len() - LONGEST_CHAIN / 2, ["…"]);
        }
        if chain.len() > 1 {
            let chain = chain.join(" → ");
            let chain = shorten(&chain, LONGEST_CHAIN_TEXT);
            message += &format!(" (imported by way of {chain})");
        }
        Finding::new(rule, message).with_path(path).with_line(line)
    }
}
