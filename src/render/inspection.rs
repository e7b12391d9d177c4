//! The output of `inspect`.

use super::json::{self, SCHEMA};
use super::options::{BOLD, DIM, Options};
use crate::format::{Field, Metadata};
use crate::text::{counted, grouped, inert, shorten, size};
use crate::verify::{Inspection, ListedFile};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

fn values(metadata: &Metadata, field: Field) -> Vec<String> {
    match field {
        Field::Description => Vec::from_iter(metadata.description()),
        _ => metadata.texts(field).collect(),
    }
}

fn tags(inspection: &Inspection) -> Vec<String> {
    let tags = inspection
        .file_name()
        .map(|name| name.tags().clone())
        .or_else(|| inspection.wheel_file()?.tags().ok());
    tags.iter()
        .flat_map(|tags| tags.iter())
        .map(ToString::to_string)
        .collect()
}

fn largest_first(inspection: &Inspection) -> Vec<&ListedFile> {
    let mut files = Vec::from_iter(inspection.files());
    files.sort_by_key(|file| (std::cmp::Reverse(file.size()), file.path()));
    files
}

/// Writes a wheel's metadata, tags, entry points and largest files; if verbose, all files.
pub fn inspection_text(
    out: &mut dyn Write,
    inspection: &Inspection,
    options: &Options,
) -> io::Result<()> {
    let mut section = |title: &str, rows: Vec<(String, String)>| {
        if rows.is_empty() {
            return Ok(());
        }
        writeln!(out, "{}", options.paint(BOLD, title))?;
        let width = rows
            .iter()
            .map(|(label, _)| label.chars().count())
            .max()
            .unwrap_or(0)
            .min(32);
        for (label, value) in rows {
            let first_line = shorten(value.lines().next().unwrap_or_default(), 200);
            let more = Some(value.lines().count())
                .filter(|lines| *lines > 1)
                .map(|lines| format!(" … ({})", counted(lines, "line")));
            writeln!(
                out,
                "  {}  {}{}",
                options.paint(DIM, format!("{label:width$}")),
                inert(&first_line),
                more.unwrap_or_default()
            )?;
        }
        io::Result::Ok(())
    };
    let fields = Field::ALL.iter().flat_map(|field| {
        values(inspection.metadata(), *field)
            .into_iter()
            .map(|value| (field.to_string(), value))
    });
    section("METADATA", fields.collect())?;
    let headers = inspection
        .wheel_file()
        .into_iter()
        .flat_map(|file| file.headers().iter())
        .filter(|header| !header.name().eq_ignore_ascii_case("Tag"));
    let tags = tags(inspection)
        .into_iter()
        .map(|tag| ("Tag".to_owned(), tag));
    section(
        "WHEEL",
        headers
            .map(|header| (header.name().to_owned(), header.unfolded()))
            .chain(tags)
            .collect(),
    )?;
    let entries = inspection.entry_points().entries().iter();
    section(
        "Entry points",
        entries
            .map(|entry| {
                (
                    entry.group().to_owned(),
                    format!("{} = {}", entry.name(), entry.value()),
                )
            })
            .collect(),
    )?;

    let files = largest_first(inspection);
    let (shown, more) = options.abridge(&files, 25, 20);
    let mut rows = Vec::from_iter(
        shown
            .iter()
            .map(|file| (format!("{:>10}", size(file.size())), file.path().to_owned())),
    );
    rows.extend((more > 0).then(|| {
        (
            String::new(),
            format!("… and {} more (-v lists all)", grouped(more as u64)),
        )
    }));
    let total = files.iter().map(|file| file.size()).sum();
    section(
        &format!("{}, {}", counted(files.len(), "file"), size(total)),
        rows,
    )
}

/// Writes all that a wheel says of itself as one line of JSON.
pub fn inspection_json(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let metadata = inspection.metadata();
    let fields = Field::ALL.iter().filter_map(|field| {
        let values = values(metadata, *field);
        let first = values.first()?;
        Some((
            field.to_string(),
            if field.is_multiple() {
                json!(values)
            } else {
                json!(first)
            },
        ))
    });
    let wheel = inspection.wheel_file().map(|file| {
        json!({
            "version": file.wheel_version().and_then(Result::ok).map(|version| version.to_string()),
            "generators": Vec::from_iter(file.generators()),
            "root_is_purelib": file.root_is_purelib().and_then(Result::ok),
            "build": file.build(),
        })
    });
    let entry_points = inspection.entry_points().entries().iter();
    let entry_points = entry_points
        .map(|entry| json!({"group": entry.group(), "name": entry.name(), "value": entry.value()}));
    let files = largest_first(inspection).into_iter();
    let files = files
        .map(|file| json!({"path": file.path(), "size": file.size(), "executable": file.is_executable()}));
    let object = json!({
        "schema": SCHEMA,
        "target": inspection.target().to_string_lossy(),
        "name": metadata.text(Field::Name),
        "version": metadata.text(Field::Version),
        "tags": tags(inspection),
        "metadata": Map::from_iter(fields),
        "wheel": wheel,
        "entry_points": Value::from_iter(entry_points),
        "files": Value::from_iter(files),
    });
    json::write_line(out, &object)
}
