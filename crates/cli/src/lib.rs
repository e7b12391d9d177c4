//! What the command line shares with the Python package, which compiles this folder too: all that
//! is taken from the machine, and what arguments mean. So it prints nothing and knows no parser.

mod by_name;
mod fetcher;
mod git;
mod network;
mod pip;
mod python_folders;
pub mod rule_choices;
mod setup_error;
pub mod sides;
mod variable;

pub use by_name::{ByName, Given};
pub use fetcher::{FetchSettings, choice};
pub use python_folders::python_folders;
pub use setup_error::SetupError;
