//! What the Python source of two wheels says: the API deltas, and what the code newly does.

mod api;
mod changed;
mod conduct;
mod parser;
mod steps;

pub(super) use steps::compare;
