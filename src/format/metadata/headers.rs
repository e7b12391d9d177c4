//! The headers of METADATA and WHEEL: how a file is split into them, and how their lines are
//! unfolded.

use super::field::Field;
use crate::format::syntax::file::{DefectLog, FileText, Span, shown_by_fields};
use crate::format::syntax::lines::{self, BOM};
use crate::format::{Defect, DefectKind};
use crate::limits::{Limit, Limits};
use crate::text::{quote, size, some_of};
use std::slice;

/// The first line of a message in a mailbox starts with this. Python skips such a line.
const ENVELOPE: &str = "From ";

/// The total size of a file's header values may be at most this many times `Limit::ValueSize`.
const TOTAL_VALUE_SIZE_FACTOR: u64 = 32;

/// Headers and a body, split exactly as Python's `email` parser splits them under its compat32
/// policy.
///
/// pip sees the file in the same way. So a lone CR ends a line, any line that is not a header
/// starts the body, and a byte order mark hides every header. Each of those is also a [`Defect`].
///
/// Serde writes the fields `headers`, `body` and `defects`.
#[derive(Clone, Default)]
pub struct Headers {
    text: FileText,
    headers: Vec<Header>,
    body: Body,
    defects: Vec<Defect>,
}

shown_by_fields! { Headers { headers: as_slice(), body: body(), defects: defects() } }

/// The body has a text of its own, since it is not always one slice of the file.
#[derive(Clone, Default)]
struct Body {
    text: FileText,
    span: Span,
}

impl Headers {
    /// Splits a file. It never fails: faults are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        let limits = Limits::new();
        let mut log = DefectLog::new(&limits);
        let (text, _) = FileText::decode(bytes.to_vec(), Limit::MetadataSize, &mut log);
        Self::split(&text, text.as_str(), log)
    }

    /// Splits `content`, which is `text` with or without its byte order mark.
    pub(crate) fn split(text: &FileText, content: &str, log: DefectLog<'_>) -> Self {
        let mut splitter = Splitter {
            text,
            log,
            rest: content,
            line: 1,
            has_lone_carriage_return: false,
            last_envelope: None,
            value_bytes: 0,
        };
        let headers = splitter.take_headers();
        let body = splitter.take_body();
        let defects = splitter.log.finish();
        Self {
            text: text.clone(),
            headers,
            body,
            defects,
        }
    }

    /// Every header, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Header> {
        self.headers.iter()
    }

    /// The first header of a name, in any letter case.
    pub fn get(&self, name: &str) -> Option<&Header> {
        self.iter().find(|header| header.is_named(name))
    }

    /// Every header of a name, in any letter case.
    pub fn get_all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Header> {
        self.iter().filter(move |header| header.is_named(name))
    }

    /// The text after the headers, as written.
    pub fn body(&self) -> &str {
        &self.body.text[self.body.span]
    }

    /// The syntax errors, sorted by line.
    pub fn defects(&self) -> &[Defect] {
        &self.defects
    }

    /// The whole file as it was decoded.
    pub(super) fn text(&self) -> &str {
        self.text.as_str()
    }

    /// Whether this header is missing only because a stray line ended the headers early.
    pub(crate) fn is_hidden(&self, name: &str) -> bool {
        let is_stray_line = |defect: &Defect| defect.kind() == DefectKind::StrayLine;
        self.defects.iter().any(is_stray_line) && self.body_has(name)
    }

    /// Whether a line of the body reads like this header.
    pub(crate) fn body_has(&self, name: &str) -> bool {
        header_names(self.body()).any(|found| found.eq_ignore_ascii_case(name))
    }

    fn as_slice(&self) -> &[Header] {
        &self.headers
    }
}

impl<'a> IntoIterator for &'a Headers {
    type Item = &'a Header;
    type IntoIter = slice::Iter<'a, Header>;

    fn into_iter(self) -> Self::IntoIter {
        self.headers.iter()
    }
}

