//! What does an upgrade of many packages change, and what will it break?

mod compare;
mod file_sets;
mod imports;
mod known_servers;
mod local_files;
mod package;
mod packages;
mod pairing;
mod pythons;
mod release;
mod result;
mod reviewer;
mod sharing;
mod shelf;
mod sources;
mod steps;
mod supply;
mod wheel_missing;
mod words;
mod yanking;

pub use package::PackageReview;
pub use packages::Packages;
pub use result::Review;
pub use reviewer::Reviewer;
pub use words::{PackageChange, PackageOutcome};
