//! One installed distribution, and what it says of its files.

mod completeness;
mod direct_url;
mod egg_link;
mod expected;
mod model;
mod read;
mod record;
mod wheel_finding;

pub(super) use expected::{ExpectedFile, WheelMember};
pub(super) use model::{Distribution, FileList, LockStatus, Origin};
pub(super) use read::read_all;
pub(super) use wheel_finding::WheelFinding;
