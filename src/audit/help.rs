//! What to do about installed files, where a rule's own help speaks of wheels.

use super::observe::Seen;
use crate::report::Help;

pub(super) const REINSTALL: Help = Help::Reinstall;
pub(super) const SHIPPED_BROKEN: Help = Help::ShippedBroken;
pub(super) const PACKAGED: Help = Help::Repackaged;

pub(super) fn for_changed(seen: &Seen) -> Help {
    if seen.hard_linked {
        Help::CleanCacheAndReinstall
    } else {
        Help::Reinstall
    }
}
