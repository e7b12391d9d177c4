//! The files that nobody lists, in site-packages and in a virtual environment's scripts folder.

mod guesses;
mod kind;
mod own_code;
mod scripts;
mod search;
mod seeded;

pub(super) use search::Search;
