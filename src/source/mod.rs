//! Reading wheels from archives and unpacked folders, and the parallel scan of their members.

pub(crate) mod archive;
mod contents;
pub(crate) mod discover;
mod excerpt;
pub(crate) mod files;
mod folder;
mod inflate;
mod member;
#[cfg(feature = "code")]
mod project;
pub(crate) mod scan;
#[cfg(feature = "code")]
pub(crate) mod sdist;
mod storage;
mod target;
mod wheel;

pub use target::Target;
pub use wheel::Wheel;

pub(crate) use contents::Contents;
pub(crate) use excerpt::Excerpt;
pub(crate) use inflate::ReadBuffers;
pub(crate) use member::{ListFailure, Member};
#[cfg(feature = "code")]
pub(crate) use project::ProjectFiles;
