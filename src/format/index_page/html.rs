//! The HTML form of a project's page (PEP 503).

use super::page::{Link, Page, PageError, QUARANTINED, check_version};
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

/// Only these attributes are kept, since a tag can have millions of others.
const ATTRIBUTES: [&str; 7] = [
    "href",
    "name",
    "content",
    "data-requires-python",
    "data-yanked",
    "data-upload-time",
    "data-provenance",
];

pub(super) fn parse(bytes: &[u8], on_link: &mut dyn FnMut(Link)) -> Result<Page, PageError> {
    let mut reader = Reader {
        page: Page::default(),
        is_listing: false,
        tag: StartTag::default(),
        on_link,
    };
    let callback = |event: CallbackEvent<'_>, _: Span<()>| reader.read(event).err();
    let first_error = Tokenizer::new_with_emitter(bytes, CallbackEmitter::new(callback)).next();
    if let Some(Ok(error)) = first_error {
        return Err(error);
    }
    if !reader.is_listing {
        return Err(PageError::NoListing);
    }
    Ok(reader.page)
}

struct Reader<'a> {
    page: Page,
    is_listing: bool,
    tag: StartTag,
    on_link: &'a mut dyn FnMut(Link),
}

#[derive(Default)]
struct StartTag {
    name: Vec<u8>,
    /// The value of each of `ATTRIBUTES`.
    values: [Option<String>; ATTRIBUTES.len()],
    /// The position of the attribute whose value may come next.
    current: Option<usize>,
}

impl StartTag {
    fn take(&mut self, attribute: &str) -> Option<String> {
        self.values[position_of(attribute.as_bytes())?].take()
    }
}

fn position_of(attribute: &[u8]) -> Option<usize> {
    ATTRIBUTES.iter().position(|it| it.as_bytes() == attribute)
}

impl Reader<'_> {
    fn read(&mut self, event: CallbackEvent<'_>) -> Result<(), PageError> {
        let tag = &mut self.tag;
        match event {
            CallbackEvent::OpenStartTag { name } => {
                *tag = StartTag {
                    name: name.to_vec(),
                    ..StartTag::default()
                };
            }
            // If an attribute is repeated, pip takes the last value.
            CallbackEvent::AttributeName { name } => {
                tag.current = position_of(name);
                if let Some(position) = tag.current {
                    tag.values[position] = Some(String::new());
                }
            }
            CallbackEvent::AttributeValue { value } => {
                if let Some(position) = tag.current {
                    tag.values[position] = Some(String::from_utf8_lossy(value).into_owned());
                }
            }
            CallbackEvent::CloseStartTag { .. } => return self.close_tag(),
            // Only this heading distinguishes a project page with no files from an unrelated web page.
            CallbackEvent::String { value } if value.trim_ascii().starts_with(b"Links for") => {
                self.is_listing = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn close_tag(&mut self) -> Result<(), PageError> {
        let mut tag = std::mem::take(&mut self.tag);
        match &tag.name[..] {
            // As in pip, a link's text does not count.
            b"a" => {
                if let Some(link) = tag.take("href").as_deref().and_then(Link::from_url) {
                    self.is_listing = true;
                    (self.on_link)(Link {
                        requires_python: tag.take("data-requires-python"),
                        yanked: tag.take("data-yanked"),
                        upload_time: tag.take("data-upload-time"),
                        provenance: tag.take("data-provenance"),
                        ..link
                    });
                }
            }
            b"base" if self.page.base.is_none() => self.page.base = tag.take("href"),
            b"meta" => {
                let content = tag.take("content").unwrap_or_default();
                match tag.take("name").as_deref() {
                    Some("pypi:repository-version") => check_version(&content)?,
                    Some("pypi:project-status") => {
                        self.page.is_quarantined = content.trim() == QUARANTINED;
                    }
                    _ => return Ok(()),
                }
                self.is_listing = true;
            }
            _ => {}
        }
        Ok(())
    }
}
