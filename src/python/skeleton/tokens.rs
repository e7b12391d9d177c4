//! Splitting ordinary Python into words, signs and strings. ruff's lexer does not say where its
//! tokens are.

use crate::python::conduct::{LEAST_BLANKS, reaches_known_calls};
use crate::python::outline::is_telling_word;

/// A little less than in generated code, so that its list does not have to grow.
const BYTES_PER_TOKEN: usize = 6;

/// What a token is to the cuts, so that no pass over the tokens has to read their text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Opening,
    Closing,
    Comma,
    Colon,
    Equals,
    Star,
    Def,
    Import,
    Lambda,
    TellingWord,
    FormatString,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a [u8],
    pub kind: Kind,
    pub start: u32,
    /// The brackets around it. A bracket is not inside itself.
    pub depth: u16,
    /// If it is the first of a statement's line.
    pub indentation: Option<u8>,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start as usize + self.text.len()
    }
}

/// `None` for tabs, joined lines, long runs of blanks, code that is not ASCII, f-strings with calls or
/// quotes in them, words that may lead to some conduct, and all that is malformed.
pub(super) fn tokens_of(source: &[u8]) -> Option<Vec<Token<'_>>> {
    let is_lone = |position: usize| source.get(position + 1) != Some(&b'\n');
    if memchr::memchr_iter(b'\r', source).any(is_lone) {
        return None;
    }
    let mut tokens: Vec<Token<'_>> = Vec::with_capacity(source.len() / BYTES_PER_TOKEN);
    let mut depth = 0u16;
    let mut starts_statement = true;
    let mut position = 0;
    loop {
        let blanks = run_length(&source[position..], |byte| byte == b' ');
        position += blanks;
        let rest = &source[position..];
        let (kind, length) = match rest {
            _ if blanks >= LEAST_BLANKS => return None,
            [] => return (depth == 0).then_some(tokens),
            [b'#', ..] => {
                position += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                continue;
            }
            [b'\n' | b'\r', ..] => {
                starts_statement = depth == 0;
                position += 1;
                continue;
            }
            [b'"' | b'\'', ..] => {
                let prefix = tokens.last().filter(|last| last.end() == position);
                string_at(rest, prefix.map_or(b"", |prefix| prefix.text))?
            }
            [b'<' | b'>' | b'=' | b'!', b'=', ..] => (Kind::Other, 2),
            [first, ..] if is_in_word(*first) => {
                let length = run_length(rest, is_in_word);
                (kind_of_word(&rest[..length])?, length)
            }
            [b'(' | b'[' | b'{', ..] => (Kind::Opening, 1),
            [b')' | b']' | b'}', ..] => (Kind::Closing, 1),
            [b',', ..] => (Kind::Comma, 1),
            [b':', ..] => (Kind::Colon, 1),
            [b'=', ..] => (Kind::Equals, 1),
            [b'*', ..] => (Kind::Star, 1),
            [first, ..] if first.is_ascii_punctuation() && *first != b'\\' => (Kind::Other, 1),
            _ => return None,
        };
        if kind == Kind::Closing {
            depth = depth.checked_sub(1)?;
        }
        tokens.push(Token {
            text: &rest[..length],
            kind,
            start: position as u32,
            depth,
            indentation: starts_statement.then_some(blanks as u8),
        });
        if kind == Kind::Opening {
            depth = depth.checked_add(1)?;
        }
        starts_statement = false;
        position += length;
    }
}

fn kind_of_word(word: &[u8]) -> Option<Kind> {
    Some(match word {
        b"def" => Kind::Def,
        b"import" => Kind::Import,
        b"lambda" => Kind::Lambda,
        _ if reaches_known_calls(word) => return None,
        _ if is_telling_word(word) => Kind::TellingWord,
        _ => Kind::Other,
    })
}

fn is_in_word(byte: u8) -> bool {
    // Most of the time goes here, and one lookup is faster than four comparisons.
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|byte| belongs(**byte)).count()
}

/// The string that a text starts with, and its length with its quotes.
fn string_at(text: &[u8], prefix: &[u8]) -> Option<(Kind, usize)> {
    let quote = text[0];
    let quotes = if text.starts_with(&[quote; 3]) {
        &text[..3]
    } else {
        &text[..1]
    };
    let mut end = quotes.len();
    loop {
        end += memchr::memchr2(quote, b'\\', text.get(end..)?)?;
        if text[end..].starts_with(quotes) {
            break;
        }
        end += if text[end] == quote { 1 } else { 2 };
    }
    let content = &text[quotes.len()..end];
    let has_fields = prefix.len() <= 2 && prefix.iter().any(|letter| b"fFtT".contains(letter));
    let is_unclosed = quotes.len() == 1 && content.contains(&b'\n');
    if is_unclosed || (has_fields && !has_plain_fields(content)) {
        return None;
    }
    let kind = if has_fields {
        Kind::FormatString
    } else {
        Kind::Other
    };
    Some((kind, end + quotes.len()))
}

/// Whether each `{…}` is closed, and only reads a value.
fn has_plain_fields(mut content: &[u8]) -> bool {
    while let Some(open) = memchr::memchr(b'{', content) {
        content = &content[open + 1..];
        if let Some(rest) = content.strip_prefix(b"{") {
            content = rest;
            continue;
        }
        let length = run_length(content, |byte| is_in_word(byte) || b".!:[]".contains(&byte));
        let is_special = content[..length].windows(2).any(|pair| pair == b"__");
        if is_special || content.get(length) != Some(&b'}') {
            return false;
        }
    }
    true
}
