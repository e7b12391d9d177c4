//! The sorts of things that a name can be, and which changes among them break a user.

use crate::diff::api::ApiChangeKind;
use crate::python::Meaning;

pub(super) fn removal(may_be_served: bool) -> ApiChangeKind {
    if may_be_served {
        ApiChangeKind::PossiblyRemoved
    } else {
        ApiChangeKind::Removed
    }
}

/// It is empty for what the source does not show.
pub(super) fn describe(meaning: &Meaning, is_member: bool) -> &'static str {
    match meaning {
        Meaning::Function(function) => match (function.is_async, is_member) {
            (true, true) => "an async method",
            (true, false) => "an async function",
            (false, true) => "a method",
            (false, false) => "a function",
        },
        Meaning::Class(_) => "a class",
        Meaning::Property => "a property",
        _ if is_member => "an attribute",
        Meaning::Constant => "a constant",
        Meaning::Reference(_) | Meaning::Unknown => "",
    }
}

/// A decorator can turn a function into anything, so only a plain one counts. A class can be called
/// as the function was that it replaces.
pub(super) fn breaks_users(old: &Meaning, new: &Meaning) -> bool {
    let is_plain = |meaning: &Meaning| match meaning {
        Meaning::Function(function) => function.decorators.is_empty(),
        _ => true,
    };
    let differs = match (old, new) {
        // The other way round, it may well return something to await.
        (Meaning::Function(old), Meaning::Function(new)) => !old.is_async && new.is_async,
        (Meaning::Function(_), Meaning::Property | Meaning::Constant)
        | (Meaning::Class(_), Meaning::Function(_) | Meaning::Constant)
        | (Meaning::Property | Meaning::Constant, Meaning::Function(_))
        | (Meaning::Constant, Meaning::Class(_)) => true,
        _ => false,
    };
    differs && is_plain(old) && is_plain(new)
}
