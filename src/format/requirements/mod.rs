//! Requirements and their parts: names, versions, specifiers and markers.

pub(crate) mod marker;
pub(crate) mod name;
pub(crate) mod requirement;
pub(crate) mod specifier;
pub(crate) mod version;
