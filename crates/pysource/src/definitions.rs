//! What a module defines: its names, and the functions and classes behind them.

use crate::signature::Function;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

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
    /// The names that the module's `__getattr__` is seen to serve. If it may serve others, the module
    /// is dynamic.
    pub served: BTreeSet<Box<str>>,
    /// The names for which that function raises an error of their own, usually to say that they are gone.
    pub refused: BTreeSet<Box<str>>,
    /// The modules in which that function looks up any name that it is asked for.
    pub delegates: Vec<Box<str>>,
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
    /// The position of the binding's hint among the module's uses, if those were asked for.
    pub(crate) hint: Option<usize>,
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

#[derive(Clone, Debug, Eq)]
pub struct Class {
    /// The dotted names of the bases, as written. A base that is no name is empty.
    pub bases: Vec<Box<str>>,
    pub members: BTreeMap<Box<str>, Binding>,
    pub constructor: Constructor,
    /// The members that the class declares with `@abstractmethod`.
    pub abstract_methods: BTreeSet<Box<str>>,
    /// Whether the class makes or serves members that its body does not show.
    pub is_dynamic: bool,
    /// Whether some of those may be methods, and not only values that it assigns to `self`.
    pub may_gain_methods: bool,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constructor {
    Inherited,
    Known(Arc<Function>),
    Unknown,
}
