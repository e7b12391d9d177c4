//! The one pass over a wheel, and the one view of it that every command shares.

mod digests;
mod documents;
mod examined;
mod hooks;
mod identity;
mod installers;
mod layout;
mod metadata;
mod metadata_value;
#[cfg(feature = "code")]
mod modules;
mod names;
mod pass;
mod paths;
mod row;
mod rows;
mod search_path;
mod spelling;
mod wheel_file;

pub(crate) use documents::{Documents, passed_limit};
pub(crate) use examined::{ExaminedFile, ExaminedWheel};
pub(crate) use hooks::{describe_added_archive, describe_added_module, describe_hook};
pub(crate) use identity::Identity;
pub(crate) use layout::Layout;
pub(crate) use metadata::{MetadataPlace, check_metadata};
pub(crate) use pass::{Examination, Visit, examine};
pub(crate) use row::{RecordRow, RecordStatus, row_finding};
pub(crate) use spelling::respell;
