//! The JSON form of a project's page (PEP 691). Lists and maps have visitors of their own, because
//! derived code would keep all their items in memory.

use super::page::{Link, Page, PageError, QUARANTINED, check_version};
use crate::format::lock::source::is_web_page;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;

pub(super) fn parse(bytes: &[u8], on_link: &mut dyn FnMut(Link)) -> Result<Page, PageError> {
    if is_web_page(bytes) {
        return Err(PageError::NoListing);
    }
    // The version is checked first, since another one may list its files in any other shape.
    let head: Head = serde_json::from_slice(bytes)?;
    check_version(&head.meta.api_version)?;
    serde_json::Deserializer::from_slice(bytes).deserialize_map(PageVisitor(on_link))?;
    let status = head.project_status.and_then(|project| project.status);
    Ok(Page {
        base: None,
        is_quarantined: status.as_deref() == Some(QUARANTINED),
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Head {
    meta: Meta,
    project_status: Option<ProjectStatus>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Meta {
    api_version: String,
}

#[derive(Deserialize)]
struct ProjectStatus {
    status: Option<String>,
}

/// Reads the key `files` of a page, and skips the others.
struct PageVisitor<'a>(&'a mut dyn FnMut(Link));

impl<'de> Visitor<'de> for PageVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a project's page")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut page: A) -> Result<(), A::Error> {
        let mut has_files = false;
        while let Some(key) = page.next_key::<String>()? {
            if key != "files" {
                page.next_value::<IgnoredAny>()?;
            } else if has_files {
                return Err(de::Error::duplicate_field("files"));
            } else {
                page.next_value_seed(FilesVisitor(&mut *self.0))?;
                has_files = true;
            }
        }
        if !has_files {
            return Err(de::Error::missing_field("files"));
        }
        Ok(())
    }
}

struct FilesVisitor<'a>(&'a mut dyn FnMut(Link));

impl<'de> DeserializeSeed<'de> for FilesVisitor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for FilesVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of files")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut files: A) -> Result<(), A::Error> {
        while let Some(link) = files.next_element()? {
            (self.0)(link);
        }
        Ok(())
    }
}
