//! The JSON form of a page.

use super::page::{Link, Page, PageError, check_version};
use crate::format::lock::digest;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Head {
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Meta {
    api_version: String,
}

#[derive(Deserialize)]
struct Body {
    files: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct File {
    filename: String,
    url: String,
    #[serde(default)]
    hashes: BTreeMap<String, String>,
    requires_python: Option<String>,
    yanked: Option<Yanked>,
    upload_time: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Yanked {
    Flag(bool),
    Reason(String),
}

/// Only the links to files whose names are `wanted` are kept.
pub(crate) fn parse_json(bytes: &[u8], wanted: impl Fn(&str) -> bool) -> Result<Page, PageError> {
    if bytes.trim_ascii_start().starts_with(b"<") {
        return Err(PageError::NoListing);
    }
    // Another version may have any other shape.
    check_version(&serde_json::from_slice::<Head>(bytes)?.meta.api_version)?;
    let files = serde_json::from_slice::<Body>(bytes)?.files.into_iter();
    Ok(Page {
        links: files
            .filter(|file| wanted(&file.filename))
            .map(link)
            .collect(),
        base: None,
    })
}

fn link(file: File) -> Link {
    let hashes = file.hashes.iter();
    Link {
        hashes: hashes
            .filter_map(|(name, hex)| digest(name, hex).ok()?)
            .collect(),
        file_name: file.filename,
        url: file.url,
        requires_python: file.requires_python,
        yanked: match file.yanked {
            Some(Yanked::Flag(true)) => Some(String::new()),
            Some(Yanked::Reason(reason)) if !reason.is_empty() => Some(reason),
            _ => None,
        },
        upload_time: file.upload_time,
    }
}
