//! Requirements and their parts: names, versions, specifiers and markers.

mod clause;
mod comparison;
pub(crate) mod divergence;
pub(crate) mod evaluation;
pub(crate) mod marker;
pub(crate) mod marker_environment;
pub(crate) mod name;
pub(crate) mod operator;
pub(crate) mod pinned;
pub(crate) mod requirement;
pub(crate) mod specifier;
pub(crate) mod version;
mod version_grammar;
pub(crate) mod version_parts;
