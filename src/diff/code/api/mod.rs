//! Finding the public names and signatures that changed.

mod alert;
mod classes;
mod comparer;
mod entries;
mod kinds;
mod modules;
mod names;
mod scope;
mod signatures;
mod steps;
mod word_finder;

pub(super) use alert::alert;
pub(super) use steps::compare;
