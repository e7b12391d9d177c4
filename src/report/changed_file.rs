//! How an installed file differs from its original.

use serde::Serialize;

/// An installed file that differs from the one in its original wheel.
///
/// ```
/// let site = tempfile::tempdir()?;
/// let wheel = std::fs::File::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// zip::ZipArchive::new(wheel)?.extract(&site)?;
/// let reports = truewheel::Auditor::new().wheels("fixtures/good").changes(true).audit(&site)?;
/// let change = &reports[0].changes()[0];
/// assert_eq!(change.path(), "demo/core.py");
/// assert!(change.hunks().unwrap().ends_with("+    return 42\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ChangedFile {
    path: String,
    hunks: Option<String>,
}

impl ChangedFile {
    pub(crate) fn new(path: String, hunks: Option<String>) -> Self {
        Self { path, hunks }
    }

    /// Its path, relative to site-packages.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The hunks from the wheel's file to the installed one, as git writes them and unescaped.
    /// `None` if a side is binary, or past a limit of a diff.
    pub fn hunks(&self) -> Option<&str> {
        self.hunks.as_deref()
    }
}
