//! Wheels by name: the options, what the environment adds to them, and saying how each wheel came.

mod arguments;
mod network;
mod options;
mod pip;
mod telling;
mod variable;

pub use arguments::Arguments;
pub use options::{CacheArgs, ChoiceArgs, FetchArgs};
