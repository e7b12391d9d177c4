//! The wording that the text, Markdown and HTML views share. Nothing here is escaped yet.

use crate::diff::{
    Change, Comparison, Delta, FieldDelta, FileDelta, Hunk, LineKind, RepeatedEdit, diff_text,
};
use crate::format::Field;
use crate::report::Report;
use crate::text::{counted, grouped, shorten, size};

pub(super) const FOLDED_LEGEND: &str = "In hunks, ~ marks a line that only these edits changed.";

/// One change of metadata.
pub(super) struct Row {
    pub label: String,
    pub removed: Vec<String>,
    pub added: Vec<String>,
    pub remark: String,
}

/// `demo 1.0 → 1.1 (upgrade)`.
pub(super) fn title(delta: &Delta) -> String {
    let (old, new) = (delta.old_report(), delta.new_report());
    let name = |report: &Report| {
        report
            .name()
            .map_or("unnamed", |name| name.as_str())
            .to_owned()
    };
    let version = |report: &Report| {
        report
            .version()
            .map_or("?", |version| version.as_str())
            .to_owned()
    };
    let new_name = if old.name() == new.name() {
        String::new()
    } else {
        name(new) + " "
    };
    let direction = delta
        .direction()
        .map(|direction| format!(" ({direction})"))
        .unwrap_or_default()
        .replace("same", "same version");
    shorten(
        &format!(
            "{} {} → {new_name}{}{direction}",
            name(old),
            version(old),
            version(new)
        ),
        300,
    )
    .into_owned()
}

/// The changes of metadata under their headings. The title already has the version.
pub(super) fn sections(delta: &Delta) -> Vec<(&'static str, Vec<Row>)> {
    let row = |label: &str, old: Option<&str>, new: Option<&str>, remark: String| Row {
        label: shorten(label, 100).into_owned(),
        removed: Vec::from_iter(old.map(short)),
        added: Vec::from_iter(new.map(short)),
        remark,
    };
    let requirements = |extra_only: bool| {
        let changes = delta
            .requirements()
            .iter()
            .filter(|change| change.is_extra_only() == extra_only);
        Vec::from_iter(changes.map(|change| {
            let parts = Vec::from_iter(change.parts().iter().map(ToString::to_string)).join(", ");
            row(change.name(), change.old_text(), change.new_text(), parts)
        }))
    };
    let fields = delta
        .fields()
        .iter()
        .filter(|field| (field.file(), field.field()) != ("METADATA", Field::Version.name()));
    let entry_points = delta.entry_points().iter().map(|entry| {
        let [old, new] =
            [entry.old_entry(), entry.new_entry()].map(|side| side.map(|side| side.value()));
        row(
            entry.name(),
            old,
            new,
            shorten(entry.group(), 100).into_owned(),
        )
    });
    let sections = [
        ("Dependencies", requirements(false)),
        ("Dependencies of extras", requirements(true)),
        ("Metadata", fields.map(field_row).collect()),
        ("Entry points", entry_points.collect()),
    ];
    sections
        .into_iter()
        .filter(|(_, rows)| !rows.is_empty())
        .collect()
}

fn short(value: &str) -> String {
    shorten(value, 300).into_owned()
}

fn field_row(field: &FieldDelta) -> Row {
    let label = shorten(field.field(), 100).into_owned();
    let sides = [field.removed(), field.added()];
    // A description or a whole licence is read in METADATA's own hunks.
    if sides
        .iter()
        .copied()
        .flatten()
        .any(|value| value.contains('\n'))
    {
        let [old, new] = sides.map(|values| {
            values
                .iter()
                .map(|value| format!("{value}\n"))
                .collect::<String>()
        });
        let hunks = diff_text(old.as_bytes(), new.as_bytes());
        let [added, removed] = [LineKind::Added, LineKind::Removed]
            .map(|kind| grouped(hunks.iter().map(|hunk| hunk.count(kind)).sum()));
        return Row {
            label,
            removed: Vec::new(),
            added: Vec::new(),
            remark: format!("text changed, +{added} -{removed} lines"),
        };
    }
    let [removed, added] = sides.map(|values| values.iter().map(|value| short(value)).collect());
    Row {
        label,
        removed,
        added,
        remark: if field.file() == "WHEEL" {
            "WHEEL".into()
        } else {
            String::new()
        },
    }
}

/// `3 files: 1 added, 2 modified; +10 -4 lines`.
pub(super) fn file_totals(delta: &Delta) -> String {
    let files = delta.files();
    let kinds = [
        Change::Added,
        Change::Removed,
        Change::Modified,
        Change::Renamed,
    ]
    .into_iter()
    .filter_map(|change| {
        let count = files.iter().filter(|file| file.change() == change).count() as u64;
        (count > 0).then(|| format!("{} {change}", grouped(count)))
    });
    let [added, removed] = [FileDelta::insertions, FileDelta::deletions]
        .map(|count| grouped(files.iter().map(count).sum()));
    format!(
        "{}: {}; +{added} -{removed} lines",
        counted(files.len(), "file"),
        Vec::from_iter(kinds).join(", ")
    )
}

