//! The versions of Python that are known, and the names that come with them.

pub(crate) use crate::format::NEWEST_MINOR;

/// The oldest minor version of Python 3 that the parser can tell from the later ones.
pub(crate) const OLDEST_MINOR: u8 = 7;

pub(crate) fn is_standard_library(minor: u8, top_level_name: &str) -> bool {
    ruff_python_stdlib::sys::is_known_standard_library(minor, top_level_name)
}

pub(super) fn is_ever_standard_library(top_level_name: &str) -> bool {
    top_level_name == "__future__"
        || is_standard_library(OLDEST_MINOR, top_level_name)
        || is_standard_library(NEWEST_MINOR, top_level_name)
}

pub(super) fn is_built_in_exception(name: &str) -> bool {
    ruff_python_stdlib::builtins::is_exception(name, NEWEST_MINOR)
}
