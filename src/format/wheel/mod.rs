//! A wheel's own formats: its name and tags, its paths, RECORD, WHEEL and entry_points.txt.

pub(crate) mod entry_point;
pub(crate) mod entry_points;
pub(crate) mod layout;
pub(crate) mod record;
pub(crate) mod record_entry;
mod record_rows;
pub(crate) mod record_writer;
pub(crate) mod row_check;
pub(crate) mod startup;
pub(crate) mod supported_tags;
pub(crate) mod tag;
pub(crate) mod wheel_file;
pub(crate) mod wheel_name;
