//! Reports as text, JSON, GitHub annotations, Markdown, HTML and patches: what the command line prints.
//!
//! Text from a wheel is escaped for each format. JSON keys are stable; other layouts and wording may change.
//!
//! ```
//! use truewheel::render::{self, Options};
//!
//! let report = truewheel::verify("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
//! let mut text = Vec::new();
//! render::report_text(&mut text, &report, &Options::new())?;
//! assert!(String::from_utf8(text)?.contains("error[hash-mismatch]"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod delta;
mod finding;
mod github;
mod inspection;
mod json;
mod options;
mod repair;
mod report;
#[cfg(feature = "code")]
mod review;
mod rules;
mod summary;

pub use crate::text::inert;
pub use delta::{
    delta_html, delta_json, delta_listing, delta_markdown, delta_patch, delta_text, stream_listing,
    stream_patch,
};
pub use github::{Annotations, report_github};
pub use inspection::{inspection_json, inspection_text};
pub use options::Options;
pub use repair::repair_text;
pub use report::{report_json, report_text};
#[cfg(feature = "code")]
pub use review::{review_html, review_json, review_markdown, review_text};
pub use rules::{alerts_text, rule_text, rules_text};
pub use summary::summary_text;
