//! How pip splits a requirements file into lines, and a line into options.

use super::error::LockError;
use crate::format::syntax::lines::{self, before, is_rare_line_break, is_space, strip};
use crate::text::quote;

/// The options after which uv ignores the rest of the line, including a backslash at its end.
const SKIPPED_BY_UV: [&str; 4] = [
    "--pre",
    "--prefer-binary",
    "--trusted-host",
    "--use-feature",
];

/// One requirement or one set of options, without its comment.
pub(super) struct LogicalLine {
    /// The number of the first of its lines in the file.
    pub number: usize,
    pub text: String,
    /// Whether uv may skip this line, although pip obeys it.
    pub is_skipped_by_uv: bool,
}

struct PhysicalLine<'a> {
    number: usize,
    text: &'a str,
    /// Whether the line follows a form feed or the like, which ends a line for pip but not for uv.
    follows_rare_break: bool,
}

/// Splits a file into its logical lines, without the empty ones. As in pip, continued lines are
/// joined before comments are dropped. A backslash that hides a line from pip alone is an error.
pub(super) fn logical_lines(text: &str) -> impl Iterator<Item = Result<LogicalLine, LockError>> {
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
        let parts = line.split(is_rare_line_break).enumerate();
        parts.map(move |(position, text)| PhysicalLine {
            number,
            text,
            follows_rare_break: position > 0,
        })
    })
}

fn join<'a>(
    first: &PhysicalLine<'a>,
    rest: &mut impl Iterator<Item = PhysicalLine<'a>>,
) -> Result<LogicalLine, LockError> {
    let mut joined = String::new();
    let mut has_comment = false;
    let mut is_skipped_by_uv = first.follows_rare_break;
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

/// The offset of the first word that starts with `#`, or else the end of the text.
fn comment_start(text: &str) -> usize {
    let mut signs = memchr::memchr_iter(b'#', text.as_bytes());
    let start = signs.find(|&offset| offset == 0 || text[..offset].ends_with(is_space));
    start.unwrap_or(text.len())
}

/// The options that bear on which files may be installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OptionName {
    Requirement,
    Constraint,
    Editable,
    Hash,
    Index,
    ExtraIndex,
    FindLinks,
    NoIndex,
    NoBinary,
    OnlyBinary,
    TrustedHost,
    /// An option of a build.
    BuildSetting,
    /// Any other option that has a value.
    OtherValue,
    /// Any other option that has none.
    OtherFlag,
}