/// A file's path, with the part that was renamed in braces as git writes it: `{old → new}/rest`.
pub(super) fn file_title(file: &FileDelta) -> String {
    let Some(old) = file.old_path() else {
        return file.path().to_owned();
    };
    let [old, new] = [old, file.path()].map(|path| Vec::from_iter(path.split('/')));
    let most = old.len().min(new.len()) - 1;
    let start = old
        .iter()
        .zip(&new)
        .take(most)
        .take_while(|(a, b)| a == b)
        .count();
    let end = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take(most - start)
        .take_while(|(a, b)| a == b)
        .count();
    let renamed = [&old, &new]
        .map(|path| path[start..path.len() - end].join("/"))
        .join(" → ");
    let middle = if start + end > 0 {
        format!("{{{renamed}}}")
    } else {
        renamed
    };
    [&new[..start], &[&middle], &new[new.len() - end..]]
        .concat()
        .join("/")
}

/// The path for a list, where the change of version in a folder's name would be noise.
pub(super) fn list_title(file: &FileDelta) -> String {
    if file.change() == Change::Renamed {
        file_title(file)
    } else {
        file.path().to_owned()
    }
}

/// What happened to a file, beyond the counts of its lines.
pub(super) fn file_remark(file: &FileDelta) -> String {
    let sizes = Vec::from_iter(
        [file.old_file(), file.new_file()]
            .into_iter()
            .flatten()
            .filter_map(|side| side.size()),
    );
    let sizes = match sizes[..] {
        [old, new] if old == new && file.change() == Change::Modified => {
            format!("same size, {}", size(new))
        }
        [old, new] if old != new && size(old) == size(new) => {
            format!("{} → {} bytes", grouped(old), grouped(new))
        }
        [old, new] if old != new => format!("{} → {}", size(old), size(new)),
        _ => sizes.first().map(|bytes| size(*bytes)).unwrap_or_default(),
    };
    let mut remarks = vec![match file.comparison() {
        Comparison::Binary => format!("binary, {sizes}"),
        Comparison::TooLarge => format!("past --max-text-size, so compared by digest, {sizes}"),
        Comparison::Unreadable => "cannot be read, so not compared".to_owned(),
        _ if file.hunks().is_empty() && file.change() == Change::Modified => {
            "same content".to_owned()
        }
        _ => sizes,
    }];
    match [file.old_file(), file.new_file()].map(|side| side.map(|side| side.is_executable())) {
        [Some(false), Some(true)] => remarks.push("now executable".into()),
        [Some(true), Some(false)] => remarks.push("no longer executable".into()),
        [None, Some(true)] => remarks.push("executable".into()),
        _ => {}
    }
    if file.folded_lines() > 0 {
        remarks.push(format!("{} folded", grouped(file.folded_lines())));
    }
    remarks.join(", ")
}

/// `+3 -1`, or nothing for a file without hunks.
pub(super) fn line_counts(file: &FileDelta) -> String {
    match file.hunks() {
        [] => String::new(),
        _ => format!(
            "+{} -{}",
            grouped(file.insertions()),
            grouped(file.deletions())
        ),
    }
}

pub(super) fn change_letter(change: Change) -> char {
    match change {
        Change::Added => 'A',
        Change::Removed => 'D',
        Change::Modified => 'M',
        Change::Renamed => 'R',
    }
}

/// Whether the repeated edits are all that happened to a file.
pub(super) fn is_wholly_folded(file: &FileDelta) -> bool {
    let [old, new] =
        [file.old_file(), file.new_file()].map(|side| side.map(|side| side.is_executable()));
    file.folded_lines() > 0 && file.remaining_hunks().is_empty() && old == new
}

/// The hunks for a person to read. In a folded view the list of files stands for RECORD's.
pub(super) fn shown_hunks<'a>(delta: &Delta, file: &'a FileDelta) -> &'a [Hunk] {
    if delta.folded_view && file.is_record() {
        &[]
    } else {
        file.remaining_hunks()
    }
}

pub(super) fn fold_totals(delta: &Delta) -> String {
    let (folded, changed) = (delta.folded_lines(), delta.changed_lines());
    format!(
        "they explain {} of {} changed lines ({}%)",
        grouped(folded),
        grouped(changed),
        folded * 100 / changed.max(1)
    )
}

/// An edit in words, with `code` around the parts that come from the wheel.
pub(super) fn edit_words(edit: &RepeatedEdit, code: impl Fn(&str) -> String) -> String {
    let line = |verb: &str, text: &str| match text.strip_suffix('\n').unwrap_or(text) {
        "" => format!("{verb} an empty line"),
        text => format!("{verb} the line {}", code(text)),
    };
    let what = match (edit.old_text(), edit.new_text()) {
        ("", new) if edit.is_whole_line() => line("insert", new),
        (old, _) if edit.is_whole_line() => line("remove", old),
        (old, new) => format!("{} → {}", code(old), code(new)),
    };
    format!(
        "{what}: {} in {}",
        counted(edit.count(), "time"),
        counted(edit.files(), "file")
    )
}

/// Where an edit's sample is.
pub(super) fn sample_place(edit: &RepeatedEdit) -> String {
    format!(
        "{}:{}",
        shorten(edit.sample_path(), 300),
        edit.sample().new_range().start + 1
    )
}