/// Reads the headers and then the body from the start of a file.
struct Splitter<'a, 'l> {
    text: &'a FileText,
    log: DefectLog<'l>,
    rest: &'a str,
    /// The line that `rest` starts on.
    line: usize,
    has_lone_carriage_return: bool,
    /// The last line taken, if it starts with `From ` and is not the file's first.
    last_envelope: Option<&'a str>,
    /// The size of the values so far, without those that are too large to be parsed.
    value_bytes: u64,
}

impl<'a> Splitter<'a, '_> {
    fn take_headers(&mut self) -> Vec<Header> {
        let mut headers = Vec::new();
        while !self.log.is_stopped() {
            match header_name(self.rest) {
                Some("") => self.skip_line(),
                Some(name) => {
                    if self.log.admits_entry_after(headers.len(), self.line) {
                        headers.push(self.take_header(name));
                    }
                }
                None if self.rest.starts_with(BLANKS) => self.skip_line(),
                None if self.rest.starts_with(ENVELOPE) => self.skip_line(),
                None => break,
            }
        }
        headers
    }

    /// Takes the header that comes next, with the lines that continue it.
    fn take_header(&mut self, name: &str) -> Header {
        let line = self.line;
        let start = self.rest;
        self.take_line();
        while self.rest.starts_with(BLANKS) {
            self.take_line();
        }
        let after_colon = &start[name.len() + 1..start.len() - self.rest.len()];
        let value = after_colon
            .trim_start_matches(BLANKS)
            .trim_end_matches(LINE_ENDS);
        self.last_envelope = None;
        self.count_value(value, line);
        Header {
            text: self.text.clone(),
            name: self.text.span_of(name),
            value: self.text.span_of(value),
            line: line as u32,
        }
    }

    /// A parsed value can take thirty times the memory of its text, so there is a bound on all of
    /// them together. Free text past [`Limit::ValueSize`], such as a description, costs no more
    /// than its bytes.
    fn count_value(&mut self, value: &str, line: usize) {
        let largest = self.log.limits().get(Limit::ValueSize);
        let length = value.trim().len() as u64;
        if length > largest {
            return;
        }
        self.value_bytes += length;
        let allowed = largest
            .max(Limits::new().get(Limit::ValueSize))
            .saturating_mul(TOTAL_VALUE_SIZE_FACTOR);
        if self.value_bytes > allowed {
            let allowed = size(allowed);
            let message = format!("has values that together exceed the limit of {allowed}");
            self.log.stop_because(line, Limit::ValueSize, message);
        }
    }

    /// Skips a line that is not a header and does not end the headers either.
    fn skip_line(&mut self) {
        let number = self.line;
        let line = self.take_line();
        let shown = quote(line.trim_end());
        let message = format!("has a line that is not a header, which Python skips: {shown}");
        self.log.add(DefectKind::InvalidLine, number, message);
        let is_late_envelope = line.starts_with(ENVELOPE) && number > 1;
        self.last_envelope = is_late_envelope.then_some(line);
    }

    fn take_line(&mut self) -> &'a str {
        let line = lines::first_with_end(self.rest);
        if line.ends_with('\r') && !self.has_lone_carriage_return {
            self.has_lone_carriage_return = true;
            let message = "has a carriage return without a line feed: Python ends \
                 the line there, other parsers do not";
            self.log
                .add(DefectKind::LoneCarriageReturn, self.line, message);
        }
        self.rest = &self.rest[line.len()..];
        self.line += 1;
        line
    }

    /// Takes what follows the headers.
    fn take_body(&mut self) -> Body {
        if self.log.is_stopped() {
            return Body::default();
        }
        let is_behind_bom = self.line == 1 && self.rest.starts_with(BOM);
        if self.rest.starts_with(LINE_ENDS) {
            self.take_line();
        } else if !self.rest.is_empty() && !is_behind_bom {
            let message = describe_stray_line(self.rest);
            self.log.add(DefectKind::StrayLine, self.line, message);
        }

        // Python moves a `From ` line at the end of the headers into the body.
        if let Some(envelope) = self.last_envelope {
            let text = FileText::from([envelope, self.rest].concat());
            let span = text.span_of(text.as_str());
            return Body { text, span };
        }
        Body {
            text: self.text.clone(),
            span: self.text.span_of(self.rest),
        }
    }
}

