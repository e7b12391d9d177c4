//! The Python source in wheels and projects. The crate `pysource` has the model, and this module
//! gives it the files, the threads and the limits.

#[cfg(feature = "code")]
mod code;
#[cfg(feature = "code")]
mod environment;
#[cfg(feature = "code")]
mod loader;
#[cfg(feature = "code")]
mod notebook;
#[cfg(feature = "code")]
mod origin;
#[cfg(feature = "code")]
mod roots;
mod test_paths;
#[cfg(feature = "code")]
mod words;

pub(crate) use test_paths::{TestPaths, is_in_test_folder};
#[cfg(feature = "code")]
pub(crate) use {
    code::{Code, Skipped},
    environment::Installed,
    loader::{Loader, ModuleCache, may_be_python},
    notebook::Notebook,
    origin::{Listing, ProjectFile},
    pysource::{NEWEST_MINOR, OLDEST_MINOR, is_standard_library},
    roots::{Tests, is_hidden_by_python, is_project, is_stray_module, reach},
    test_paths::{folders_above, is_test_or_test_data},
};

#[cfg(feature = "code")]
const _: () = assert!(NEWEST_MINOR == crate::format::NEWEST_MINOR);
