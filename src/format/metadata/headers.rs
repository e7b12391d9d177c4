//! The header block of METADATA and WHEEL.

use super::field::Field;
use super::header::{BLANKS, Header, LINE_ENDS};
use crate::format::syntax::defect::{Defect, DefectKind, DefectLog};
use crate::format::syntax::file_text::{FileText, Span};
use crate::format::syntax::lines::{self, BOM};
use crate::limits::{Limit, Limits};
use crate::text::{quote, size, some_of};
use serde::{Serialize, Serializer};
use std::{fmt, slice};

/// How the first line of a message in a mailbox starts. Python skips such a line.
const ENVELOPE: &str = "From ";

/// All the values of a file may be so many times as large as one.
const LARGEST_VALUES_IN_A_FILE: u64 = 32;

/// Headers and a body, split exactly as Python's `email` parser splits them under its compat32
/// policy.
///
/// That is what pip sees. So a lone CR ends a line, any line that is no header starts the body, and
/// a byte order mark hides every header. Each of those is also a [`Defect`].
///
/// It is serialized as its `headers`, `body` and `defects`.
///
/// ```
/// let headers = truewheel::format::Headers::parse(b"Name: demo\n\nA demo.");
/// assert_eq!(headers.get("name").map(|header| header.value()), Some("demo"));
/// assert_eq!(headers.body(), "A demo.");
/// ```
#[derive(Clone, Default)]
pub struct Headers {
    text: FileText,
    headers: Vec<Header>,
    body: Body,
    defects: Vec<Defect>,
}

#[derive(Clone, Default)]
struct Body {
    text: FileText,
    span: Span,
}

/// What [`Headers`] stand for.
#[derive(Debug, Serialize)]
struct Message<'a> {
    headers: &'a [Header],
    body: &'a str,
    defects: &'a [Defect],
}

impl Headers {
    /// Splits a file. It never fails: faults are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        let limits = Limits::new();
        let mut log = DefectLog::new(&limits);
        let text = FileText::decode(bytes.to_vec(), Limit::MetadataSize, &mut log).text;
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

    /// What follows the headers, as written.
    pub fn body(&self) -> &str {
        &self.body.text[self.body.span]
    }

    /// The faults of syntax, by line.
    pub fn defects(&self) -> &[Defect] {
        &self.defects
    }

    /// The whole file as it was decoded.
    pub(super) fn text(&self) -> &str {
        self.text.as_str()
    }

    /// Whether a stray line hides a header, which is then that line's fault.
    pub(crate) fn is_hidden(&self, name: &str) -> bool {
        let is_stray_line = |defect: &Defect| defect.kind() == DefectKind::StrayLine;
        self.defects.iter().any(is_stray_line) && self.body_has(name)
    }

    /// Whether a line of the body reads like this header.
    pub(crate) fn body_has(&self, name: &str) -> bool {
        header_names(self.body()).any(|found| found.eq_ignore_ascii_case(name))
    }

    fn message(&self) -> Message<'_> {
        Message {
            headers: &self.headers,
            body: self.body(),
            defects: &self.defects,
        }
    }
}

impl<'a> IntoIterator for &'a Headers {
    type Item = &'a Header;
    type IntoIter = slice::Iter<'a, Header>;

    fn into_iter(self) -> Self::IntoIter {
        self.headers.iter()
    }
}

impl fmt::Debug for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

impl Serialize for Headers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.message().serialize(serializer)
    }
}

/// Takes a file apart from its start.
struct Splitter<'a, 'l> {
    text: &'a FileText,
    log: DefectLog<'l>,
    rest: &'a str,
    /// The line that `rest` starts on.
    line: usize,
    has_lone_carriage_return: bool,
    /// The last line taken, if it starts with `From ` and is not the file's first.
    last_envelope: Option<&'a str>,
    /// The size of the values so far, but for those that are too large to be parsed.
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
        Header::new(self.text, name, value, line)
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
            .saturating_mul(LARGEST_VALUES_IN_A_FILE);
        if self.value_bytes > allowed {
            let allowed = size(allowed);
            let message = format!("has values that together hold more than the limit of {allowed}");
            self.log.stop_because(line, Limit::ValueSize, message);
        }
    }

    /// Passes over a line that is no header, and yet does not end the headers.
    fn skip_line(&mut self) {
        let number = self.line;
        let line = self.take_line();
        let shown = quote(line.trim_end());
        let message = format!("has a line that is no header, which Python skips: {shown}");
        self.log.add(DefectKind::InvalidLine, number, message);
        let is_late_envelope = line.starts_with(ENVELOPE) && number > 1;
        self.last_envelope = is_late_envelope.then_some(line);
    }

    fn take_line(&mut self) -> &'a str {
        let line = lines::first_with_end(self.rest);
        if line.ends_with('\r') && !self.has_lone_carriage_return {
            self.has_lone_carriage_return = true;
            let message = "has a carriage return without a line feed: \
                Python ends the line there, other readers do not";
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

/// Words for the stray line that starts `body`, and for the fields that it hides.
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
