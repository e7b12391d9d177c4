//! Telling what a file is when it is no ZIP archive.

use crate::report::{Finding, Help, Rule};
use crate::source::storage::{ReadAt, Storage};
use std::io;
use std::ops::Range;

const PROBE: usize = 512;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const TAR_MAGIC_PLACE: Range<usize> = 257..262;
const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

pub(super) fn not_an_archive(storage: &Storage) -> io::Result<Finding> {
    let start = storage.start_of(0..storage.len(), PROBE)?;
    let text = start.trim_ascii_start();
    let invalid = |message: &str| Finding::new(Rule::ArchiveInvalid, message);
    let finding = if start.is_empty() {
        invalid("the file is empty")
    } else if text.starts_with(b"PK") {
        invalid("the archive is truncated or damaged: it has no readable central directory")
    } else if text.starts_with(GZIP_MAGIC) {
        invalid("this is gzip data, probably an sdist (.tar.gz), not a ZIP archive")
            .with_help(Help::BuildFromSdist)
    } else if start.get(TAR_MAGIC_PLACE) == Some(b"ustar") {
        invalid("this is a tar archive, probably an sdist, not a ZIP archive")
            .with_help(Help::BuildFromSdist)
    } else if text
        .strip_prefix(UTF8_BOM)
        .unwrap_or(text)
        .starts_with(b"<")
    {
        invalid("this is an HTML or XML page, not a ZIP archive").with_help(Help::CheckUrl)
    } else if text.starts_with(b"version https://git-lfs") {
        invalid("this is a Git LFS pointer, not a ZIP archive").with_help(Help::PullFromLfs)
    } else {
        invalid("this is not a ZIP archive")
    };
    Ok(finding)
}
