//! Where a wheel's bytes come from: archives and unpacked folders, and the parallel scan of members.

pub(crate) mod archive;
mod contents;
pub(crate) mod discover;
mod engine;
pub(crate) mod files;
mod folder;
mod listing;
mod member;
pub(crate) mod scan;
#[cfg(feature = "code")]
pub(crate) mod sdist;
mod storage;
mod stream;
mod wheel;

pub use engine::Progress;
pub use wheel::Wheel;

pub(crate) use contents::Contents;
pub(crate) use engine::Engine;
pub(crate) use listing::ListFailure;
pub(crate) use member::Member;
pub(crate) use stream::ReadBuffers;
