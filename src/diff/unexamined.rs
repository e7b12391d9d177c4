//! Python source that a comparison had to pass over, and its JSON.

use super::location::{Location, LocationJson};
use crate::limits::Limit;
use crate::sides::Side;
use crate::text::{inert, shorten_path};
use serde::{Serialize, Serializer};
use std::fmt::{self, Display};

/// A changed module of which the API deltas and the alerts about code know nothing. Its lines are
/// compared all the same. Its `Display` is one line that is safe to print.
///
/// ```
/// use truewheel::{Differ, Limit, Limits, Verifier, Wheel};
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let verifier = Verifier::new().limits(Limits::new().with(Limit::SourceSize, 1));
/// for module in Differ::new().verifier(verifier).diff(&old, &new)?.unexamined() {
///     assert_eq!((module.path(), module.limit()), ("demo/core.py", Some(Limit::SourceSize)));
/// }
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unexamined {
    pub(crate) location: Location,
    pub(super) reason: String,
    pub(super) limit: Option<Limit>,
}

impl Unexamined {
    /// Its path.
    pub fn path(&self) -> &str {
        &self.location.path
    }

    /// The wheel that it is in. It is the new one if both are passed over.
    pub fn side(&self) -> Side {
        self.location.side
    }

    /// Why, in words that follow its path.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// Whether Python could run the file, so that it could hide something. A file that no Python 3
    /// compiles, such as a template, cannot.
    pub fn could_run(&self) -> bool {
        self.limit.is_some()
    }

    /// The limit that the file is past, if that is the reason.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

#[derive(Serialize)]
struct UnexaminedJson<'a> {
    #[serde(flatten)]
    location: LocationJson<'a>,
    reason: &'a str,
    limit: Option<Limit>,
}

impl Serialize for Unexamined {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = UnexaminedJson {
            location: LocationJson::of(Some(&self.location)),
            reason: &self.reason,
            limit: self.limit,
        };
        json.serialize(serializer)
    }
}

impl Display for Unexamined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", inert(&shorten_path(self.path())), self.reason)
    }
}
