//! Is a wheel what its RECORD, METADATA and WHEEL say it is?

mod inspect;
mod inspection;
mod listed_file;
mod metadata_alone;
mod release;
mod sidecar;
mod sweep;
mod targets;
mod verdict;
mod verifier;
mod visitor;

pub use crate::source::{Progress, Target};
pub use inspection::Inspection;
pub use listed_file::ListedFile;
pub use verdict::verify;
pub use verifier::Verifier;
pub use visitor::Visitor;

#[cfg(feature = "code")]
pub(crate) use release::{COMPARED_FIELDS, difference};
#[cfg(feature = "code")]
pub(crate) use sweep::Sweep;
pub(crate) use verdict::{Verdict, VerifiedWheel};
