//! The list of paths that `--files-from` names.

use crate::failure::Failure;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";
const UTF16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

/// The paths in the list, if there is one. An empty one is an error unless others are `named`.
pub fn listed(list: Option<&Path>, named: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let Some(list) = list else {
        return Ok(Vec::new());
    };
    let failure = |cause: &str| Failure::Usage(format!("{}: {cause}", list.display()));
    let paths = read(list).map_err(|error| failure(&error.to_string()))?;
    if paths.is_empty() && named.is_empty() {
        return Err(failure("the list names no path"));
    }
    Ok(paths)
}

/// One path on each line, or between NULs as `find -print0` writes them. `-` is standard input.
fn read(list: &Path) -> io::Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    if list.as_os_str() == "-" {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(list)?;
    }
    if UTF16_MARKS.iter().any(|mark| bytes.starts_with(mark)) {
        return Err(io::Error::other("the list is UTF-16; save it as UTF-8"));
    }
    let bytes = bytes.strip_prefix(UTF8_MARK).unwrap_or(&bytes);
    let separators: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    let mut paths = Vec::new();
    for line in bytes.split(|byte| separators.contains(byte)) {
        if !line.trim_ascii().is_empty() {
            paths.push(to_path(line)?);
        }
    }
    Ok(paths)
}

#[cfg(unix)]
fn to_path(bytes: &[u8]) -> io::Result<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    Ok(std::ffi::OsStr::from_bytes(bytes).into())
}

#[cfg(not(unix))]
fn to_path(bytes: &[u8]) -> io::Result<PathBuf> {
    str::from_utf8(bytes)
        .map(PathBuf::from)
        .map_err(io::Error::other)
}
