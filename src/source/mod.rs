//! Where a wheel's bytes come from: archives and unpacked folders, and the parallel scan of members.

pub(crate) mod archive;
mod contents;
pub(crate) mod discover;
mod engine;
pub(crate) mod files;
mod folder;
mod listing;
mod member;
#[cfg(feature = "code")]
mod project;
pub(crate) mod scan;
#[cfg(feature = "code")]
pub(crate) mod sdist;
mod storage;
mod stream;
mod target;
mod wheel;

pub use engine::Progress;
pub use target::Target;
pub use wheel::Wheel;

pub(crate) use contents::Contents;
pub(crate) use engine::Engine;
pub(crate) use listing::ListFailure;
pub(crate) use member::Member;
#[cfg(feature = "code")]
pub(crate) use project::ProjectFiles;
pub(crate) use stream::ReadBuffers;
