//! Decoding source by the encoding that it declares (PEP 263), or else as UTF-8 (PEP 3120).

use crate::module::{SyntaxError, Unparsed};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use std::borrow::Cow;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub(crate) struct Decoded<'a> {
    /// The source, with LF for CR if it was saved with CR line ends.
    pub text: Cow<'a, str>,
    /// Why Python refuses these bytes, whatever their syntax.
    pub error: Option<SyntaxError>,
    /// The original bytes, if some are not UTF-8. Python accepts such bytes in comments alone.
    /// `text` has a `?` for each, so that both have the same offsets.
    pub not_utf8: Option<&'a [u8]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Codec {
    /// The tokenizer reads UTF-8 itself, and never decodes a comment.
    Default,
    Utf8,
    Ascii,
    Latin1,
    Other(&'static Encoding),
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Decoded<'_>, Unparsed> {
    let after_mark = bytes.strip_prefix(BYTE_ORDER_MARK);
    let bytes = after_mark.unwrap_or(bytes);
    let name = declared_encoding(bytes).unwrap_or("utf-8");
    let codec = codec_named(name).ok_or(Unparsed::Encoding)?;

    let mut not_utf8 = None;
    let mut text = match codec {
        Codec::Latin1 => encoding_rs::mem::decode_latin1(bytes),
        Codec::Other(encoding) => encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .ok_or(Unparsed::Encoding)?,
        Codec::Default | Codec::Utf8 | Codec::Ascii => match str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => {
                not_utf8 = Some(bytes);
                Cow::Owned(with_question_marks(bytes))
            }
        },
    };

    let line_end = line_end_of(bytes);
    if line_end == b'\r' {
        text = Cow::Owned(text.replace('\r', "\n"));
    }

    let error_at = |offset: usize, message: String| SyntaxError {
        message,
        line: 1 + memchr::memchr_iter(line_end, &bytes[..offset]).count(),
    };
    let error = if after_mark.is_some() && codec != Codec::Default {
        let message = format!("it has a UTF-8 byte order mark, and declares `{name}`");
        Some(error_at(0, message))
    } else if let Some(offset) = first_undefined_byte(bytes, codec) {
        let message = format!("the byte {:#04x} is not valid in `{name}`", bytes[offset]);
        Some(error_at(offset, message))
    } else {
        memchr::memchr(0, bytes).map(|offset| error_at(offset, "it has a NUL byte".to_owned()))
    };
    Ok(Decoded {
        text,
        error,
        not_utf8,
    })
}

/// The byte by which a source's lines are counted. Python also ends a line at a lone CR, but a line
/// number must lead to the same line in a diff, so CR counts only in a source without any LF.
fn line_end_of(bytes: &[u8]) -> u8 {
    if !bytes.contains(&b'\n') && bytes.contains(&b'\r') {
        b'\r'
    } else {
        b'\n'
    }
}

/// The declaration is a comment on the first line, or on the second if the first has no code.
fn declared_encoding(bytes: &[u8]) -> Option<&str> {
    let mut rest = bytes;
    for _ in 0..2 {
        let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let (line, after) = rest.split_at(end);
        match line.trim_ascii_start().first() {
            Some(b'#') if let Some(name) = name_in_comment(line) => return Some(name),
            Some(b'#') | None => {}
            Some(_) => return None,
        }
        rest = after.strip_prefix(b"\r\n").or(after.get(1..))?;
    }
    None
}

fn name_in_comment(comment: &[u8]) -> Option<&str> {
    memchr::memmem::find_iter(comment, "coding").find_map(|start| {
        let [b':' | b'=', value @ ..] = &comment[start + "coding".len()..] else {
            return None;
        };
        let blanks = value.iter().take_while(|byte| b" \t".contains(byte));
        let value = &value[blanks.count()..];
        let is_of_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        let name = &value[..value.iter().take_while(is_of_name).count()];
        str::from_utf8(name).ok().filter(|name| !name.is_empty())
    })
}

/// An encoding that is no superset of ASCII has no codec here, since it can turn what looks like a
/// comment into code.
fn codec_named(name: &str) -> Option<Codec> {
    // The tokenizer knows two encodings itself, also with a suffix such as Emacs's `-unix`.
    let name = name.to_ascii_lowercase().replace('_', "-");
    let is = |known: &str| name == known || name.starts_with(&format!("{known}-"));
    if is("utf-8") {
        return Some(Codec::Default);
    }
    if is("latin-1") || is("iso-8859-1") || is("iso-latin-1") {
        return Some(Codec::Latin1);
    }

    // Python's registry of codecs ignores repeated separators, and those at the ends.
    let words = Vec::from_iter(name.split('-').filter(|word| !word.is_empty()));
    let name = words.join("-");
    // encoding_rs has the labels of the web, which lack some of Python's.
    let label = match &*name {
        "ascii" | "us-ascii" | "us" | "646" | "ansi-x3.4-1968" => return Some(Codec::Ascii),
        "latin" | "8859" => return Some(Codec::Latin1),
        "u8" | "utf" | "cp65001" => "utf-8",
        "cp874" => "windows-874",
        "cp932" | "shiftjis" => "shift-jis",
        "cp936" | "ms936" | "euc-cn" => "gbk",
        "cp949" | "euckr" | "uhc" => "euc-kr",
        "cp950" => "big5",
        "eucjp" | "ujis" => "euc-jp",
        "latin9" => "iso-8859-15",
        "mac-roman" | "macroman" => "macintosh",
        "mac-cyrillic" => "x-mac-cyrillic",
        other => other,
    };
    let encoding = Encoding::for_label(label.as_bytes())?;
    if encoding == UTF_8 {
        Some(Codec::Utf8)
    } else if encoding == WINDOWS_1252 && !label.ends_with("1252") {
        // The web reads all spellings of Latin-1 as windows-1252.
        Some(Codec::Latin1)
    } else {
        encoding
            .is_ascii_compatible()
            .then_some(Codec::Other(encoding))
    }
}

fn first_undefined_byte(bytes: &[u8], codec: Codec) -> Option<usize> {
    match codec {
        Codec::Ascii => bytes.iter().position(|byte| !byte.is_ascii()),
        Codec::Utf8 => str::from_utf8(bytes).err().map(|error| error.valid_up_to()),
        // The web fills the five gaps of this code page, and Python does not.
        Codec::Other(encoding) if encoding == WINDOWS_1252 => {
            let mut bytes = bytes.iter();
            bytes.position(|byte| matches!(byte, 0x81 | 0x8d | 0x8f | 0x90 | 0x9d))
        }
        Codec::Default | Codec::Latin1 | Codec::Other(_) => None,
    }
}

fn with_question_marks(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text
}
