//! Where bytes come from: archives and unpacked folders, and the parallel scan over members.

pub(crate) mod archive;
mod contents;
mod decode;
pub(crate) mod discover;
mod engine;
pub(crate) mod files;
mod folder;
mod member;
pub(crate) mod scan;
pub(crate) mod storage;
mod wheel;

pub(crate) use contents::Contents;
pub(crate) use engine::Engine;
pub use engine::Progress;
pub(crate) use member::{Member, Place};
pub use wheel::Wheel;
