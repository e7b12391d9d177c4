//! The view for a pull request comment.
//!
//! All text from a wheel stands in code spans and fences, where Markdown, HTML, links and mentions have no effect.

use super::lines::marked_lines;
use super::overview::{self, FOLDED_LEGEND, Row};
use crate::diff::{Change, Delta, FileDelta, Hunk};
use crate::render::Options;
use crate::text::{counted, inert, shorten};
use std::io::{self, Write};

/// GitHub's limit is in characters, of which there are no more than bytes.
const COMMENT_LIMIT: usize = 65_536;
/// Kept free for headings and for saying what was left out.
const RESERVE: usize = 2_000;

/// Writes what [`delta_text`](super::delta_text) does, in at most 65,536 characters, and says what did not fit.
pub fn delta_markdown(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let mut page = Page {
        text: format!("## {}\n", code(&overview::title(delta))),
        left_out: Vec::new(),
    };
    let alerts = delta
        .alerts()
        .iter()
        .map(|alert| format!("- **{}** {}\n", alert.kind(), code(alert.message())));
    page.list("Alerts", "alert", 10_000, alerts.collect());
    for (title, rows) in overview::sections(delta) {
        page.list(
            title,
            &format!("\"{title}\" item"),
            4_000,
            rows.iter().map(row).collect(),
        );
    }

    // Nothing is folded unless its edit is shown, so the edits get their room before the files do.
    let edits = [true, false]
        .into_iter()
        .map(|samples| edits(delta, samples))
        .find(|edits| edits.len() <= 20_000);
    let is_listed = |file: &&FileDelta| edits.is_none() || !overview::is_wholly_folded(file);
    let mut files = Vec::from_iter(delta.files().iter().filter(is_listed));
    let wholly_folded = delta.files().len() - files.len();
    page.list(
        &overview::file_totals(delta),
        "listed file",
        10_000,
        files.iter().map(|file| file_item(file)).collect(),
    );
    if delta.files().is_empty() {
        page.text += "\nNo file differs.\n";
    } else if wholly_folded > 0 {
        page.text += &format!(
            "\nAnd {} changed only by the repeated edits.\n",
            counted(wholly_folded, "file")
        );
    }
    page.text += edits.as_deref().unwrap_or_default();

    // Changes to existing code are the likeliest to be overlooked.
    files.sort_by_key(|file| {
        (
            file.in_dist_info().is_some(),
            file.change() != Change::Modified,
        )
    });
    let (mut heading, mut missing, mut cut_files) = ("\n### Hunks\n", 0, Vec::new());
    for file in files.into_iter().filter(|_| !options.summary) {
        let hunks = if edits.is_some() {
            overview::shown_hunks(delta, file)
        } else {
            file.hunks()
        };
        let shown = page.hunks(heading, file, hunks);
        heading = if shown > 0 { "" } else { heading };
        missing += hunks.len() - shown;
        cut_files.extend((shown < hunks.len()).then_some(file.path()));
    }
    if missing > 0 {
        let mut names = Vec::from_iter(
            cut_files
                .iter()
                .map(|path| code(path))
                .filter(|name| name.len() <= 200)
                .take(4),
        );
        names.extend((names.len() < cut_files.len()).then(|| "…".to_owned()));
        page.left_out.push(format!(
            "{} in {} ({})",
            counted(missing, "hunk"),
            counted(cut_files.len(), "file"),
            names.join(", ")
        ));
    }
    if !page.left_out.is_empty() {
        page.text += &format!(
            "\n**Left out to fit a comment:** {}. `--format html` shows everything.\n",
            page.left_out.join(", ")
        );
    }
    out.write_all(page.text.as_bytes())
}

struct Page {
    text: String,
    left_out: Vec<String>,
}

impl Page {
    fn room(&self) -> usize {
        (COMMENT_LIMIT - RESERVE).saturating_sub(self.text.len())
    }

    /// Adds a heading, and as many items as fit in `budget` bytes.
    fn list(&mut self, title: &str, noun: &str, budget: usize, items: Vec<String>) {
        if items.is_empty() {
            return;
        }
        self.text += &format!("\n### {title}\n\n");
        let (mut room, mut missing) = (budget.min(self.room()), 0u64);
        for item in items {
            match room.checked_sub(item.len()) {
                Some(rest) => (room, _) = (rest, self.text.push_str(&item)),
                None => missing += 1,
            }
        }
        if missing > 0 {
            self.left_out.push(counted(missing, noun));
        }
    }

    /// Adds those hunks of a file that fit, and gives their number.
    fn hunks(&mut self, heading: &str, file: &FileDelta, hunks: &[Hunk]) -> usize {
        let title = format!(
            "{heading}\n{} {}\n\n",
            file.change(),
            code(&overview::file_title(file))
        );
        let (mut body, mut shown) = (String::new(), 0);
        // A fence is longer than any run of backticks in it.
        let mut fence = 3;
        for hunk in hunks {
            let text = format!("{}\n{}", inert(&hunk.header()), lines(hunk, usize::MAX));
            let needed = fence.max(longest_backticks(&text) + 1);
            if title.len() + body.len() + text.len() + 2 * needed + 8 <= self.room() {
                body += &text;
                (fence, shown) = (needed, shown + 1);
            }
        }
        if shown > 0 {
            self.text += &(title + &fenced(&body));
        }
        shown
    }
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn code(text: &str) -> String {
    let text = inert(&shorten(text, 600)).into_owned();
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    // One space is stripped from each end of a span that has one at both.
    let pad = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

fn fenced(body: &str) -> String {
    let fence = "`".repeat(longest_backticks(body).max(2) + 1);
    format!("{fence}diff\n{body}{fence}\n")
}

fn lines(hunk: &Hunk, width: usize) -> String {
    marked_lines(hunk, width)
        .map(|(_, text)| format!("{}\n", inert(&text)))
        .collect()
}

fn row(row: &Row) -> String {
    let [removed, added] = [&row.removed, &row.added]
        .map(|values| Vec::from_iter(values.iter().map(|value| code(value))).join(", "));
    let values = match (row.removed.len(), row.added.len()) {
        (0, 0) => String::new(),
        (0, _) => format!(": added {added}"),
        (_, 0) => format!(": removed {removed}"),
        (1, 1) => format!(": {removed} → {added}"),
        _ => format!(": removed {removed}; added {added}"),
    };
    let remark = if row.remark.is_empty() {
        String::new()
    } else {
        format!(" ({})", code(&row.remark))
    };
    format!("- {}{remark}{values}\n", code(&row.label))
}

fn file_item(file: &FileDelta) -> String {
    format!(
        "- {} {} {} ({})\n",
        file.change(),
        code(&overview::list_title(file)),
        overview::line_counts(file),
        overview::file_remark(file)
    )
}

fn edits(delta: &Delta, samples: bool) -> String {
    if delta.repeated_edits().is_empty() {
        return String::new();
    }
    let mut text = format!(
        "\n### Repeated edits: {}\n\n{FOLDED_LEGEND}\n",
        overview::fold_totals(delta)
    );
    for edit in delta.repeated_edits() {
        text += &format!(
            "\n{}, as at {}\n",
            overview::edit_words(edit, code),
            code(&overview::sample_place(edit))
        );
        if samples {
            text += &format!("\n{}", fenced(&lines(edit.sample(), 160)));
        }
    }
    text
}
