//! An installed environment: its layout, its files, and what installers and system package
//! managers leave in it. Nothing here judges.

mod file_state;
mod hashing;
mod headers;
mod links;
pub(crate) mod names;
mod reader;
mod rows;
pub(crate) mod scripts;
mod site;
mod sites;
mod system;
mod walk;

pub(crate) use file_state::{Content, FileState};
pub(crate) use hashing::{HashRequest, hash_files};
pub(crate) use headers::HeaderFolders;
pub(crate) use reader::Reader;
pub(crate) use rows::resolve_row;
pub(crate) use site::Site;
pub(crate) use sites::Sites;
pub(crate) use system::{Manager, SystemFile, SystemFiles};
pub(crate) use walk::{SiteEntry, SiteListing};
