use crate::diff::{Change, Comparison, Delta, FileDelta};
use crate::render::json;
use crate::report::JSON_SCHEMA as SCHEMA;
use crate::report::Report;
use serde_json::{Value, json};
use std::io::{self, Write};

/// Writes all of a delta but its hunks as one line of JSON.
pub fn delta_json(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    let side = |report: &Report| {
        json!({
            "target": report.target().to_string_lossy(),
            "name": report.name().map(|name| name.as_str()),
            "version": report.version().map(|version| version.as_str()),
            "outcome": report.outcome().to_string(),
        })
    };
    let word = |change: Change| {
        if change == Change::Modified {
            "changed".to_owned()
        } else {
            change.to_string()
        }
    };
    let fields = delta.fields().iter().map(|field| {
        json!({"file": field.file(), "field": field.field(), "removed": field.removed(), "added": field.added()})
    });
    let requirements = delta.requirements().iter().map(|change| {
        json!({
            "name": change.name(),
            "change": word(change.change()),
            "old": change.old_text(),
            "new": change.new_text(),
            "parts": Value::from_iter(change.parts().iter().map(ToString::to_string)),
            "extra_only": change.is_extra_only(),
        })
    });
    let entry_points = delta.entry_points().iter().map(|entry| {
        json!({
            "group": entry.group(),
            "name": entry.name(),
            "change": word(entry.change()),
            "old": entry.old_entry().map(|entry| entry.value()),
            "new": entry.new_entry().map(|entry| entry.value()),
        })
    });
    let alerts = delta
        .alerts()
        .iter()
        .map(|alert| json!({"alert": alert.kind().id(), "path": alert.path(), "message": alert.message()}));
    let edits = delta.repeated_edits().iter().map(|edit| {
        json!({
            "old": edit.old_text(),
            "new": edit.new_text(),
            "whole_line": edit.is_whole_line(),
            "count": edit.count(),
            "files": edit.files(),
        })
    });
    let object = json!({
        "schema": SCHEMA,
        "old": side(delta.old_report()),
        "new": side(delta.new_report()),
        "direction": delta.direction().map(|direction| direction.to_string()),
        "alerts": Value::from_iter(alerts),
        "fields": Value::from_iter(fields),
        "requirements": Value::from_iter(requirements),
        "entry_points": Value::from_iter(entry_points),
        "files": Value::from_iter(delta.files().iter().map(file)),
        "repeated_edits": Value::from_iter(edits),
        "lines": {"changed": delta.changed_lines(), "folded": delta.folded_lines()},
    });
    json::write_line(out, &object)
}

fn file(file: &FileDelta) -> Value {
    let (old, new) = (file.old_file(), file.new_file());
    let comparison = match file.comparison() {
        Comparison::Text => "text",
        Comparison::Binary => "binary",
        Comparison::TooLarge => "too-large",
        Comparison::Unreadable => "unreadable",
        Comparison::Recorded => "recorded",
    };
    json!({
        "path": file.path(),
        "change": file.change().to_string(),
        "old_path": file.old_path(),
        "old_size": old.and_then(|side| side.size()),
        "new_size": new.and_then(|side| side.size()),
        "old_hash": old.and_then(|side| side.hash()).map(|hash| hash.to_string()),
        "new_hash": new.and_then(|side| side.hash()).map(|hash| hash.to_string()),
        "old_executable": old.map(|side| side.is_executable()),
        "new_executable": new.map(|side| side.is_executable()),
        "binary": file.comparison() == Comparison::Binary,
        "comparison": comparison,
        "insertions": file.insertions(),
        "deletions": file.deletions(),
        "folded": file.folded_lines(),
    })
}
