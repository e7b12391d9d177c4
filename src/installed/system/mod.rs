//! What dpkg and conda say they installed.
//!
//! Both patch, strip and move files after RECORD is written, and Debian often drops RECORD. Their
//! own lists tell such packaging from a later edit.

mod conda;
mod dpkg;
mod files;
mod package;

pub(crate) use files::SystemFiles;
pub(crate) use package::{Manager, SystemFile};
