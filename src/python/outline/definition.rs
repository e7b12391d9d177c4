//! The parts of an outline. Two are equal if they differ only in their lines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) type Bindings = BTreeMap<Box<str>, Binding>;

#[derive(Default, PartialEq, Eq)]
pub(crate) struct Outline {
    pub bindings: Bindings,
    /// In their order.
    pub star_imports: Vec<String>,
    pub listed: Option<Listed>,
    /// It makes or serves names that its source does not show.
    pub is_open: bool,
    /// It may make modules that have no file.
    pub adds_modules: bool,
    /// The names that its `__getattr__` knows, if it knows no others.
    pub served: BTreeSet<Box<str>>,
}

/// `__all__`.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct Listed {
    pub names: BTreeSet<Box<str>>,
    /// It has more, which only running the module would show.
    pub is_partial: bool,
}

#[derive(Clone, Eq)]
pub(crate) struct Binding {
    pub meaning: Meaning,
    pub intent: Intent,
    /// It is bound only under `if TYPE_CHECKING`.
    pub is_for_type_checkers: bool,
    pub line: usize,
}

impl PartialEq for Binding {
    fn eq(&self, other: &Self) -> bool {
        self.meaning == other.meaning
            && self.intent == other.intent
            && self.is_for_type_checkers == other.is_for_type_checkers
    }
}

/// Whether a name is there for others to use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    /// An import for the module's own use, a logger, a loop variable and the like.
    Incidental,
    Defined,
    Reexported,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Meaning {
    Function(Arc<Function>),
    Class(Arc<Class>),
    Property,
    /// A literal other than `None`.
    Constant,
    Reference(Reference),
    /// Any other value, or one of several.
    Unknown,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Reference {
    /// A dotted name in the same module.
    Local(Box<str>),
    Module(Box<str>),
    Imported {
        module: Arc<str>,
        name: Box<str>,
    },
}

#[derive(Default, PartialEq, Eq)]
pub(crate) struct Function {
    /// Without `self`. The positional ones come first.
    pub parameters: Vec<Parameter>,
    pub is_async: bool,
    /// Those that may change how it is called.
    pub decorators: Vec<Box<str>>,
}

#[derive(Eq)]
pub(crate) struct Parameter {
    pub name: Box<str>,
    pub passing: Passing,
    pub is_required: bool,
    pub line: usize,
}

impl PartialEq for Parameter {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.passing == other.passing
            && self.is_required == other.is_required
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    ByPosition,
    EitherWay,
    ByKeyword,
    /// `*args`.
    OtherPositions,
    /// `**kwargs`.
    OtherKeywords,
}

#[derive(PartialEq, Eq)]
pub(crate) struct Class {
    /// Dotted names as written. One that is no name is empty.
    pub bases: Vec<Box<str>>,
    pub members: Bindings,
    pub constructor: Constructor,
    /// It makes or serves members that its body does not show.
    pub is_open: bool,
}

#[derive(PartialEq, Eq)]
pub(crate) enum Constructor {
    Inherited,
    Known(Arc<Function>),
    Unknown,
}
