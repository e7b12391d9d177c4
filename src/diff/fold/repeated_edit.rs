//! An edit that was folded, and its JSON.

use crate::diff::text::Hunk;
use serde::Serialize;

/// A substitution of tokens, or a whole inserted or removed line, that repeats across a wheel.
///
/// Repeated does not mean safe: read each one.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let unpacked = |word: &str| -> Result<_, Box<dyn std::error::Error>> {
/// #     let path = folder.path().join(word);
/// #     std::fs::create_dir_all(path.join("demo-1.0.dist-info"))?;
/// #     std::fs::write(path.join("demo-1.0.dist-info/METADATA"), "")?;
/// #     let lines = (0..50).map(|number| format!("field_{number}: {word}\n"));
/// #     std::fs::write(path.join("demo.py"), lines.collect::<String>())?;
/// #     Ok(truewheel::Wheel::open(path)?)
/// # };
/// # let (old, new) = (unpacked("str")?, unpacked("bytes")?);
/// // Fifty fields have changed their type.
/// let delta = truewheel::diff(&old, &new)?;
/// let edit = &delta.repeated_edits()[0];
/// assert_eq!((edit.old_text(), edit.new_text(), edit.count()), ("str", "bytes", 50));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RepeatedEdit {
    pub(super) old: String,
    pub(super) new: String,
    pub(super) whole_line: bool,
    pub(super) count: u64,
    pub(super) files: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) literals: Vec<String>,
    #[serde(skip)]
    pub(super) sample_path: String,
    #[serde(skip)]
    pub(super) sample: Hunk,
}

impl RepeatedEdit {
    /// The text that is replaced. It is empty for an inserted line.
    pub fn old_text(&self) -> &str {
        &self.old
    }

    /// The text that replaces it. It is empty for a removed line.
    pub fn new_text(&self) -> &str {
        &self.new
    }

    /// Whether it inserts or removes a whole line, whose text then includes its line end.
    pub fn is_whole_line(&self) -> bool {
        self.whole_line
    }

    /// If its lines differ in one string or number, each of those once, the rarest first. The text
    /// of the line then has `…` in their place.
    pub fn literals(&self) -> &[String] {
        &self.literals
    }

    /// How often it occurs in folded lines.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// In how many files it is folded.
    pub fn files(&self) -> u64 {
        self.files
    }

    /// The file that the sample is from.
    pub fn sample_path(&self) -> &str {
        &self.sample_path
    }

    /// One occurrence, between its neighbouring lines.
    pub fn sample(&self) -> &Hunk {
        &self.sample
    }
}
