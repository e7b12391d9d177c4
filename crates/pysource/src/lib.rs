//! A model of Python source: what each module defines, imports and calls. No code is run, and no
//! file is read.
//!
//! 1. [`Text`] decodes a file and measures what parsing it will cost.
//! 2. [`Text::parse`] walks the syntax tree once, drops it, and gives a [`Module`].
//! 3. The caller keeps modules behind the trait [`Sources`], and names them in a [`ModuleIndex`].
//! 4. A [`Resolver`] says whether a module or a name is present, absent or unknown.
//! 5. A [`BreakFinder`] tries the [`Uses`] of a module on two versions of its dependencies.
//! 6. [`Actions`] follows calls to those that start a process or connect.
//!
//! All of this work is charged to a [`Budget`], so that a small input cannot be a costly one.
//!
//! ```
//! use pysource::{Budget, Capability, Detail, Identity, ParseLimits, Text};
//!
//! let bytes = b"from os import system as run\ndef build():\n    run('make')\n";
//! let limits = ParseLimits { tokens: 1_000, nesting: 100 };
//! let budget = Budget::new(10_000);
//! let identity = Identity::of_path("demo/tools.py");
//! let module = Text::read(bytes, &identity, limits, &budget)?.parse(Detail::Definitions)?;
//! assert!(module.definitions.names.contains_key("build"));
//! assert_eq!(&*module.capabilities[&Capability::Processes].function, "os.system");
//! # Ok::<(), pysource::Unparsed>(())
//! ```

#![allow(missing_docs, reason = "many items say all in their names")]

mod actions;
mod breaks;
mod budget;
mod capability;
mod decode;
mod definitions;
mod evaluate;
mod hierarchy;
mod index;
mod library_versions;
mod module;
mod parse;
mod reach;
mod resolve;
mod signature;
mod syntax;
mod uses;
mod walk;

pub use actions::{Action, Actions, Body};
pub use breaks::{Break, BreakFinder, Cause, Environment, Refusal, Running};
pub use budget::Budget;
pub use capability::Capability;
pub use definitions::{
    Binding, Class, Constructor, Definitions, DunderAll, Intent, Reference, Value,
};
pub use hierarchy::{ClassDefinition, Hierarchy};
pub use index::{FileId, Identity, ModuleIndex, Sources, is_public_module, with_parents};
pub use library_versions::first_minor_with;
pub use module::{
    Assignment, Call, CallGraph, Detail, HiddenCode, Hiding, Import, Literal, Module, NewSyntax,
    OnImport, Parsed, SyntaxError, TOP_LEVEL, Timing, Unparsed,
};
pub use parse::{ParseLimits, Text};
pub use reach::Reach;
pub use resolve::{Absence, Definition, Lookup, Name, Namespace, Resolver, Target};
pub use signature::{Function, Mismatch, Parameter, ParameterKind};
pub use syntax::{NEWEST_MINOR, OLDEST_MINOR, is_standard_library, top_level_name};
pub use uses::Uses;
