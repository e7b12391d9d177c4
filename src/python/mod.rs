//! Python source to a small model of what each module defines and imports. Nothing is run, and
//! nothing here reads a file or judges.

mod collect;
mod depth;
mod index;
mod model;
mod module;
mod parse;
mod reach;

pub(crate) use index::{ModuleIndex, Source};
pub(crate) use model::{Lookup, Model};
pub(crate) use module::{Import, Module, Unparsed};
pub(crate) use parse::{NEWEST_MINOR, OLDEST_MINOR, is_standard_library, parse};
pub(crate) use reach::Reach;
