//! Where bytes come from: archives, unpacked folders, environments and lock files, and the parallel scan over members.

pub(crate) mod archive;
mod contents;
mod decode;
pub(crate) mod discover;
mod engine;
pub(crate) mod environment;
pub(crate) mod files;
mod folder;
mod lock;
mod member;
pub(crate) mod scan;
pub(crate) mod storage;
pub(crate) mod system;
mod wheel;

pub(crate) use contents::Contents;
pub(crate) use engine::Engine;
pub use engine::Progress;
pub use lock::Lock;
pub(crate) use member::{Member, Place};
pub use wheel::Wheel;
