//! The HTML form of a page.

use super::page::{Link, Page, PageError, check_version};
use crate::format::layout::SDIST_SUFFIXES;
use crate::format::lock::{digests_in_fragment, file_name_at};
use html5gum::{StartTag, Token, Tokenizer};

/// Only the links to files whose names are `wanted` are kept.
pub(crate) fn parse_html(bytes: &[u8], wanted: impl Fn(&str) -> bool) -> Result<Page, PageError> {
    let mut page = Page::default();
    let mut is_listing = false;
    for Ok(token) in Tokenizer::new(bytes) {
        match token {
            Token::StartTag(tag) if *tag.name == b"a" => {
                if let Some(link) = link(&tag) {
                    is_listing = true;
                    page.links.extend(wanted(&link.file_name).then_some(link));
                }
            }
            Token::StartTag(tag) if *tag.name == b"base" && page.base.is_none() => {
                page.base = attribute(&tag, "href");
            }
            Token::StartTag(tag) if is_version(&tag) => {
                is_listing = true;
                check_version(&attribute(&tag, "content").unwrap_or_default())?;
            }
            // The heading is all that tells a project without files from any other page.
            Token::String(text) if text.trim_ascii().starts_with(b"Links for") => is_listing = true,
            _ => {}
        }
    }
    if !is_listing {
        return Err(PageError::NoListing);
    }
    Ok(page)
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    let value = tag.attributes.get(name.as_bytes())?;
    Some(String::from_utf8_lossy(value).into_owned())
}

fn is_version(tag: &StartTag<()>) -> bool {
    *tag.name == b"meta" && attribute(tag, "name").as_deref() == Some("pypi:repository-version")
}

/// `None` for a link to anything but a wheel or an sdist. As in pip, its text does not count.
fn link(tag: &StartTag<()>) -> Option<Link> {
    let url = attribute(tag, "href")?;
    let file_name = file_name_at(url.trim())?.into_owned();
    let mut suffixes = SDIST_SUFFIXES.iter().chain(&[".whl"]);
    if !suffixes.any(|suffix| file_name.ends_with(suffix)) {
        return None;
    }
    Some(Link {
        file_name,
        hashes: digests_in_fragment(url.trim()).unwrap_or_default(),
        url,
        requires_python: attribute(tag, "data-requires-python"),
        yanked: attribute(tag, "data-yanked"),
        upload_time: attribute(tag, "data-upload-time"),
    })
}
