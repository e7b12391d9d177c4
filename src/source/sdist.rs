//! Reading a source distribution as a stream. Nothing is extracted or built.

use super::contents::Contents;
use super::inflate::ReadBuffers;
use super::member::ListFailure;
use super::wheel::Wheel;
use crate::engine::Engine;
use crate::error::Error;
use crate::limits::{Excess, Limit};
use crate::report::{Finding, Findings, Level};
use flate2::bufread::GzDecoder;
use std::cell::Cell;
use std::io::{self, BufRead, Read};
use std::path::Path;

/// The most bytes of headers and long names before a member. The tar crate holds them in memory.
const ROOM_FOR_HEADERS: u64 = 1 << 20;

pub(crate) struct SdistMember<'a> {
    pub path: &'a str,
    pub kind: MemberKind<'a>,
    pub size: u64,
}

pub(crate) enum MemberKind<'a> {
    File,
    Folder,
    Link {
        target: &'a str,
        is_hard: bool,
    },
    /// Any other entry, such as a device.
    Special,
}

pub(crate) trait SdistVisitor {
    /// Returns whether the visitor wants the member's content, which is then held in memory.
    fn member(&mut self, member: &SdistMember<'_>) -> Result<bool, Excess>;
    fn content(&mut self, path: &str, content: Vec<u8>);
}

pub(crate) enum SdistFailure {
    /// The sdist cannot be read to its end, for this reason.
    Invalid(String),
    PastLimit(Excess),
    Unreadable(Error),
}

impl From<Excess> for SdistFailure {
    fn from(excess: Excess) -> Self {
        Self::PastLimit(excess)
    }
}

impl From<Error> for SdistFailure {
    fn from(error: Error) -> Self {
        Self::Unreadable(error)
    }
}

pub(crate) fn read(
    archive: &Wheel,
    engine: &Engine,
    visitor: &mut dyn SdistVisitor,
) -> Result<(), SdistFailure> {
    let suffix = archive.path().extension().unwrap_or_default();
    if suffix.eq_ignore_ascii_case("zip") {
        read_zip(archive, engine, visitor)
    } else {
        read_tarball(archive, engine, visitor)
    }
}

fn read_zip(
    archive: &Wheel,
    engine: &Engine,
    visitor: &mut dyn SdistVisitor,
) -> Result<(), SdistFailure> {
    let mut directory_faults = Findings::new(&engine.limits);
    let contents = match Contents::list(archive, engine, &mut directory_faults) {
        Ok(contents) => contents,
        Err(ListFailure::Refused(finding)) if finding.limit().is_none() => {
            return Err(SdistFailure::Invalid(finding.message().to_owned()));
        }
        Err(failure) => return Err(failure.into_error(archive.path()).into()),
    };
    fail_on_error(directory_faults.iter())?;
    let mut buffers = ReadBuffers::default();
    for member in &contents.members {
        let kind = if member.is_folder() {
            MemberKind::Folder
        } else {
            MemberKind::File
        };
        let (path, size) = (&*member.name, member.size);
        let is_wanted = visitor.member(&SdistMember { path, kind, size })?;
        let mut content = Vec::new();
        let mut keep = |piece: &[u8]| {
            if is_wanted {
                content.extend_from_slice(piece);
            }
            Ok(())
        };
        let mut faults = Vec::new();
        let is_intact = contents.read_chunks(member, &mut buffers, &mut faults, &mut keep)?;
        fail_on_error(&faults)?;
        if !is_intact {
            return Err(SdistFailure::Invalid("a member is damaged".to_owned()));
        }
        if is_wanted {
            visitor.content(path, content);
        }
    }
    Ok(())
}

/// Fails on the first error-level finding. A ZIP fault that is an error in a wheel also keeps an
/// installer from unpacking an sdist.
fn fail_on_error<'a>(faults: impl IntoIterator<Item = &'a Finding>) -> Result<(), SdistFailure> {
    let is_error = |fault: &&Finding| fault.level() == Level::Error;
    match faults.into_iter().find(is_error) {
        Some(fault) => Err(SdistFailure::Invalid(fault.message().to_owned())),
        None => Ok(()),
    }
}

fn read_tarball(
    archive: &Wheel,
    engine: &Engine,
    visitor: &mut dyn SdistVisitor,
) -> Result<(), SdistFailure> {
    let limits = &engine.limits;
    let allowance = Cell::new(ROOM_FOR_HEADERS);
    let total_size = Cell::new(0);
    let mut tar = tar::Archive::new(BoundedReader {
        inner: OneGzipStream(GzDecoder::new(archive.whole_archive(engine)?)),
        allowance: &allowance,
        total_size: &total_size,
    });
    let fail = |error| tarball_failure(error, archive.path(), engine);

    for (count, entry) in (1..).zip(tar.entries().map_err(fail)?) {
        let mut entry = entry.map_err(fail)?;
        let size = entry.size();
        limits.check(Limit::Members, count)?;
        limits.check(Limit::TotalSize, total_size.get().saturating_add(size))?;
        allowance.set(size.saturating_add(ROOM_FOR_HEADERS));

        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let target =
            String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        let kind = match entry.header().entry_type() {
            tar::EntryType::XGlobalHeader => continue,
            tar::EntryType::Directory => MemberKind::Folder,
            tar::EntryType::Regular | tar::EntryType::Continuous => MemberKind::File,
            kind @ (tar::EntryType::Symlink | tar::EntryType::Link) => MemberKind::Link {
                target: &target,
                is_hard: kind.is_hard_link(),
            },
            _ => MemberKind::Special,
        };
        if visitor.member(&SdistMember {
            path: &path,
            kind,
            size,
        })? {
            let mut content = Vec::new();
            entry.read_to_end(&mut content).map_err(fail)?;
            visitor.content(&path, content);
        }
    }
    // Read past the tar padding, so that the gzip checksum at the end is verified.
    io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(fail)?;
    Ok(())
}

fn tarball_failure(error: io::Error, path: &Path, engine: &Engine) -> SdistFailure {
    if let Err(interruption) = engine.interruption.check(path) {
        return interruption.into();
    }
    if error.raw_os_error().is_some() {
        return Error::io(path, error).into();
    }
    SdistFailure::Invalid(error.to_string())
}

/// A gzip reader that allows only padding after the first stream. Python reads every stream of a
/// file, but uv only the first.
struct OneGzipStream<R>(GzDecoder<R>);

impl<R: BufRead> Read for OneGzipStream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        if length == 0 && !buffer.is_empty() {
            for byte in self.0.get_mut().bytes() {
                if byte? != 0 {
                    let fault =
                        "more data follows its first gzip stream, and uv does not read that";
                    return Err(io::Error::other(fault));
                }
            }
        }
        Ok(length)
    }
}

/// Counts the inflated bytes of a tarball, and fails once they pass its allowance.
struct BoundedReader<'a, R> {
    inner: R,
    /// How much more may be inflated before the next member is known.
    allowance: &'a Cell<u64>,
    total_size: &'a Cell<u64>,
}

impl<R: Read> Read for BoundedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        let Some(left) = self.allowance.get().checked_sub(length as u64) else {
            return Err(io::Error::other(
                "more than 1 MiB of its data belongs to no file",
            ));
        };
        self.allowance.set(left);
        self.total_size.set(self.total_size.get() + length as u64);
        Ok(length)
    }
}
