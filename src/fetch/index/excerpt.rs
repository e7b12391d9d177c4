//! Reading an excerpt of a large wheel by range requests: its start, its directory, and then the
//! members that can run as text.

use super::errors::{fetch_error, redacted};
use super::http::{Client, Content, Failure, Get};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::WheelName;
use crate::limits::Limit;
use crate::report::Rule;
use crate::source::archive::declared_directory_start;
use crate::source::{Contents, Excerpt, Member, ReadBuffers, Wheel};
use crate::verify::Verifier;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use tempfile::NamedTempFile;

/// A wheel up to this size is downloaded whole.
const LARGEST_WHOLE: u64 = 1 << 20;
/// The first request is for the start, and tells the size. Some large servers refuse to count from the end.
const START_BYTES: u64 = 64 << 10;
/// This has the end records after the longest comment, and the directory of most wheels.
const END_BYTES: u64 = 128 << 10;
/// Reading past a gap of this size is quicker than another request.
const LARGEST_READ_GAP: u64 = 128 << 10;
/// If the members lie further apart than this many requests allow, the smallest gaps are read too.
const MOST_RANGES: usize = 32;

pub(super) enum Received {
    Excerpt(NamedTempFile, Excerpt),
    /// The wheel is small, or the server has no ranges.
    Whole(NamedTempFile),
    /// The server has stopped honouring ranges, or may have sent another file. Only the whole file and its
    /// digest can settle that.
    Nothing,
}

pub(super) struct RangeReader<'a> {
    file_name: &'a WheelName,
    get: Get<'a>,
    client: &'a Client<'a>,
    /// The file has the pieces of the excerpt, one after another.
    file: NamedTempFile,
    excerpt: Excerpt,
}

impl<'a> RangeReader<'a> {
    pub fn new(
        file_name: &'a WheelName,
        get: Get<'a>,
        client: &'a Client<'a>,
        file: NamedTempFile,
    ) -> Self {
        let excerpt = Excerpt {
            length: 0,
            pieces: Vec::new(),
        };
        Self {
            file_name,
            get,
            client,
            file,
            excerpt,
        }
    }

    pub fn read(mut self, locked_size: Option<u64>) -> Result<Received> {
        let Some(length) = self.request(0..START_BYTES)? else {
            return Ok(Received::Whole(self.file));
        };
        self.excerpt.length = length;
        self.excerpt.pieces.push(0..START_BYTES.min(length));
        if length <= LARGEST_WHOLE {
            let has_all = self.add(0..length)?;
            return Ok(if has_all {
                Received::Whole(self.file)
            } else {
                Received::Nothing
            });
        }
        let has_other_size = locked_size.is_some_and(|size| size != length);
        if has_other_size || !self.add_directory()? || !self.add_members()? {
            return Ok(Received::Nothing);
        }
        self.check_members()?;
        if !self.is_the_named_wheel()? {
            return Ok(Received::Nothing);
        }
        Ok(Received::Excerpt(self.file, self.excerpt))
    }

    fn add_directory(&mut self) -> Result<bool> {
        let length = self.excerpt.length;
        if !self.add(length - END_BYTES..length)? {
            return Ok(false);
        }
        let start = declared_directory_start(&self.wheel()?, self.client.engine);
        self.add(
            start.ok_or_else(|| self.unsound("they contain no ZIP central directory"))?..length,
        )
    }

