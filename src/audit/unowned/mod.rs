//! The files in site-packages that nobody lists.

mod guesses;
mod search;
mod seeded;

pub(super) use search::{Unowned, search};
