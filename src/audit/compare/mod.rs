//! Listed files against all that is said of them: by RECORD, by a package manager, by a wheel,
//! and by the form of a generated command.

mod by_manager;
mod by_record;
mod by_script;
mod by_wheel;
mod evidence;
mod files;
mod missing;
mod notes;
mod shared;

pub(super) use by_manager::check_system_only;
pub(super) use evidence::Evidence;
pub(super) use files::check_distribution;
