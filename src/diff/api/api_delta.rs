//! All changes of a package's public names.

use super::change::ApiChange;

/// How the public names of two wheels differ, going by their Python source and stubs.
///
/// ```
/// use truewheel::Wheel;
///
/// let old = Wheel::open("fixtures/later/demo-1.1-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// // It is `None` without the feature `code`.
/// if let Some(api) = truewheel::diff(&old, &new)?.api() {
///     assert_eq!((api.changes().len(), api.added()), (1, 0));
/// }
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ApiDelta {
    pub(in crate::diff) changes: Vec<ApiChange>,
    pub(in crate::diff) added: u64,
}

impl ApiDelta {
    /// The changes that can break a caller, by name. One cause is one change.
    pub fn changes(&self) -> &[ApiChange] {
        &self.changes
    }

    /// The number of new public names. A new module or class counts once, without its members.
    pub fn added(&self) -> u64 {
        self.added
    }
}
