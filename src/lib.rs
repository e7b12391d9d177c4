//! Is a Python wheel what its RECORD, METADATA and WHEEL say it is? And what changed between two versions?
//!
//! ```
//! let report = truewheel::verify("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
//! for finding in report.findings() {
//!     println!("{finding}");
//! }
//! assert!(!report.passed());
//! # Ok::<(), truewheel::Error>(())
//! ```
//!
//! | To | Call | With settings | Result |
//! |---|---|---|---|
//! | verify a [`Wheel`] | [`verify()`] | [`Verifier`] | [`Report`] |
//! | check a release before its upload | | `Checker` | [`Report`]s |
//! | compare two wheels | [`diff()`] | [`Differ`] | [`Delta`] |
//! | review the upgrade between two [`Lock`]s | | `Reviewer` | `Review` |
//! | decide whether a delta or a review passes | | [`Gate`] | [`GateResult`] |
//! | fetch a wheel by name | | `Fetcher`, or any [`Provider`] | [`Fetched`] |
//! | audit an environment | [`audit()`] | [`Auditor`] | [`Report`]s |
//! | repair RECORD | | [`Repairer`] | [`Repair`] |
//! | take each file while it is verified | | [`Verifier::verify_with`] | [`Report`] |
//! | check METADATA alone | | [`Verifier::verify_metadata`] | [`Report`] |
//! | read metadata unverified | [`Wheel::inspect`] | [`Verifier::inspect`] | [`Inspection`] |
//!
//! [`render`] writes the results as the command line does, and their `Serialize` gives its JSON. A
//! [`CancellationToken`] or a [deadline](Verifier::deadline) ends any of these early.
//!
//! The names that most programs need are here at the root, and the others are in modules by job. Each
//! parser in [`format`](mod@format) can be used alone, and [`Hash`](struct@Hash) digests any reader.
//!
//! # An upload gate
//!
//! ```
//! use std::sync::Arc;
//! use truewheel::{Limit, Limits, Verifier, Wheel};
//!
//! let verifier = Verifier::new().strict(true).limits(Limits::new().with(Limit::TotalSize, 1 << 30));
//!
//! let body: Arc<[u8]> = std::fs::read("fixtures/good/demo-1.0-py3-none-any.whl")?.into();
//! let report = verifier.verify(&Wheel::from_bytes("demo-1.0-py3-none-any.whl", body.clone())?)?;
//! assert!(report.passed() && report.name() == Some(&"Demo".parse()?));
//! let sidecar = report.metadata().expect("a wheel that passes has METADATA").as_bytes();
//! assert!(sidecar.starts_with(b"Metadata-Version"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Conventions
//!
//! - A faulty wheel is a [`Finding`]. An [`Error`] means that something could not be looked at.
//! - The library prints nothing, reads no environment variable and runs no package's code.
//! - The library uses the network only through a [`Provider`] that you give it.
//! - Methods give a wheel's text as it is. Pass it through [`render::inert`] before you print it.
//!
//! # Features
//!
//! No feature is on by default. The crate is then pure Rust, and needs Rust 1.89.
//!
//! - `code` adds `Checker`, `Reviewer`, and in a diff the API deltas and the alerts about code. It
//!   needs Rust 1.95 and a C compiler.
//! - `index` adds `Fetcher`, the provider that downloads. It needs a C compiler.

mod audit;
#[cfg(feature = "code")]
mod check;
pub mod diff;
pub mod digest;
mod engine;
mod error;
mod examine;
pub mod fetch;
pub mod format;
mod gate;
mod installed;
mod limits;
pub mod lock;
#[cfg(feature = "code")]
mod native;
mod python;
pub mod render;
pub mod repair;
pub mod report;
#[cfg(feature = "code")]
pub mod review;
mod serde_text;
mod sides;
mod source;
mod text;
pub mod verify;
mod wording;

// The names that the manual and the examples show. All others are in the public modules.
pub use audit::{Auditor, audit};
#[cfg(feature = "code")]
pub use check::Checker;
pub use diff::{AlertFilter, AlertGroup, Delta, Differ, diff, diff_records};
pub use digest::{Algorithm, Hash, Hasher};
pub use engine::CancellationToken;
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "index")]
pub use fetch::{Cache, Fetcher, Network};
pub use fetch::{Fetched, Provider, WheelRequest};
pub use format::{
    Field, LockedPackage, Marker, MarkerEnvironment, MarkerVariable, Metadata, RecordWriter,
    Requirement, RowError, Specifiers, SupportedTags, Version, WheelName,
};
pub use gate::{Gate, GateResult};
pub use limits::{Limit, LimitTooHigh, Limits};
pub use lock::Lock;
pub use repair::{Repair, Repairer};
pub use report::{Finding, Outcome, Report, Rule, Summary};
#[cfg(feature = "code")]
pub use review::{Packages, Review, Reviewer};
pub use source::Wheel;
pub use verify::{Inspection, ListedFile, Verifier, Visitor, verify};
