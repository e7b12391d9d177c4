//! Python source to a small model of what each module defines, imports and does. Nothing is run,
//! and nothing here reads a file or judges.

mod collect;
mod conduct;
mod depth;
mod index;
mod lineage;
mod model;
mod module;
mod outline;
mod parse;
mod reach;
mod resolve;
mod skeleton;
mod standard_library;
mod syntax;

pub(crate) use conduct::{Capability, FirstCall, Hiding};
pub(crate) use index::{ModuleIndex, Source, with_parents};
pub(crate) use lineage::{Ancestor, Lineage};
pub(crate) use model::{Lookup, Model};
pub(crate) use module::{Import, Module, Parsed, Unparsed};
pub(crate) use outline::{Binding, Function, Intent, Meaning, Parameter, Passing, Reference};
pub(crate) use parse::{Purpose, parse};
pub(crate) use reach::Reach;
pub(crate) use resolve::{Definition, Name, Namespace, Resolver, Target, is_public_module};
pub(crate) use standard_library::{NEWEST_MINOR, OLDEST_MINOR, is_standard_library};