/// The name before the colon, if the text starts like a header. It may be empty.
fn header_name(text: &str) -> Option<&str> {
    let end = text
        .bytes()
        .position(|byte| !byte.is_ascii_graphic() || byte == b':')?;
    (text.as_bytes()[end] == b':').then(|| &text[..end])
}

/// The names of the lines that read like headers.
fn header_names(text: &str) -> impl Iterator<Item = &str> {
    lines::with_ends(text).filter_map(header_name)
}

/// The message about the stray line that starts `body`, with the fields that the line hides.
fn describe_stray_line(body: &str) -> String {
    let mut hidden = Vec::new();
    for field in header_names(body).filter_map(Field::from_name) {
        if !hidden.contains(&field) {
            hidden.push(field);
        }
    }
    let shown = quote(lines::first_with_end(body).trim_end());
    let mut message = format!("has a stray line that ends the headers early: {shown}");
    if !hidden.is_empty() {
        message += &format!("; installers do not see the later {}", some_of(hidden));
    }
    message
}

/// A line that starts with one of these continues the header above.
const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\r', '\n'];
/// distutils indents each line of a description by this many spaces.
const FOLD_WIDTH: usize = 8;

/// One header. It is serialized as its `name`, `value` and `line`.
#[derive(Clone)]
pub struct Header {
    text: FileText,
    name: Span,
    value: Span,
    line: u32,
}

shown_by_fields! { Header { name: name(), value: value(), line: line() } }

impl Header {
    /// The name as written.
    pub fn name(&self) -> &str {
        &self.text[self.name]
    }

    /// The value as Python gives it: folded lines and trailing spaces stay, and RFC 2047 words are
    /// not decoded.
    pub fn value(&self) -> &str {
        &self.text[self.value]
    }

    /// The header's first line, from 1.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// The value trimmed, with LF line ends, and without the indentation (or `|`) that folding
    /// added.
    pub fn unfolded(&self) -> String {
        let first = lines::first_with_end(self.value());
        let folded = &self.value()[first.len()..];
        if folded.is_empty() {
            return first.trim().to_owned();
        }
        let is_piped = lines::without_ends(folded).all(has_pipe);
        let margin = self.margin(folded);
        let mut unfolded = first.trim_end_matches(LINE_ENDS).to_owned();
        for line in lines::without_ends(folded) {
            let added = if is_piped {
                indent(line) + 1
            } else {
                indent(line).min(margin)
            };
            unfolded.push('\n');
            unfolded.push_str(&line[added..]);
        }
        lines::trimmed(unfolded)
    }

    /// How much of the indentation of the folded lines was added by folding.
    fn margin(&self, folded: &str) -> usize {
        if self.is_named(Field::Description.name()) {
            return FOLD_WIDTH;
        }
        lines::without_ends(folded)
            .filter(|line| indent(line) < line.len())
            .map(indent)
            .min()
            .unwrap_or(0)
    }

    fn is_named(&self, name: &str) -> bool {
        // Each lookup visits every header, and the length alone rules out most.
        let length = (self.name.end - self.name.start) as usize;
        length == name.len() && self.name().eq_ignore_ascii_case(name)
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(BLANKS).len()
}

/// Whether a line is folded as PEP 345 has it: seven spaces (some tools write eight) and a `|`.
fn has_pipe(line: &str) -> bool {
    matches!(indent(line), 7 | 8) && line.trim_start_matches(BLANKS).starts_with('|')
}
