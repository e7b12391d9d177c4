//! What a module's code does that a reviewer should look at. Words in comments and strings do not
//! count.

mod calls;
mod known_calls;
mod observed;
mod spacing;

pub(super) use calls::add_calls;
pub(super) use known_calls::{is_known_module, reaches_known_calls};
pub(crate) use observed::{Capability, Conduct, FirstCall, Hiding};
pub(super) use spacing::{LEAST_BLANKS, add_displaced_code, may_hide_by_order};
