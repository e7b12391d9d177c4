//! An installed environment: its layout, its files, and what installers and system package managers
//! leave in it. This module only reads. `audit` decides what is a finding.
//!
//! A "site" is a folder that distributions are installed into, usually site-packages.

pub(crate) mod activation;
mod environment;
mod file_state;
mod hashing;
mod links;
mod listing;
pub(crate) mod names;
pub(crate) mod python;
mod reader;
pub(crate) mod scripts;
mod site;
mod system_packages;
pub(crate) mod venv;

pub(crate) use environment::Environment;
pub(crate) use file_state::{Content, FileState, is_machine_code};
pub(crate) use hashing::{HashRequest, hash_files};
pub(crate) use listing::{SiteEntry, SiteListing, list_folder};
pub(crate) use reader::Reader;
pub(crate) use site::{Site, is_site_packages};
pub(crate) use system_packages::{Manager, SystemFile, SystemFiles};
