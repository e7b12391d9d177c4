//! The one pass over a wheel, and the one view of it that every command shares.

pub(crate) mod claim;
pub(crate) mod documents;
mod identity;
mod metadata;
pub(crate) mod pass;
mod paths;
mod record;
mod wheel_file;
