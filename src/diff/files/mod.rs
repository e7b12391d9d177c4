//! Which files differ, and in which lines.

mod content;
mod file_delta;
mod pairing;
mod records;
mod state;
mod wheels;

pub use file_delta::{Comparison, FileDelta};
pub use records::diff_records;
pub use state::FileState;

pub(super) use content::{KeptHunks, TextComparer, compare_in_memory};
pub(super) use file_delta::Folding;
pub(super) use state::Start;
pub(super) use wheels::WheelPair;
