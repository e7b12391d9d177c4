//! What a module does with names, and what its source says of the values behind them.
//!
//! Nothing here depends on other modules, so the same uses can be judged against two versions of a
//! dependency.

use crate::definitions::Binding;
use crate::signature::Arguments;
use foldhash::HashMap;
use ruff_python_ast::name::Name;
use std::ops::{BitOr, BitOrAssign};
use std::sync::Arc;

/// Positions in the lists of [`Uses`].
pub(crate) type TermId = usize;
pub(crate) type HintId = usize;
pub(crate) type BlockId = usize;

/// Every module has these two terms, and this block.
pub(crate) const UNKNOWN: TermId = 0;
pub(crate) const STANDARD: TermId = 1;
pub(crate) const MODULE_BLOCK: BlockId = 0;

#[derive(Debug, Default)]
pub struct Uses {
    /// The uses in the order in which Python evaluates them.
    pub(crate) all: Vec<Use>,
    pub(crate) terms: Vec<Term>,
    pub(crate) hints: Vec<Hint>,
    pub(crate) blocks: Vec<Block>,
    /// The attributes that the module assigns on anything but `self`, each with its owner.
    pub(crate) stores: Vec<(TermId, Name)>,
    /// What the `__getattr__` functions that are made here do with the names of other modules. A key
    /// is a dotted name, and its value says whether the name is served.
    pub(crate) served_elsewhere: HashMap<Box<str>, bool>,
}

impl Uses {
    /// The modules that are imported or named by a dotted path, each with the name that is taken
    /// from it, if any.
    pub fn imported_names(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.all.iter().filter_map(|usage| match &usage.kind {
            UseKind::Import { module, name } => Some((&**module, name.as_deref())),
            UseKind::Path(path) => Some((&**path, None)),
            _ => None,
        })
    }

    pub(crate) fn function(&self, hint: HintId) -> Option<&FunctionHint> {
        match &self.hints[hint] {
            Hint::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The nearest `def` that a block is in.
    pub(crate) fn function_around(&self, block: BlockId) -> Option<HintId> {
        self.outward(block).find_map(|(_, kind)| match kind {
            BlockKind::Function(hint) => *hint,
            _ => None,
        })
    }

    /// A block and then each block around it.
    pub(crate) fn outward(&self, block: BlockId) -> impl Iterator<Item = (BlockId, &BlockKind)> {
        let parent = |id: &BlockId| (*id != MODULE_BLOCK).then(|| self.blocks[*id].parent);
        std::iter::successors(Some(block), parent).map(|id| (id, &self.blocks[id].kind))
    }
}

#[derive(Debug)]
pub(crate) struct Use {
    pub kind: UseKind,
    pub block: BlockId,
    pub line: usize,
}

#[derive(Debug)]
pub(crate) enum UseKind {
    Import {
        module: Arc<str>,
        name: Option<Name>,
    },
    Attribute {
        owner: TermId,
        name: Name,
    },
    Call {
        callee: TermId,
        arguments: Arguments,
    },
    /// A class statement with bases, whose methods may override theirs.
    Subclass(HintId),
    /// A string such as `"a.b.C"` or `"a.b:C"`.
    Path(Box<str>),
}

/// An expression in which local names are replaced by what they are bound to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Unknown,
    /// A literal, or anything that comes from the standard library.
    Standard,
    Module(Box<str>),
    /// The module itself, in which a name from a star import is looked up.
    ThisModule,
    /// A function or class of this module.
    Defined(HintId),
    Attribute(TermId, Name),
    /// What calling the term returns.
    Result(TermId),
    /// An instance of a class or of one of its subclasses.
    Instance(TermId),
    /// `super()` in a class.
    Super(HintId),
    /// A container of values, as `list[T]` is.
    Wrapped(Wrapper, TermId),
    /// What a `for`, a subscript, an `await` or a `with` takes out of the term.
    Unwrapped(Wrapper, TermId),
    Either(TermId, TermId),
    /// The value where `isinstance(value, class)` is false.
    Except {
        value: TermId,
        class: TermId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrapper {
    Iterable,
    Mapping,
    Awaitable,
    ContextManager,
}

/// What is known of a [`Binding`] beside its [`Value`](crate::Value).
#[derive(Debug)]
pub(crate) enum Hint {
    Variable { value: TermId, guard: Guard },
    Function(Box<FunctionHint>),
    Class(Box<ClassHint>),
}

#[derive(Debug)]
pub(crate) struct FunctionHint {
    pub name: Name,
    pub binding: Binding,
    pub kind: FunctionKind,
    pub returns: TermId,
    /// Whether the result has the class on which the method is called, as `-> Self` says.
    pub returns_receiver: bool,
    /// The guard that testing the function's result is.
    pub guard: Guard,
    /// Whether this is a private function that nothing in its module names or decorates.
    pub is_unnamed: bool,
    /// Whether the method calls the one that it overrides, which shows that a base has one.
    pub calls_super: bool,
    pub forwarding: Option<Forwarding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FunctionKind {
    Plain,
    /// A method of the class with this hint.
    Method(HintId),
    ClassMethod(HintId),
    StaticMethod(HintId),
}

/// The one call to which a function passes its `**kwargs`.
#[derive(Debug)]
pub(crate) struct Forwarding {
    pub callee: TermId,
    /// The keywords that the function takes out first.
    pub popped: Vec<Name>,
}

#[derive(Debug)]
pub(crate) struct ClassHint {
    pub name: Name,
    pub binding: Binding,
    /// One term for each of [`Class::bases`](crate::Class::bases).
    pub bases: Vec<TermId>,
    pub metaclass: TermId,
    /// Whether the class names `ABC` or `ABCMeta`, which make abstract methods binding.
    pub is_abc: bool,
}

/// A run of code that has the same conditions throughout.
#[derive(Debug)]
pub(crate) struct Block {
    pub parent: BlockId,
    pub kind: BlockKind,
}

#[derive(Debug)]
pub(crate) enum BlockKind {
    Module,
    /// The body of a `def`, or of a `lambda`, which has no hint.
    Function(Option<HintId>),
    /// A branch or a loop.
    Conditional(Guard),
    /// The body of a `try`, or of a `with` that swallows errors.
    Try {
        caught: Failures,
        /// The failures whose handler ends by raising an error of its own.
        reraised: Failures,
    },
    /// Code that runs only if the `Try` block `of` has failed.
    Fallback {
        of: BlockId,
        caught: Failures,
    },
    /// The `else` of the `Try` block `of`.
    Success {
        of: BlockId,
    },
    /// Code that only type checkers read.
    Unevaluated,
}

/// What a condition may protect the code under it from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Guard {
    pub failures: Failures,
    /// The names in the condition that are defined elsewhere, and may be guards themselves.
    pub names: Vec<TermId>,
}

/// A set of the ways in which a use can fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Failures(u8);

impl Failures {
    pub const NONE: Self = Self(0);
    /// `ModuleNotFoundError`.
    pub const MODULE: Self = Self(1);
    /// Any other `ImportError`.
    pub const IMPORTED_NAME: Self = Self(2);
    /// `AttributeError` on a module.
    pub const MODULE_ATTRIBUTE: Self = Self(4);
    /// `AttributeError` on a class or an instance.
    pub const MEMBER: Self = Self(8);
    /// `TypeError`.
    pub const CALL: Self = Self(16);
    /// `NameError`, for a name that a star import brought.
    pub const GLOBAL: Self = Self(32);
    pub const ALL: Self = Self(63);

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Failures {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Failures {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
