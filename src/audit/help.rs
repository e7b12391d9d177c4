//! What to do about installed files, where a rule's own help speaks of wheels.

use super::observe::Seen;

pub(super) const REINSTALL: &str =
    "reinstall the distribution; if the fault stays, `truewheel verify` its wheel";
pub(super) const SHIPPED_BROKEN: &str =
    "nothing happened to it after install; report the wheel's wrong RECORD to the project";
pub(super) const PACKAGED: &str =
    "the package manager's own digests are used where RECORD has none or is stale";

pub(super) fn for_changed(seen: &Seen) -> &'static str {
    const HARD_LINK: &str = "this is a hard link, which uv and conda share with their cache, so a reinstall \
        will not mend it; clean the cache first (`uv cache clean`, `conda clean --all`)";
    if seen.hard_linked {
        HARD_LINK
    } else {
        REINSTALL
    }
}
