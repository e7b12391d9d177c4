//! The grammar of PEP 440 versions, on borrowed text and without allocation.

use super::version_parts::{LOCAL_SEPARATORS, Parts, Pre, PreReleaseKind};
use crate::format::syntax::scanner::Scanner;

/// Parses text that has no white space around it. Every part is a slice of that text.
pub(super) fn parse_version(text: &str) -> Option<Parts<&str>> {
    let scanner = &mut Scanner::new(text);
    scanner.eat("v");
    let epoch = scanner.attempt(epoch).unwrap_or(&text[..0]);
    let release = release(scanner)?;
    let mut parts = Parts {
        epoch,
        release,
        pre: None,
        post: None,
        dev: None,
        local: None,
    };
    if scanner.rest().is_empty() {
        return Some(parts);
    }
    parts.pre = scanner.attempt(pre_release);
    parts.post = post_release(scanner);
    parts.dev = scanner.attempt(|scanner| labelled_number(scanner, &["dev"]));
    if scanner.eat("+") {
        parts.local = Some(local(scanner.rest())?);
    } else if !scanner.rest().is_empty() {
        return None;
    }
    Some(parts)
}

/// One or more digits.
fn number<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    let digits = scanner.take_while(|c| c.is_ascii_digit());
    (!digits.is_empty()).then_some(digits)
}

fn number_after<'a>(scanner: &mut Scanner<'a>, separator: &str) -> Option<&'a str> {
    scanner.attempt(|scanner| {
        if !scanner.eat(separator) {
            return None;
        }
        number(scanner)
    })
}

fn epoch<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    let digits = number(scanner)?;
    scanner.eat("!").then_some(digits)
}

fn release<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    let start = *scanner;
    number(scanner)?;
    while number_after(scanner, ".").is_some() {}
    Some(scanner.taken_since(start))
}

fn pre_release<'a>(scanner: &mut Scanner<'a>) -> Option<Pre<&'a str>> {
    skip_separator(scanner);
    let label = scanner.eat_any(&["alpha", "a", "beta", "b", "preview", "pre", "c", "rc"])?;
    let kind = match label {
        "alpha" | "a" => PreReleaseKind::Alpha,
        "beta" | "b" => PreReleaseKind::Beta,
        _ => PreReleaseKind::ReleaseCandidate,
    };
    let number = optional_number(scanner);
    Some(Pre { kind, number })
}

/// `1.0-1` is short for `1.0.post1`.
fn post_release<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    if let Some(digits) = number_after(scanner, "-") {
        return Some(digits);
    }
    scanner.attempt(|scanner| labelled_number(scanner, &["post", "rev", "r"]))
}

/// The number of a suffix such as `.post1`, whose separators and number are optional.
fn labelled_number<'a>(scanner: &mut Scanner<'a>, labels: &[&'static str]) -> Option<&'a str> {
    skip_separator(scanner);
    scanner.eat_any(labels)?;
    Some(optional_number(scanner))
}

fn optional_number<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    skip_separator(scanner);
    scanner.take_while(|c| c.is_ascii_digit())
}

fn skip_separator(scanner: &mut Scanner<'_>) {
    scanner.eat_any(&["-", "_", "."]);
}

fn local(text: &str) -> Option<&str> {
    let is_segment = |segment: &str| {
        !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    text.split(LOCAL_SEPARATORS).all(is_segment).then_some(text)
}
