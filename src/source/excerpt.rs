//! An excerpt of a wheel: the archive's directory and the members that can run as text. Native
//! libraries and data, which make a wheel large, are left out.

use super::member::{Location, Member};
use crate::format::layout::{self, DIST_INFO, file_name, has_native_suffix, is_library};
use serde::{Deserialize, Serialize};
use std::ops::Range;

const RUNNING_SUFFIXES: [&str; 5] = [".py", ".pyc", ".pyw", ".pth", ".start"];
const METADATA_FILES: [&str; 4] = ["METADATA", "RECORD", "WHEEL", "entry_points.txt"];
/// A command that is stored in more bytes than this is taken for a native program.
const LARGEST_SCRIPT: u64 = 256 << 10;

/// Which bytes of an archive a file holds. This is stored in the cache.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    /// The size of the whole archive.
    pub length: u64,
    /// The ranges of the archive, in the order in which the file has them. They do not overlap.
    pub pieces: Vec<Range<u64>>,
}

impl Excerpt {
    /// The part of the file that has the archive from `offset` to the end of that piece.
    pub(super) fn place_of(&self, offset: u64) -> Option<Range<u64>> {
        let mut start = 0;
        for piece in &self.pieces {
            let end = start + (piece.end - piece.start);
            if piece.contains(&offset) {
                return Some(start + (offset - piece.start)..end);
            }
            start = end;
        }
        None
    }
}

impl Member {
    /// Makes the member unreadable, unless an excerpt has it.
    pub(super) fn restrict_to_an_excerpt(&mut self) {
        if !self.belongs_in_an_excerpt()
            && let Location::Archive(entry) =
                std::mem::replace(&mut self.location, Location::Unreadable)
        {
            self.location = Location::LeftOut(entry);
        }
    }

    fn belongs_in_an_excerpt(&self) -> bool {
        let path = self.name.to_ascii_lowercase();
        let name = file_name(&self.name);
        if RUNNING_SUFFIXES.iter().any(|suffix| path.ends_with(suffix))
            || (path.contains(DIST_INFO) && METADATA_FILES.contains(&name))
        {
            return true;
        }
        let may_be_a_script = self.may_be_a_program() || !name.contains('.');
        may_be_a_script
            && !self.is_folder()
            && !has_native_suffix(&path)
            && self.stored_size() <= LARGEST_SCRIPT
    }

    /// Whether the member is a command or is executable, and is no library.
    pub fn may_be_a_program(&self) -> bool {
        let is_command = layout::command_at(&self.name).is_some();
        (is_command || self.is_executable()) && !self.is_folder() && !is_library(&self.name)
    }
}
