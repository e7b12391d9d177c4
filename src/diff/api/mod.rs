//! What changed in the names and signatures that a package offers.

mod api_delta;
mod change;

pub use api_delta::ApiDelta;
pub use change::{ApiChange, ApiChangeKind};
