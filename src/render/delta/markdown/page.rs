//! A comment that knows how much room it has, and what did not fit.

use crate::render::options::Options;
use crate::text::counted;

/// GitHub's limit is in characters, of which there are no more than bytes.
const COMMENT_LIMIT: usize = 65_536;
/// Kept free for headings and for saying what was left out.
const RESERVE: usize = 2_500;

#[derive(Default)]
pub(in crate::render) struct Page {
    pub text: String,
    /// In words.
    pub left_out: Vec<String>,
    /// The bytes that are kept free for something that comes later.
    pub promised: usize,
}

impl Page {
    pub fn room(&self) -> usize {
        (COMMENT_LIMIT - RESERVE).saturating_sub(self.text.len() + self.promised)
    }

    pub fn add_heading(&mut self, title: &str) {
        self.text += &format!("\n### {title}\n");
    }

    /// Adds as many items as fit in `most_bytes`.
    pub fn add_list(&mut self, noun: &str, most_bytes: usize, items: impl Iterator<Item = String>) {
        let mut items = items.peekable();
        if items.peek().is_some() {
            self.text.push('\n');
        }
        let mut room = most_bytes.min(self.room());
        let mut missing = 0u64;
        for item in items {
            if item.len() <= room {
                room -= item.len();
                self.text += &item;
            } else {
                missing += 1;
            }
        }
        if missing > 0 {
            self.left_out.push(counted(missing, noun));
        }
    }

    pub fn finish(self, options: &Options) -> String {
        if self.left_out.is_empty() {
            return self.text;
        }
        let html = if options.command_line {
            "`--format html`"
        } else {
            "The HTML view"
        };
        format!(
            "{}\n**Left out to fit a comment:** {}. {html} shows everything.\n",
            self.text,
            self.left_out.join(", ")
        )
    }
}