    fn add_members(&mut self) -> Result<bool> {
        let wheel = self.wheel()?;
        let members = self.list(&wheel)?.members;
        for range in joined(
            members
                .iter()
                .filter_map(Member::range_in_archive)
                .collect(),
        ) {
            if !self.add(range)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// No digest covers a range. A member's CRC and headers still show a wrong answer, which must not be cached.
    fn check_members(&self) -> Result<()> {
        let wheel = self.wheel()?;
        let contents = self.list(&wheel)?;
        let mut buffers = ReadBuffers::default();
        for member in contents
            .members
            .iter()
            .filter(|it| it.range_in_archive().is_some())
        {
            let mut findings = Vec::new();
            contents.read_chunks(member, &mut buffers, &mut findings, &mut |_| Ok(()))?;
            let mut faults = findings.iter();
            if let Some(fault) = faults
                .find(|it| matches!(it.rule(), Rule::MemberCorrupt | Rule::ArchiveInconsistent))
            {
                return Err(self.unsound(fault.message()));
            }
        }
        Ok(())
    }

    /// Whether the excerpt passes verification, and has the tags of its file name.
    fn is_the_named_wheel(&self) -> Result<bool> {
        let mut verifier = Verifier::new().deny(Rule::TagMismatch);
        verifier.engine = self.client.engine.clone();
        Ok(verifier.verify(&self.wheel()?)?.passed())
    }

    fn wheel(&self) -> Result<Wheel> {
        let file = self.file.reopen().at(self.file.path())?;
        Ok(Wheel::from_excerpt(
            self.file_name.as_str(),
            file,
            self.excerpt.clone(),
        ))
    }

    fn list<'w>(&'w self, wheel: &'w Wheel) -> Result<Contents<'w>> {
        Contents::list_unchecked(wheel, self.client.engine).map_err(|error| match error.kind() {
            ErrorKind::NotAWheel | ErrorKind::Io(_) => self.unsound(error.message()),
            _ => error,
        })
    }

    fn unsound(&self, cause: &str) -> Error {
        let url = redacted(self.get.url);
        fetch_error(
            ErrorKind::Unavailable,
            format!("{url} returned byte ranges that do not form a valid archive: {cause}"),
        )
    }

    /// Fetches what the excerpt lacks of a range. Returns false if the server sends the whole file instead.
    fn add(&mut self, mut range: Range<u64>) -> Result<bool> {
        // The pieces so far are at the two ends of the archive, or before this range.
        for piece in &self.excerpt.pieces {
            if piece.contains(&range.start) {
                range.start = piece.end;
            } else if piece.start > range.start {
                range.end = range.end.min(piece.start);
            }
        }
        if range.is_empty() {
            return Ok(true);
        }
        let limits = &self.client.engine.limits;
        if let Err(excess) = limits.check(
            Limit::Download,
            self.size().saturating_add(range.end - range.start),
        ) {
            return Err(Error::excess(Path::new(self.file_name.as_str()), excess));
        }
        match self.request(range.clone())? {
            None => return Ok(false),
            Some(length) if length == self.excerpt.length => self.excerpt.pieces.push(range),
            Some(_) => return Err(Failure::wrong_range(self.get.url).error),
        }
        Ok(true)
    }

    fn size(&self) -> u64 {
        self.excerpt.pieces.iter().map(|it| it.end - it.start).sum()
    }

    /// Appends the answer to the file. Returns the size of the whole archive, if the answer is a range.
    fn request(&self, Range { start, end }: Range<u64>) -> Result<Option<u64>> {
        let get = Get {
            content: Content::Range { start, end },
            ..self.get
        };
        // Each try starts where the last piece ends.
        let rewound = || -> std::io::Result<&File> {
            let mut file = self.file.as_file();
            file.set_len(self.size())?;
            file.seek(SeekFrom::End(0))?;
            Ok(file)
        };
        let response = self.client.get(get, || rewound().at(self.file.path()));
        Ok(response.map_err(|failure| failure.error)?.whole_size)
    }
}

/// Sorts ranges that do not overlap, and joins them across the smaller gaps.
fn joined(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.sort_by_key(|range| range.start);
    let mut gaps = Vec::from_iter(ranges.windows(2).map(|pair| pair[1].start - pair[0].end));
    gaps.sort_unstable_by(|a, b| b.cmp(a));
    let largest_read = gaps
        .get(MOST_RANGES - 1)
        .map_or(0, |gap| *gap)
        .max(LARGEST_READ_GAP);
    ranges.dedup_by(|next, kept| {
        let is_near = next.start - kept.end <= largest_read;
        if is_near {
            kept.end = next.end;
        }
        is_near
    });
    ranges
}
