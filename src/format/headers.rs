//! The header block of METADATA and WHEEL.

use super::lines::{self, BOM};
use super::{Defect, DefectKind, Field};
use crate::text::{quote, some_of};
use std::ops::Range;

/// Headers and a body, split exactly as Python's `email` parser splits them under its compat32 policy.
///
/// That is what pip sees. So a lone CR ends a line, any line that is no header starts the body, and a byte
/// order mark hides every header. Each of those is also a [`Defect`].
#[derive(Clone, Debug, Default)]
pub struct Headers {
    headers: Vec<Header>,
    body: String,
    defects: Vec<Defect>,
}

/// One header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    name: Box<str>,
    value: Box<str>,
    line: usize,
}

impl Header {
    /// The name as written.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value as Python gives it: folded lines and trailing spaces stay, and RFC 2047 words are not decoded.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Its first line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The value trimmed, with LF line ends, and without the indentation (or `|`) that folding added.
    pub fn unfolded(&self) -> String {
        let lines: Vec<&str> = lines::without_ends(&self.value).collect();
        let Some((first, rest)) = lines.split_first() else {
            return String::new();
        };
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let piped = rest
            .iter()
            .all(|line| matches!(indent(line), 7 | 8) && line[indent(line)..].starts_with('|'));
        let common = rest
            .iter()
            .filter(|line| indent(line) < line.len())
            .map(|line| indent(line))
            .min();
        // Indentation past the eight spaces that distutils adds belongs to a description.
        let most = if self.name.eq_ignore_ascii_case("Description") {
            8
        } else {
            common.unwrap_or(0)
        };
        let rest = rest.iter().map(|line| {
            &line[if piped {
                indent(line) + 1
            } else {
                indent(line).min(most)
            }..]
        });
        Vec::from_iter([*first].into_iter().chain(rest))
            .join("\n")
            .trim()
            .to_owned()
    }
}

impl Headers {
    /// Splits a file. It never fails: faults are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        let mut defects = Vec::new();
        let text = lines::decode(bytes, &mut defects);
        Self::split(&text, defects)
    }

    /// Like `parse`, but a byte order mark is only noted, so that the fields behind it can be checked.
    pub(super) fn parse_past_bom(bytes: &[u8]) -> Self {
        let mut defects = Vec::new();
        let text = lines::decode(bytes, &mut defects);
        Self::split(text.trim_start_matches(BOM), defects)
    }

    fn split(text: &str, mut defects: Vec<Defect>) -> Self {
        let block_lines = || lines::with_ends(text).take_while(|line| stays_in_block(line));
        let (block, after) = text.split_at(block_lines().map(str::len).sum());
        let mut spans: Vec<(usize, Range<usize>)> = Vec::new();
        let (mut start, mut next_line, mut body) = (0, 1, String::new());
        for line in block_lines() {
            let end = start + line.len();
            let continues = line.starts_with([' ', '\t']);
            match spans.last_mut() {
                Some((_, span)) if continues && span.end == start => span.end = end,
                _ if continues || line.starts_with(':') || line.starts_with("From ") => {
                    if line.starts_with("From ") && start > 0 && end == block.len() {
                        body.push_str(line);
                    }
                    let message = format!(
                        "has a line that is no header, which Python skips: {}",
                        quote(line.trim_end())
                    );
                    defects.push(Defect::new(DefectKind::InvalidLine, next_line, message));
                }
                _ => spans.push((next_line, start..end)),
            }
            (start, next_line) = (end, next_line + 1);
        }

        let ending = lines::with_ends(after).next().unwrap_or_default();
        let separator = if ending.starts_with(['\r', '\n']) {
            ending.len()
        } else {
            0
        };
        body.push_str(&after[separator..]);
        if separator < ending.len() && !text.starts_with(BOM) {
            defects.push(stray_line(ending, after, next_line));
        }

        // mailparse does not end a line at a lone CR. An LF in its place keeps every offset.
        let mut unified = text.as_bytes()[..block.len() + separator].to_vec();
        let lone: Vec<usize> = lines::lone_carriage_returns(&unified).collect();
        if let Some(&first) = lone.first() {
            let message = "has a carriage return without a line feed: Python ends the line there, other readers do not";
            defects.push(Defect::new(
                DefectKind::LoneCarriageReturn,
                lines::line_at(&unified, first),
                message,
            ));
        }
        lone.into_iter().for_each(|at| unified[at] = b'\n');
        let headers = spans
            .into_iter()
            .filter_map(|(line, span)| header(&unified[span.clone()], &text[span], line));
        defects.sort_by_key(Defect::line);
        Self {
            headers: headers.collect(),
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
        self.iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
    }

    /// Every header of a name, in any letter case.
    pub fn get_all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Header> {
        self.iter()
            .filter(move |header| header.name.eq_ignore_ascii_case(name))
    }

    /// What follows the headers, as written.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// The faults of syntax, by line.
    pub fn defects(&self) -> &[Defect] {
        &self.defects
    }

    /// Whether a stray line hides a header, which is then that line's fault.
    pub(crate) fn is_hidden(&self, name: &str) -> bool {
        self.defects
            .iter()
            .any(|defect| defect.kind() == DefectKind::StrayLine)
            && self.body_has(name)
    }

    /// Whether a line of the body reads like this header.
    pub(crate) fn body_has(&self, name: &str) -> bool {
        lines::with_ends(&self.body)
            .filter_map(header_name)
            .any(|found| found.eq_ignore_ascii_case(name))
    }
}

/// Reads one header with mailparse, and cuts its parts from the original text.
fn header(unified: &[u8], original: &str, line: usize) -> Option<Header> {
    let (parsed, _) = mailparse::parse_header(unified).ok()?;
    let name = original.get(..parsed.get_key_raw().len())?;
    let after_colon = original.get(name.len() + 1..)?.trim_start_matches(' ');
    let value = after_colon
        .get(..parsed.get_value_raw().len())?
        .trim_start_matches([' ', '\t']);
    Some(Header {
        name: name.into(),
        value: value.into(),
        line,
    })
}

fn header_name(line: &str) -> Option<&str> {
    let end = line
        .bytes()
        .position(|byte| !byte.is_ascii_graphic() || byte == b':')?;
    (line.as_bytes()[end] == b':').then(|| &line[..end])
}

fn stays_in_block(line: &str) -> bool {
    line.starts_with([' ', '\t']) || line.starts_with("From ") || header_name(line).is_some()
}

fn stray_line(line: &str, from_there: &str, number: usize) -> Defect {
    let mut hidden = Vec::new();
    for field in lines::with_ends(from_there)
        .filter_map(header_name)
        .filter_map(Field::from_name)
    {
        if !hidden.contains(&field) {
            hidden.push(field);
        }
    }
    let mut message = format!(
        "has a stray line that ends the headers early: {}",
        quote(line.trim_end())
    );
    if !hidden.is_empty() {
        message += &format!("; installers do not see the later {}", some_of(hidden));
    }
    Defect::new(DefectKind::StrayLine, number, message)
}
