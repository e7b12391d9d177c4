//! Answers questions about the parsers for check.py: one JSON array in on each line, one JSON value out.

use serde_json::{Value, json};
use std::io::{self, BufRead, Write};
use truewheel::{
    DefectKind, EntryPoints, Hash, Headers, LicenseExpression, Marker, Record, Requirement,
    Specifiers, Verifier, Version, Wheel, WheelName,
};

fn main() -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout());
    for line in io::stdin().lock().lines() {
        let [kind, first, second]: [String; 3] = serde_json::from_str(&line?)?;
        writeln!(
            out,
            "{}",
            answer(&kind, &first, &second).unwrap_or_default()
        )?;
    }
    out.flush()
}

/// `None` where the input is refused.
fn answer(kind: &str, text: &str, other: &str) -> Option<Value> {
    Some(match kind {
        "record" => {
            let record = Record::parse(text.as_bytes());
            let rows = record.entries().iter().map(|row| {
                (!row.is_damaged())
                    .then(|| json!([row.path(), row.hash_text(), row.size_text(), row.line()]))
            });
            json!([
                Value::from_iter(rows),
                record
                    .defects()
                    .iter()
                    .any(|defect| defect.kind() == DefectKind::EmptyLine)
            ])
        }
        "headers" => {
            let headers = Headers::parse(text.as_bytes());
            json!([
                Value::from_iter(
                    headers
                        .iter()
                        .map(|header| json!([header.name(), header.value()]))
                ),
                headers.body()
            ])
        }
        "entry-points" => {
            let file = Some(EntryPoints::parse(text.as_bytes()))
                .filter(|file| file.defects().is_empty())?;
            Value::from_iter(
                file.entries()
                    .iter()
                    .map(|entry| json!([entry.group(), entry.name(), entry.value()])),
            )
        }
        "version" => json!(text.parse::<Version>().ok()?.normalized()),
        "order" => json!(text.parse::<Version>().ok()?.cmp(&other.parse().ok()?) as i8),
        "specifiers" => json!(
            text.parse::<Specifiers>()
                .ok()?
                .contains(&other.parse().ok()?)
        ),
        "requirement" => {
            let requirement: Requirement = text.parse().ok()?;
            let extras =
                Vec::from_iter(requirement.extras().iter().map(|extra| extra.normalized()));
            json!([
                requirement.name().normalized(),
                extras,
                requirement.url(),
                other.parse() == Ok(requirement.clone())
            ])
        }
        "marker" => json!(other.parse() == Ok(text.parse::<Marker>().ok()?)),
        "license" => json!(other.parse() == Ok(text.parse::<LicenseExpression>().ok()?)),
        "file-name" => {
            let name: WheelName = text.parse().ok()?;
            let mut tags = Vec::from_iter(name.tags().iter().map(ToString::to_string));
            tags.sort();
            json!([
                name.name().normalized(),
                name.version().normalized(),
                name.build().is_some(),
                tags
            ])
        }
        "wheel" => passing_files(text, hex::decode(other).ok()?)?,
        _ => panic!("unknown question: {kind}"),
    })
}

/// The files of a wheel that passes, each with the digest that RECORD was found to be right about.
fn passing_files(name: &str, bytes: Vec<u8>) -> Option<Value> {
    let wheel = Wheel::from_bytes(name, bytes).ok()?;
    let [fast, plain] = [false, true].map(|plain| {
        Verifier::new()
            .jobs(1)
            .plain(plain)
            .verify(&wheel)
            .expect("memory is readable")
    });
    assert_eq!(
        fast.findings(),
        plain.findings(),
        "the fast and plain paths disagree"
    );
    let inspection = wheel.inspect().ok().filter(|_| fast.passed())?;
    let rows = inspection.record()?.entries();
    let hash = |path: &str| {
        rows.iter()
            .find(|row| row.path() == path)?
            .hash()?
            .ok()
            .as_ref()
            .map(Hash::to_hex)
    };
    Some(Value::Object(
        inspection
            .files()
            .iter()
            .map(|file| (file.path().to_owned(), json!(hash(file.path()))))
            .collect(),
    ))
}
