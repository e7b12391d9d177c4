//! METADATA: its headers, its fields, and what their values mean.

pub(crate) mod field;
pub(crate) mod field_grammar;
pub(crate) mod file;
pub(crate) mod format_version;
pub(crate) mod header;
pub(crate) mod headers;
pub(crate) mod license;
pub(crate) mod meaning;
