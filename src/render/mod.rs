//! Reports as text, JSON, GitHub annotations, SARIF, Markdown, HTML and patches: what the command line
//! prints.
//!
//! Text from a wheel is escaped for each format. JSON keys are stable; other layouts and wording
//! may change.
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

mod annotations;
mod block;
mod delta;
mod finding;
mod html;
mod inspection;
mod json;
mod listing;
mod markdown;
mod options;
mod patch;
mod repair;
mod report;
#[cfg(feature = "code")]
mod review;
mod rules;
mod summary;
mod text;

pub use crate::text::inert;
pub use annotations::{Annotations, Sarif};
pub use html::delta_html;
pub use inspection::inspection_text;
#[cfg(feature = "code")]
pub use json::review_json;
pub use json::{delta_json, inspection_json, report_json};
pub use listing::stream_listing;
pub use markdown::delta_markdown;
pub use options::Options;
pub use patch::stream_patch;
pub use repair::repair_text;
pub use report::report_text;
#[cfg(feature = "code")]
pub use review::{review_html, review_markdown, review_text, review_verdict};
pub use rules::{alerts_text, rule_text, rules_text};
pub use summary::summary_text;
pub use text::delta_text;
