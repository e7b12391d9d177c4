//! The options in a requirements file, which pip reads like those of a command line.

use crate::text::quote;

/// The options that bear on which files may be installed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OptionName {
    Requirement,
    Constraint,
    Editable,
    Hash,
    Index,
    OtherIndex,
    NoBinary,
    TrustedHost,
    Other,
}

pub(super) struct LineOption {
    pub name: OptionName,
    /// The words up to the next option.
    pub value: String,
}

/// pip takes any start of a long option that no other option shares.
struct LongOption {
    name: OptionName,
    whole: &'static str,
    shortest: &'static str,
}

const LONG_OPTIONS: [LongOption; 9] = [
    LongOption {
        name: OptionName::NoBinary,
        whole: "no-binary",
        shortest: "no-b",
    },
    LongOption {
        name: OptionName::TrustedHost,
        whole: "trusted-host",
        shortest: "t",
    },
    LongOption {
        name: OptionName::Index,
        whole: "index-url",
        shortest: "i",
    },
    LongOption {
        name: OptionName::OtherIndex,
        whole: "extra-index-url",
        shortest: "ex",
    },
    LongOption {
        name: OptionName::OtherIndex,
        whole: "find-links",
        shortest: "f",
    },
    LongOption {
        name: OptionName::Requirement,
        whole: "requirement",
        shortest: "requirem",
    },
    LongOption {
        name: OptionName::Constraint,
        whole: "constraint",
        shortest: "cons",
    },
    LongOption {
        name: OptionName::Editable,
        whole: "editable",
        shortest: "ed",
    },
    LongOption {
        name: OptionName::Hash,
        whole: "hash",
        shortest: "h",
    },
];

/// `text` is empty or starts with `-`. An error is the reason, for people.
pub(super) fn parse(text: &str) -> Result<Vec<LineOption>, String> {
    let mut options: Vec<LineOption> = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let starts_option = rest.starts_with('-');
        let word = take_word(&mut rest)?;
        match options.last_mut() {
            Some(option) if !starts_option => {
                if !option.value.is_empty() {
                    option.value.push(' ');
                }
                option.value += &word;
            }
            _ => options.push(option(&word)?),
        }
        rest = rest.trim_start();
    }
    Ok(options)
}

/// Quotes hold spaces together. A backslash stays, as in a Windows path.
fn take_word(rest: &mut &str) -> Result<String, String> {
    let mut word = String::new();
    let mut open_quote = None;
    let mut characters = rest.chars();
    for character in characters.by_ref() {
        match open_quote {
            Some(quote) if character == quote => open_quote = None,
            None if matches!(character, '"' | '\'') => open_quote = Some(character),
            None if character.is_whitespace() => break,
            _ => word.push(character),
        }
    }
    if open_quote.is_some() {
        return Err("a quotation mark is not closed".to_owned());
    }
    *rest = characters.as_str();
    Ok(word)
}

fn option(word: &str) -> Result<LineOption, String> {
    let (name, value) = match word.strip_prefix("--") {
        Some(long) => {
            let (written, value) = long.split_once('=').unwrap_or((long, ""));
            (long_name(written), value)
        }
        None => {
            let (letter, value) = word.split_at_checked(2).unwrap_or_default();
            let name = match letter {
                "-r" => OptionName::Requirement,
                "-c" => OptionName::Constraint,
                "-e" => OptionName::Editable,
                "-i" => OptionName::Index,
                "-f" => OptionName::OtherIndex,
                "-C" | "-Z" => OptionName::Other,
                _ => return Err(format!("{} is none of pip's options", quote(word))),
            };
            (name, value.trim_start_matches('='))
        }
    };
    let value = value.to_owned();
    Ok(LineOption { name, value })
}

fn long_name(written: &str) -> OptionName {
    // Its former name, which pip still takes.
    if written.starts_with("py") && "pypi-url".starts_with(written) {
        return OptionName::Index;
    }
    let is_meant = |option: &&LongOption| {
        written.starts_with(option.shortest) && option.whole.starts_with(written)
    };
    match LONG_OPTIONS.iter().find(is_meant) {
        Some(option) => option.name,
        None => OptionName::Other,
    }
}
