//! What PyPI's upload code refuses, beyond what has an error or a warning of its own.

mod classifiers;
mod fields;
mod files;
mod platforms;

pub(super) use files::{check_sdist, check_wheel};
