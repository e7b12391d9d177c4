//! An installed environment: its site-packages folders, and what system package managers say of them.

pub(crate) mod site;
pub(crate) mod system;
