//! What a module's code does that a reviewer should look at. Words in comments and strings do not
//! count.

mod calls;
mod known_calls;
mod observed;
mod spacing;

pub(super) use calls::add_calls;
pub(crate) use observed::{Capability, Conduct, FirstCall, Hiding};
pub(super) use spacing::add_displaced_code;
