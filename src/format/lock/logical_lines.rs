//! Splits a requirements file into lines as pip does: it joins continued lines, and then drops
//! comments.

use super::error::LockError;
use crate::format::syntax::lines::{self, is_exotic_break, is_space, strip};

/// The options after which uv ignores the rest of the line, including a backslash at its end.
const SKIPPED_BY_UV: [&str; 4] = [
    "--pre",
    "--prefer-binary",
    "--trusted-host",
    "--use-feature",
];

/// One requirement or one set of options, without its comment.
pub(super) struct LogicalLine {
    /// The number of its first line in the file.
    pub number: usize,
    pub text: String,
    /// uv may not obey this line, though pip does.
    pub is_skipped_by_uv: bool,
}

struct PhysicalLine<'a> {
    number: usize,
    text: &'a str,
    /// The line follows a form feed or the like, which ends a line for pip but not for uv.
    follows_exotic_break: bool,
}

/// The lines that are not empty. A continuation that hides a line from pip alone is an error.
pub(super) fn split(text: &str) -> impl Iterator<Item = Result<LogicalLine, LockError>> {
    let mut physical = physical_lines(text);
    let logical = std::iter::from_fn(move || {
        let first = physical.next()?;
        Some(join(&first, &mut physical))
    });
    logical.filter(|line| !line.as_ref().is_ok_and(|line| line.text.is_empty()))
}

/// The lines of Python's `str.splitlines`, numbered as an editor numbers them.
fn physical_lines(text: &str) -> impl Iterator<Item = PhysicalLine<'_>> {
    let numbered = (1..).zip(lines::without_ends(text));
    numbered.flat_map(|(number, line)| {
        let parts = line.split(is_exotic_break).enumerate();
        parts.map(move |(position, text)| PhysicalLine {
            number,
            text,
            follows_exotic_break: position > 0,
        })
    })
}

fn join<'a>(
    first: &PhysicalLine<'a>,
    rest: &mut impl Iterator<Item = PhysicalLine<'a>>,
) -> Result<LogicalLine, LockError> {
    let mut joined = String::new();
    let mut has_comment = false;
    let mut is_skipped_by_uv = first.follows_exotic_break;
    let mut part = first.text;
    while !is_comment(part) {
        let is_continued = part.ends_with('\\');
        let code = if is_continued {
            part.trim_matches('\\')
        } else {
            part
        };
        let is_hidden = if has_comment {
            !strip(code).is_empty()
        } else {
            is_skipped_by_uv && !joined.is_empty() && starts_requirement(code)
        };
        if is_hidden {
            let message = "pip joins the next line to this one, and uv does not; \
                           remove the backslash at its end";
            return Err(LockError::new(first.number, message));
        }

        let comment = comment_start(code);
        joined += &code[..comment];
        has_comment |= comment < code.len();
        is_skipped_by_uv |= starts_with_skipped_option(code);
        if !is_continued {
            break;
        }
        match rest.next() {
            Some(next) => part = next.text,
            None => break,
        }
    }
    Ok(LogicalLine {
        number: first.number,
        text: strip(&joined[..comment_start(&joined)]).to_owned(),
        is_skipped_by_uv,
    })
}

fn is_comment(line: &str) -> bool {
    line.trim_start_matches(is_space).starts_with('#')
}

fn starts_requirement(code: &str) -> bool {
    let code = strip(code);
    !code.is_empty() && !code.starts_with('-')
}

fn starts_with_skipped_option(code: &str) -> bool {
    let code = code.trim_start_matches(is_space);
    SKIPPED_BY_UV.iter().any(|option| code.starts_with(option))
}

/// Where the first word that starts with `#` is, or else the end of the text.
fn comment_start(text: &str) -> usize {
    let mut signs = memchr::memchr_iter(b'#', text.as_bytes());
    let start = signs.find(|&offset| offset == 0 || text[..offset].ends_with(is_space));
    start.unwrap_or(text.len())
}
