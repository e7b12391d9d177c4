//! The output of `inspect`.

use super::options::{BOLD, DIM, Options};
use crate::format::Field;
use crate::text::{counted, inert, shorten, size};
use crate::verify::Inspection;
use std::borrow::Cow;
use std::io::{self, Write};

/// A list of more than `MOST_FILES` files is cut to the `LARGEST_FILES` largest ones.
const MOST_FILES: usize = 25;
const LARGEST_FILES: usize = 20;
const WIDEST_LABEL: usize = 32;
const LONGEST_VALUE: usize = 200;

struct Row<'a> {
    label: Cow<'a, str>,
    value: Cow<'a, str>,
}

impl<'a> Row<'a> {
    fn new(label: impl Into<Cow<'a, str>>, value: impl Into<Cow<'a, str>>) -> Self {
        Self {
            label: label.into(),
            value: value.into(),
        }
    }
}

/// Writes a wheel's metadata, tags, entry points and largest files. Verbose output has all files.
pub fn inspection_text(
    out: &mut dyn Write,
    inspection: &Inspection,
    options: &Options,
) -> io::Result<()> {
    write_section(out, "METADATA", &metadata_rows(inspection), options)?;
    write_section(out, "WHEEL", &wheel_file_rows(inspection), options)?;
    write_section(out, "Entry points", &entry_point_rows(inspection), options)?;
    let files = inspection.files();
    let sizes = files.iter().map(|file| file.size());
    let total_size = sizes.fold(0, u64::saturating_add);
    let title = format!("{}, {}", counted(files.len(), "file"), size(total_size));
    write_section(out, &title, &file_rows(inspection, options), options)
}

fn metadata_rows(inspection: &Inspection) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for &field in Field::ALL {
        for value in inspection.values(field) {
            rows.push(Row::new(field.name(), value));
        }
    }
    rows
}

fn wheel_file_rows(inspection: &Inspection) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    if let Some(file) = inspection.wheel_file() {
        for header in file.headers().iter() {
            if !header.name().eq_ignore_ascii_case("Tag") {
                rows.push(Row::new(header.name(), header.unfolded()));
            }
        }
    }
    for tag in inspection.tags() {
        rows.push(Row::new("Tag", tag));
    }
    rows
}

fn entry_point_rows(inspection: &Inspection) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for entry in inspection.entry_points().entries() {
        let value = format!("{} = {}", entry.name(), entry.value());
        rows.push(Row::new(entry.group(), value));
    }
    rows
}

fn file_rows<'a>(inspection: &'a Inspection, options: &Options) -> Vec<Row<'a>> {
    let files = inspection.largest_first();
    let (shown, left_out) = options.abridge(&files, MOST_FILES, LARGEST_FILES);
    let mut rows = Vec::new();
    for &file in shown {
        rows.push(Row::new(format!("{:>10}", size(file.size())), file.path()));
    }
    if left_out > 0 {
        rows.push(Row::new("", options.more(left_out, "")));
    }
    rows
}

fn write_section(
    out: &mut dyn Write,
    title: &str,
    rows: &[Row<'_>],
    options: &Options,
) -> io::Result<()> {
    let label_widths = rows
        .iter()
        .map(|row| row.label.chars().take(WIDEST_LABEL).count());
    let Some(width) = label_widths.max() else {
        return Ok(());
    };
    writeln!(out, "{}", options.paint(BOLD, title))?;
    for Row { label, value } in rows {
        let label = options.paint(DIM, format!("{:width$}", shorten(label, 2 * WIDEST_LABEL)));
        let first_line = shorten(value.lines().next().unwrap_or_default(), LONGEST_VALUE);
        write!(out, "  {label}  {}", inert(&first_line))?;
        let lines = value.lines().count();
        if lines > 1 {
            write!(out, " … ({})", counted(lines, "line"))?;
        }
        writeln!(out)?;
    }
    Ok(())
}
