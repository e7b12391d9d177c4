//! The options in a requirements file, which pip splits with `shlex` and parses with `optparse`.

use crate::format::syntax::lines::before;
use crate::text::quote;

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
    /// Empty for a flag.
    pub value: String,
}

/// pip also takes any start of one of these names that no other name shares.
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

/// Parses the part of a line from its first option on. An error is the reason, for people.
pub(super) fn parse(text: &str) -> Result<Vec<LineOption>, String> {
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

/// An option's name as it is written, and the value that is in the same word.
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
                    "pip takes the `=` after {written} as part of the value, and uv does not; \
                     write a space"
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
        format!("{name} is none of pip's options for a requirements file")
    })
}

fn long_name(written: &str) -> Option<OptionName> {
    let mut all = LONG_OPTIONS.iter().chain(&FORMER_OPTIONS);
    if let Some((_, name)) = all.find(|(whole, _)| *whole == written) {
        return Some(*name);
    }
    let mut meant = LONG_OPTIONS.iter().filter(|it| it.0.starts_with(written));
    match (meant.next(), meant.next()) {
        (Some((_, name)), None) => Some(*name),
        _ => None,
    }
}