impl OptionName {
    fn takes_value(self) -> bool {
        !matches!(self, Self::NoIndex | Self::OtherFlag)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LineOption {
    pub name: OptionName,
    /// The value, which is empty for a flag.
    pub value: String,
}

/// pip also takes any prefix of one of these names that no other name shares.
const LONG_OPTIONS: [(&str, OptionName); 20] = [
    ("all-releases", OptionName::OtherValue),
    ("config-settings", OptionName::BuildSetting),
    ("constraint", OptionName::Constraint),
    ("editable", OptionName::Editable),
    ("extra-index-url", OptionName::ExtraIndex),
    ("find-links", OptionName::FindLinks),
    ("hash", OptionName::Hash),
    ("index-url", OptionName::Index),
    ("no-binary", OptionName::NoBinary),
    ("no-index", OptionName::NoIndex),
    ("no-require-hashes", OptionName::OtherFlag),
    ("only-binary", OptionName::OnlyBinary),
    ("only-final", OptionName::OtherValue),
    ("pre", OptionName::OtherFlag),
    ("prefer-binary", OptionName::OtherFlag),
    ("pypi-url", OptionName::Index),
    ("require-hashes", OptionName::OtherFlag),
    ("requirement", OptionName::Requirement),
    ("trusted-host", OptionName::TrustedHost),
    ("use-feature", OptionName::OtherValue),
];

/// Only older versions of pip take these.
const FORMER_OPTIONS: [(&str, OptionName); 3] = [
    ("always-unzip", OptionName::OtherFlag),
    ("global-option", OptionName::BuildSetting),
    ("install-option", OptionName::BuildSetting),
];

/// Parses a line from its first option on, as pip does with `shlex` and `optparse`. The error says
/// what is wrong.
pub(super) fn parse_options(text: &str) -> Result<Vec<LineOption>, String> {
    let mut options = Vec::new();
    let mut words = shell_words(text)?.into_iter();
    while let Some(word) = words.next() {
        let (written, attached) = split_option(&word)?;
        let name = option_name(written)?;
        let value = match attached {
            Some(value) if name.takes_value() => value.to_owned(),
            Some(_) => return Err(format!("{} takes no value", quote(written))),
            None if name.takes_value() => match words.next() {
                Some(value) if !value.starts_with('-') => value,
                _ => return Err(format!("{} needs a value", quote(written))),
            },
            None => String::new(),
        };
        options.push(LineOption { name, value });
    }
    Ok(options)
}

/// Python's `shlex.split`.
fn shell_words(text: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if open_quote.is_none() && matches!(character, ' ' | '\t') {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match (open_quote, character) {
            (None, '"' | '\'') => open_quote = Some(character),
            (Some(quote), _) if character == quote => open_quote = None,
            (None | Some('"'), '\\') => {
                let Some(escaped) = characters.next() else {
                    return Err("a backslash is followed by a space or a comment".to_owned());
                };
                if open_quote.is_some() && !matches!(escaped, '"' | '\\') {
                    word.push('\\');
                }
                word.push(escaped);
            }
            _ => word.push(character),
        }
    }
    if open_quote.is_some() {
        return Err("a quotation mark is not closed".to_owned());
    }
    words.extend(word);
    Ok(words)
}

/// Splits a word into an option's name as it is written, and any value in the same word.
fn split_option(word: &str) -> Result<(&str, Option<&str>), String> {
    if word.starts_with("--") {
        return Ok(match word.split_once('=') {
            Some((written, value)) => (written, Some(value)),
            None => (word, None),
        });
    }
    match word.split_at_checked(2) {
        Some((written, "")) if written.starts_with('-') => Ok((written, None)),
        Some((written, value)) if written.starts_with('-') => {
            if value.starts_with('=') {
                let written = quote(written);
                return Err(format!(
                    "pip takes the `=` after {written} as part of the value, \
                     and uv does not; use a space instead"
                ));
            }
            Ok((written, Some(value)))
        }
        // The word is not shown, since it may be the rest of a password.
        _ => Err(
            "a word belongs to no option, so pip ignores it and uv does not; \
                  put a value with spaces in quotation marks"
                .to_owned(),
        ),
    }
}

fn option_name(written: &str) -> Result<OptionName, String> {
    let name = match written {
        "-r" => Some(OptionName::Requirement),
        "-c" => Some(OptionName::Constraint),
        "-e" => Some(OptionName::Editable),
        "-i" => Some(OptionName::Index),
        "-f" => Some(OptionName::FindLinks),
        "-C" => Some(OptionName::BuildSetting),
        "-Z" => Some(OptionName::OtherFlag),
        _ => written.strip_prefix("--").and_then(long_name),
    };
    name.ok_or_else(|| {
        let name = quote(before(written, &[':', '/', ' ']));
        format!("{name} is not an option that pip accepts in a requirements file")
    })
}

fn long_name(written: &str) -> Option<OptionName> {
    let mut all = LONG_OPTIONS.iter().chain(&FORMER_OPTIONS);
    if let Some((_, name)) = all.find(|(whole, _)| *whole == written) {
        return Some(*name);
    }
    let mut matches = LONG_OPTIONS.iter().filter(|it| it.0.starts_with(written));
    match (matches.next(), matches.next()) {
        (Some((_, name)), None) => Some(*name),
        _ => None,
    }
}
