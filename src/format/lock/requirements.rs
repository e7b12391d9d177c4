//! pip's requirements files.

use super::{LockFault, Locked, LockedFile, Pin, digest, prefixed_digest, wheel_at};
use crate::format::{PackageName, Requirement, lines};

pub(crate) enum Item {
    Locked(Box<Locked>),
    /// `-r FILE`, and its line.
    Include(String, usize),
}

impl From<Locked> for Item {
    fn from(locked: Locked) -> Self {
        Self::Locked(Box::new(locked))
    }
}

pub(crate) fn parse(text: &str) -> Result<Vec<Item>, LockFault> {
    let mut items = Vec::new();
    for (line, content) in logical_lines(text) {
        let content = content.trim();
        let item = match content.strip_prefix('-') {
            None if content.is_empty() => None,
            None => requirement(content)
                .map_err(|message| LockFault { line, message })?
                .map(Item::from),
            Some(_) => option(content, line),
        };
        items.extend(item);
    }
    Ok(items)
}

/// Lines with continuations joined and comments dropped, each with the number of its first line.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut joined: Vec<(usize, String)> = Vec::new();
    let mut continued = false;
    for (raw, number) in lines::without_ends(text).zip(1..) {
        let starts_comment = |at: &usize| *at == 0 || raw[..*at].ends_with(char::is_whitespace);
        let code = &raw[..raw
            .match_indices('#')
            .map(|(at, _)| at)
            .find(starts_comment)
            .unwrap_or(raw.len())];
        let content = code.trim_end().strip_suffix('\\');
        match joined.last_mut() {
            Some((_, last)) if continued => last.push_str(content.unwrap_or(code)),
            _ => joined.push((number, content.unwrap_or(code).to_owned())),
        }
        continued = content.is_some();
    }
    joined
}

/// Of the options that stand alone, only includes and editable installs name projects.
fn option(content: &str, line: usize) -> Option<Item> {
    let argument = |long: &str, short: &str| {
        let rest = content
            .strip_prefix(long)
            .or_else(|| content.strip_prefix(short))?;
        Some(
            rest.trim_start_matches('=')
                .trim()
                .trim_matches(['"', '\'']),
        )
    };
    if let Some(file) = argument("--requirement", "-r") {
        return Some(Item::Include(file.to_owned(), line));
    }
    let name = fragment(argument("--editable", "-e")?)
        .find(|(key, _)| *key == "egg")?
        .1
        .parse()
        .ok()?;
    Some(
        Locked {
            name,
            pin: Pin::Source,
            files: Vec::new(),
        }
        .into(),
    )
}

fn fragment(url: &str) -> impl Iterator<Item = (&str, &str)> {
    url.split_once('#')
        .map_or("", |(_, fragment)| fragment)
        .split('&')
        .filter_map(|pair| pair.split_once('='))
}

fn requirement(content: &str) -> Result<Option<Locked>, String> {
    let starts_option = |at: &usize| content[..*at].ends_with(char::is_whitespace);
    let end = content
        .match_indices("--")
        .map(|(at, _)| at)
        .find(starts_option)
        .unwrap_or(content.len());
    let (text, options) = (content[..end].trim(), &content[end..]);

    let mut hashes = Vec::new();
    let mut words = options
        .split(|c: char| c.is_whitespace() || c == '=')
        .filter(|word| !word.is_empty());
    while words.any(|word| word == "--hash") {
        hashes.extend(prefixed_digest(
            words.next().unwrap_or_default().trim_matches(['"', '\'']),
        )?);
    }

    // A bare wheel name also reads as the name of a project, so it is tried first.
    let bare = text.split([';', ' ']).next().unwrap_or(text);
    let (name, specifiers, location): (Option<PackageName>, _, _) =
        match text.parse::<Requirement>() {
            Ok(parsed) if wheel_at(bare).is_none() => (
                Some(parsed.name().clone()),
                parsed.specifiers().clone(),
                parsed.url().map(str::to_owned),
            ),
            Err(error)
                if !bare.contains(['/', '\\'])
                    && !bare.starts_with('.')
                    && wheel_at(bare).is_none() =>
            {
                return Err(error.to_string());
            }
            _ => {
                let egg = fragment(bare)
                    .find(|(key, _)| *key == "egg")
                    .and_then(|(_, name)| name.parse().ok());
                (egg, Default::default(), Some(bare.to_owned()))
            }
        };
    for (algorithm, hex) in fragment(location.as_deref().unwrap_or_default()) {
        hashes.extend(digest(algorithm, hex)?);
    }
    let wheel = location.as_deref().and_then(wheel_at);
    let pin = match (&wheel, location) {
        (Some(wheel), _) => Pin::Exact(wheel.version().clone()),
        (None, Some(_)) => Pin::Source,
        (None, None) => Pin::Requirement(specifiers),
    };
    let name = name.or_else(|| Some(wheel?.name().clone()));
    Ok(name.map(|name| Locked {
        name,
        pin,
        files: vec![LockedFile { name: None, hashes }],
    }))
}
