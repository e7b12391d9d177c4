//! Finds which files differ between two wheels, and in which lines.

mod file_delta;
mod lines;
mod pairing;
mod wheel_pair;

pub use file_delta::{Comparison, FileDelta, FileState};
pub use pairing::diff_records;

pub(super) use file_delta::{ChangedLines, Magic};
pub(super) use lines::{KeptHunks, TextComparer, compare_in_memory};
pub(crate) use wheel_pair::Comparable;
pub(super) use wheel_pair::WheelPair;
