//! A file as the wheel's directory lists it.

use crate::source::Member;
use serde::Serialize;

/// A file as the wheel's directory lists it.
///
/// ```
/// let inspection = truewheel::Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?.inspect()?;
/// let core = inspection.files().iter().find(|file| file.path() == "demo/core.py").unwrap();
/// assert!(core.size() > 0 && !core.is_executable());
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ListedFile {
    path: String,
    size: u64,
    executable: bool,
}

impl ListedFile {
    pub(super) fn of(member: &Member) -> Self {
        Self {
            path: member.name.to_string(),
            size: member.size,
            executable: member.is_executable(),
        }
    }

    /// Its path in the wheel.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its declared size, uncompressed.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether it has an executable bit.
    pub fn is_executable(&self) -> bool {
        self.executable
    }
}
