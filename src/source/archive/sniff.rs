//! Telling what a file is when it is no ZIP archive.

use crate::report::{Finding, Rule};
use crate::source::storage::{ReadAt, Storage};
use std::io;

pub(super) fn not_an_archive(storage: &Storage) -> io::Result<Finding> {
    const SDIST: &str =
        "an sdist cannot be renamed into a wheel; build one with `python -m build --wheel`";
    let again = Rule::ArchiveInvalid.help();
    let head = storage.bytes(0, storage.len().min(512) as usize)?;
    let (message, help) = match head.trim_ascii_start() {
        _ if head.is_empty() => ("the file is empty", again),
        [b'P', b'K', ..] => (
            "the archive is truncated or damaged: it has no readable central directory",
            again,
        ),
        [0x1f, 0x8b, ..] => (
            "this is gzip data, probably an sdist (.tar.gz), not a ZIP archive",
            SDIST,
        ),
        _ if head.get(257..262) == Some(b"ustar") => (
            "this is a tar archive, probably an sdist, not a ZIP archive",
            SDIST,
        ),
        [b'<', ..] | [0xef, 0xbb, 0xbf, b'<', ..] => (
            "this is an HTML or XML page, not a ZIP archive",
            "a server sent an error or login page in place of the wheel; check the URL and download it again",
        ),
        text if text.starts_with(b"version https://git-lfs") => (
            "this is a Git LFS pointer, not a ZIP archive",
            "fetch the wheel with `git lfs pull`",
        ),
        _ => ("this is not a ZIP archive", again),
    };
    Ok(Finding::new(Rule::ArchiveInvalid, message).with_help(help))
}
