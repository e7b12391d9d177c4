//! All that is known of one module from its source.

use crate::capability::Capability;
use crate::definitions::Definitions;
use crate::uses::Uses;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The result of parsing. A module is shared, since two versions of a package have most of their modules in common.
pub type Parsed = Result<Arc<Module>, Unparsed>;

/// How much of a module is kept. Uses take about as much time and memory again as the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Definitions,
    Uses,
}

/// Why nothing is known of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unparsed {
    /// The grammar of no Python 3 accepts the module, so it cannot run.
    Syntax(SyntaxError),
    /// The module declares an encoding by which it cannot be decoded here. Python may be able to.
    Encoding,
    /// A script has NUL bytes and is no Python as a whole. Python may run it all the same, since it
    /// also takes a ZIP file, and before 3.12 skipped the rest of a line after a NUL.
    BinaryScript,
    /// The caller found the file too large to read.
    TooLarge,
    /// The caller could not get the file's bytes.
    Unreadable,
    TooManyTokens,
    TooDeep,
    OverBudget,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct Module {
    pub definitions: Definitions,
    /// The imports of every scope.
    pub imports: Vec<Import>,
    /// The attributes that the module sets on what it imports.
    pub assignments: Vec<Assignment>,
    /// What the code does with names. The lists are empty unless [`Detail::Uses`] was asked for.
    pub uses: Uses,
    /// The first call that gives the module each capability.
    pub capabilities: BTreeMap<Capability, Call>,
    pub call_graph: CallGraph,
    pub hidden_code: Vec<HiddenCode>,
    /// The newest syntax in the module that Python 3.7 lacks.
    pub newest_syntax: Option<NewSyntax>,
    pub on_import: OnImport,
    /// Why Python refuses a module that the grammar accepts, as for a `return` outside a function.
    /// The other fields are complete all the same, so that a wrong verdict here hides no code.
    pub compile_error: Option<SyntaxError>,
}

/// What the statements do that are sure to run when the module is imported, those of its classes included.
#[derive(Debug, Default)]
pub struct OnImport {
    /// The newest thing that is evaluated and that Python 3.7 lacks, such as `int | None`.
    pub newest_feature: Option<NewSyntax>,
    /// The files that are read, by their paths in site-packages.
    pub data_files: Vec<Literal>,
    /// The string that `__version__` has in the end.
    pub version: Option<Literal>,
}

/// A text that the source fixes.
#[derive(Debug)]
pub struct Literal {
    pub text: Box<str>,
    pub line: usize,
}

/// `import module`, or `from module import names`.
#[derive(Clone, Debug)]
pub struct Import {
    /// The absolute dotted name.
    pub module: Arc<str>,
    /// A star import has the one name `*`.
    pub names: Box<[Box<str>]>,
    pub timing: Timing,
    pub line: usize,
}

/// When an import runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The import is a plain statement at the top level.
    Always,
    /// The import is such a statement, and `__lazy_modules__` may put it off from Python 3.15 on.
    UnlessLazy,
    /// The import is under a condition, in a function, or marked `lazy`.
    Sometimes,
}

impl Import {
    /// Whether importing its module runs this import in Python 3.`minor`.
    pub fn is_sure_in(&self, minor: u8) -> bool {
        self.timing == Timing::Always || (self.timing == Timing::UnlessLazy && minor < 15)
    }

    /// The imported names, without a star.
    pub fn named(&self) -> impl Iterator<Item = &str> {
        let names = self.names.iter().map(|name| &**name);
        names.filter(|name| *name != "*")
    }
}

/// `owner.name = …`, `setattr(owner, name, …)` or `sys.modules["owner.name"] = …`.
#[derive(Debug)]
pub struct Assignment {
    /// The absolute dotted name under which the owner was imported.
    pub owner: Box<str>,
    /// The name is `None` if it is computed.
    pub name: Option<Box<str>>,
}

#[derive(Clone, Debug)]
pub struct NewSyntax {
    /// The name of the construct, such as "`match` statement".
    pub what: String,
    /// The minor version of the first Python 3 that has the construct.
    pub since_minor: u8,
    pub line: usize,
}

#[derive(Debug)]
pub struct Call {
    /// The function's full name, whatever it was imported as.
    pub function: Arc<str>,
    pub line: usize,
}

/// Which of a module's functions calls what. A name of the module's own starts with a dot, as in
/// `.Client.send`. Of the standard library, only the calls that start a process or connect are kept.
#[derive(Debug, Default)]
pub struct CallGraph {
    /// The first call of each function, by the body that makes it. A body goes by its dotted name in
    /// the module, which is [`TOP_LEVEL`] for the code that runs on import. One without calls is left out.
    pub bodies: BTreeMap<Box<str>, Box<[Call]>>,
    /// For each variable of the module that holds the result of a call, what was called.
    pub instances: BTreeMap<Box<str>, Arc<str>>,
}

/// The name of a module's own body in a [`CallGraph`].
pub const TOP_LEVEL: &str = "";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hiding {
    /// Decoded or decompressed data is run.
    Encoded,
    BehindBlanks,
    BehindBidirectionalControl,
}

#[derive(Debug)]
pub struct HiddenCode {
    pub hiding: Hiding,
    pub line: usize,
    /// The text identifies the same code in another version.
    pub text: Box<str>,
}
