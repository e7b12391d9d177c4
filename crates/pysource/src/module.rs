//! All that is known of one module from its source.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The result of parsing. A module is shared, since two versions of a package have most of their modules in common.
pub type Parsed = Result<Arc<Module>, Unparsed>;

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
    /// The first call that gives the module each capability.
    pub capabilities: BTreeMap<Capability, Call>,
    pub hidden_code: Vec<HiddenCode>,
    /// The newest syntax in the module that Python 3.7 lacks.
    pub newest_syntax: Option<NewSyntax>,
    /// Why Python refuses a module that the grammar accepts, as for a `return` outside a function.
    /// The other fields are complete all the same, so that a wrong verdict here hides no code.
    pub compile_error: Option<SyntaxError>,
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

#[derive(Debug)]
pub struct NewSyntax {
    /// The name of the construct, such as "`match` statement".
    pub what: String,
    /// The minor version of the first Python 3 that has the construct.
    pub since_minor: u8,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capability {
    Processes,
    Network,
    DynamicCode,
    NativeLibraries,
}

#[derive(Debug)]
pub struct Call {
    /// The function's full name, whatever it was imported as.
    pub function: String,
    pub line: usize,
}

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

/// What a module offers to those who import it. Lines do not count when two are compared.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Definitions {
    pub names: BTreeMap<Box<str>, Binding>,
    /// The modules of every `from … import *`, in order and under whatever condition. A name is
    /// empty if the import's dots lead above the top.
    pub star_imports: Vec<Arc<str>>,
    pub dunder_all: Option<DunderAll>,
    /// Whether the module makes or serves names that its source does not show.
    pub is_dynamic: bool,
    /// Whether the module may make modules that have no file.
    pub adds_modules: bool,
    /// The names that the module's `__getattr__` serves, if that serves no others.
    pub served: BTreeSet<Box<str>>,
}

/// `__all__`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct DunderAll {
    pub names: BTreeSet<Box<str>>,
    /// Whether the list has more names, which only running the module would show.
    pub is_partial: bool,
    /// Whether a star import may bring other names all the same, because the list is defined under
    /// a condition or is handed to a function.
    pub is_uncertain: bool,
}

#[derive(Clone, Debug, Eq)]
pub struct Binding {
    pub value: Value,
    pub intent: Intent,
    /// Whether the name is bound only under `if TYPE_CHECKING`.
    pub is_for_type_checkers: bool,
    pub line: usize,
}

impl PartialEq for Binding {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
            && self.intent == other.intent
            && self.is_for_type_checkers == other.is_for_type_checkers
    }
}

/// Whether a name is there for others to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// The name is an import for the module's own use, a logger, a loop variable or the like.
    Incidental,
    Defined,
    Reexported,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Function(Arc<Function>),
    Class(Arc<Class>),
    Property,
    /// A literal other than `None`.
    Constant,
    Reference(Reference),
    /// Any other value, or one of several.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    /// A dotted name in the same module.
    Local(Box<str>),
    Module(Box<str>),
    Imported {
        module: Arc<str>,
        name: Box<str>,
    },
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// The parameters without `self`. The positional ones come first.
    pub parameters: Vec<Parameter>,
    pub is_async: bool,
    /// The decorators that may change how the function is called.
    pub decorators: Vec<Box<str>>,
}

impl Function {
    /// The bytes that comparing this function with another may have to read.
    pub fn size(&self) -> usize {
        let parameters = self.parameters.iter().map(|parameter| &parameter.name);
        let names = parameters.chain(&self.decorators);
        names.map(|name| size_of::<Parameter>() + name.len()).sum()
    }
}

#[derive(Debug, Eq)]
pub struct Parameter {
    pub name: Box<str>,
    pub kind: ParameterKind,
    pub is_required: bool,
    pub line: usize,
}

impl PartialEq for Parameter {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.kind == other.kind && self.is_required == other.is_required
    }
}

/// The kinds have the names that Python's `inspect` gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    PositionalOnly,
    PositionalOrKeyword,
    KeywordOnly,
    /// `*args`.
    VarPositional,
    /// `**kwargs`.
    VarKeyword,
}

#[derive(Debug, Eq)]
pub struct Class {
    /// The dotted names of the bases, as written. A base that is no name is empty.
    pub bases: Vec<Box<str>>,
    pub members: BTreeMap<Box<str>, Binding>,
    pub constructor: Constructor,
    /// Whether the class makes or serves members that its body does not show.
    pub is_dynamic: bool,
    /// The units of budget that the class took to build, which bound the work of comparing it.
    pub(crate) cost: u64,
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.bases == other.bases
            && self.members == other.members
            && self.constructor == other.constructor
            && self.is_dynamic == other.is_dynamic
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Constructor {
    Inherited,
    Known(Arc<Function>),
    Unknown,
}
