//! What is known of one module from its source.

use super::conduct::Conduct;
use super::outline::Outline;
use crate::limits::Excess;
use foldhash::HashSet;
use std::sync::Arc;

/// Shared, since two versions of a package have most of their modules in common.
pub(crate) type Parsed = Result<Arc<Module>, Unparsed>;

#[derive(Default)]
pub(crate) struct Module {
    /// All that some statement may bind at the top level, under whatever condition.
    pub names: HashSet<Box<str>>,
    /// The plain statements at the top level, which run whenever the module is imported.
    pub imports: Vec<Import>,
    /// The modules of every `from … import *`, under whatever condition.
    pub star_imports: Vec<String>,
    /// It makes names in ways that only running it would show.
    pub may_have_any_name: bool,
    /// Likewise for the modules below it.
    pub may_have_any_module: bool,
    /// The newest syntax that the Python for which it was parsed lacks.
    pub new_syntax: Option<NewSyntax>,
    /// These two are empty unless it was parsed for a comparison.
    pub outline: Outline,
    pub conduct: Conduct,
}

/// `import module`, or `from module import names`.
#[derive(Clone)]
pub(crate) struct Import {
    /// Dotted and absolute.
    pub module: String,
    pub names: Vec<Box<str>>,
    pub line: usize,
}

pub(crate) struct NewSyntax {
    /// Such as "`match` statement".
    pub what: String,
    /// The minor version of the first Python 3 that has it.
    pub since_minor: u8,
    pub line: usize,
}

/// Why nothing is known of a module.
#[derive(Clone)]
pub(crate) enum Unparsed {
    PastLimit(Excess),
    /// A comparison has parsed as much of its wheel as it may.
    PastAllowance,
    NotUtf8,
    /// Its bytes cannot be had from the archive.
    Damaged,
    /// No Python 3 accepts it.
    Syntax {
        message: String,
        line: usize,
    },
}
