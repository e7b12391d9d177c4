//! An installed environment: its layout, its files, and what installers and system package
//! managers leave in it. Nothing here judges.

pub(crate) mod activation;
mod environment;
mod file_state;
mod hashing;
mod headers;
mod links;
pub(crate) mod names;
pub(crate) mod pipx;
mod prefix;
pub(crate) mod python_version;
mod reader;
mod rows;
pub(crate) mod scripts;
pub(crate) mod shipped;
mod site;
mod sites;
pub(crate) mod standard_library;
mod system;
mod tree;
pub(crate) mod venv;
mod walk;

pub(crate) use environment::Environment;
pub(crate) use file_state::{Content, FileState, is_machine_code};
pub(crate) use hashing::{HashRequest, hash_files};
pub(crate) use headers::HeaderFolders;
pub(crate) use reader::Reader;
pub(crate) use rows::{resolve_row, row_in_target_folder};
pub(crate) use site::{Site, is_site_packages};
pub(crate) use sites::Sites;
pub(crate) use system::{Manager, SystemFile, SystemFiles};
pub(crate) use walk::{SiteEntry, SiteListing};
