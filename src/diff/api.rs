//! The changes to a package's public names and signatures, and their JSON.

use crate::diff::location::Location;
use crate::sides::Side;
use crate::text::inert;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

/// How the public names of two wheels differ, going by their Python source and stubs.
///
/// ```
/// use truewheel::Wheel;
///
/// let old = Wheel::open("fixtures/later/demo-1.1-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// // `api` gives `None` without the feature `code`.
/// if let Some(api) = truewheel::diff(&old, &new)?.api() {
///     for change in api.changes() {
///         println!("{change}");
///     }
///     assert_eq!(api.changes()[0].to_string(), "removed: demo.cli (a module)");
/// }
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ApiDelta {
    pub(super) changes: Vec<ApiChange>,
    /// Sorted by name.
    pub(crate) new_names: Vec<NewName>,
}

/// A public name that only the new wheel has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NewName {
    pub name: String,
    pub location: Location,
}

impl ApiDelta {
    /// The changes that can break a caller, sorted by name. Names that break for the same cause share one change.
    pub fn changes(&self) -> &[ApiChange] {
        &self.changes
    }

    /// The number of new public names. A new module or class counts once, without its members.
    pub fn added(&self) -> u64 {
        self.new_names.len() as u64
    }
}

/// How a public name changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ApiChangeKind {
    /// The name is gone.
    Removed,
    /// The source no longer defines the name, but a `__getattr__`, a base class from another package or something
    /// similar may still provide it.
    PossiblyRemoved,
    /// The function no longer takes the parameter.
    ParameterRemoved,
    /// The parameter is new or has lost its default, and must be given.
    ParameterRequired,
    /// The parameter is at another position.
    ParameterMoved,
    /// The parameter can no longer be given by position, or no longer by keyword.
    ParameterKind,
    /// The name refers to a different kind of object, such as a property where a method was.
    KindChanged,
}

impl ApiChangeKind {
    /// The id, such as `parameter-removed`.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::PossiblyRemoved => "possibly-removed",
            Self::ParameterRemoved => "parameter-removed",
            Self::ParameterRequired => "parameter-required",
            Self::ParameterMoved => "parameter-moved",
            Self::ParameterKind => "parameter-kind",
            Self::KindChanged => "kind-changed",
        }
    }
}

impl Display for ApiChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

/// A change that can break a caller. `Display` gives one line that is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ApiChange {
    pub(super) name: String,
    #[serde(rename = "change")]
    pub(super) kind: ApiChangeKind,
    pub(super) parameter: Option<String>,
    #[serde(flatten)]
    pub(crate) location: Location,
    pub(super) detail: String,
    pub(super) also: Vec<String>,
}

impl ApiChange {
    /// What happened to the name.
    pub fn kind(&self) -> ApiChangeKind {
        self.kind
    }

    /// The shortest dotted path by which users reach the name. A constructor is reported under its class's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The parameter, if the change is about one. `*args` and `**kwargs` have their stars.
    pub fn parameter(&self) -> Option<&str> {
        self.parameter.as_deref()
    }

    /// A short human-readable note, such as `a class` or `now only by keyword`. The text may be empty.
    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// Other dotted paths that break for the same cause, such as those of subclasses.
    pub fn also(&self) -> &[String] {
        &self.also
    }

    /// The file that shows the change.
    pub fn path(&self) -> &str {
        &self.location.path
    }

    /// The line in that file, counted from 1, or `None` if the change is about a whole module.
    pub fn line(&self) -> Option<usize> {
        self.location.line
    }

    /// The wheel that the path and line refer to. For something that was removed, this is the old wheel.
    pub fn side(&self) -> Side {
        self.location.side
    }

    /// The name with the parameter, if there is one, as in `demo.Client(proxies)`.
    pub(crate) fn subject(&self) -> String {
        match &self.parameter {
            Some(parameter) => format!("{}({parameter})", self.name),
            None => self.name.clone(),
        }
    }

    pub(crate) fn is_sure(&self) -> bool {
        self.kind != ApiChangeKind::PossiblyRemoved
    }
}

impl Display for ApiChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, inert(&self.subject()))?;
        if !self.detail.is_empty() {
            write!(f, " ({})", self.detail)?;
        }
        Ok(())
    }
}
