//! Answers the questions of check.py about the parsers: one JSON array in on each line, one JSON
//! value out. Each answer has the shape of its namesake in oracles.py, and is `None` where the
//! input is refused.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::io::{self, BufRead, Write};
use truewheel::format::{
    DefectKind, EntryPoints, Headers, LicenseExpression, PackageName, Record, Tag,
};
use truewheel::{
    Marker, MarkerEnvironment, Requirement, Specifiers, SupportedTags, Verifier, Version, Wheel,
    WheelName,
};

fn main() -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout());
    for line in io::stdin().lock().lines() {
        let [kind, text, other]: [String; 3] = serde_json::from_str(&line?)?;
        let answer = answer(&kind, &text, &other).unwrap_or(Value::Null);
        writeln!(out, "{answer}")?;
    }
    out.flush()
}

fn answer(kind: &str, text: &str, other: &str) -> Option<Value> {
    match kind {
        "record" => Some(record(text)),
        "headers" => Some(headers(text)),
        "entry-points" => entry_points(text),
        "version" => version(text),
        "order" => order(text, other),
        "specifiers" => specifiers(text, other),
        "requirement" => requirement(text, other),
        "marker" => Some(json!(other.parse() == Ok(text.parse::<Marker>().ok()?))),
        "evaluation" => evaluation(text, other),
        "license" => license(text, other),
        "file-name" => file_name(text),
        "supported-tags" => Some(json!(supported_tags(text)?)),
        "ranking" => ranking(text, other),
        "wheel" => wheel(text, other),
        _ => panic!("unknown question: {kind}"),
    }
}

fn record(text: &str) -> Value {
    let record = Record::parse(text.as_bytes());
    let mut rows = Vec::new();
    for row in &record {
        rows.push(if row.is_damaged() {
            Value::Null
        } else {
            json!([row.path(), row.hash_text(), row.size_text(), row.line()])
        });
    }
    let mut defects = record.defects().iter();
    let has_empty_line = defects.any(|defect| defect.kind() == DefectKind::EmptyLine);
    json!([rows, has_empty_line])
}

fn headers(text: &str) -> Value {
    let headers = Headers::parse(text.as_bytes());
    let pairs = headers.iter().map(|header| [header.name(), header.value()]);
    json!([Vec::from_iter(pairs), headers.body()])
}

fn entry_points(text: &str) -> Option<Value> {
    let file = EntryPoints::parse(text.as_bytes());
    if !file.defects().is_empty() {
        return None;
    }
    let mut entries = Vec::new();
    for entry in &file {
        entries.push([entry.group(), entry.name(), entry.value()]);
    }
    Some(json!(entries))
}

fn version(text: &str) -> Option<Value> {
    let version: Version = text.parse().ok()?;
    Some(json!({
        "normalized": version.normalized(),
        "epoch": version.epoch(),
        "release": version.release(),
        "first": [version.major(), version.minor(), version.micro()],
        "pre": version.pre(),
        "post": version.post(),
        "dev": version.dev(),
        "local": version.local(),
        "public": version.public().normalized(),
        "base": version.base().normalized(),
        "kinds": [version.is_prerelease(), version.is_postrelease(), version.is_devrelease()],
    }))
}

fn order(text: &str, other: &str) -> Option<Value> {
    let left: Version = text.parse().ok()?;
    let right: Version = other.parse().ok()?;
    Some(json!(left.cmp(&right) as i8))
}

fn specifiers(text: &str, candidate: &str) -> Option<Value> {
    let specifiers: Specifiers = text.parse().ok()?;
    let candidate: Version = candidate.parse().ok()?;
    let mut clauses = Vec::new();
    for clause in &specifiers {
        let admits = clause.contains(&candidate);
        clauses.push(json!([clause.operator(), clause.version_text(), admits]));
    }
    Some(json!([specifiers.contains(&candidate), clauses]))
}

fn requirement(text: &str, respelled: &str) -> Option<Value> {
    let requirement: Requirement = text.parse().ok()?;
    let name = requirement.name().normalized();
    let extras = Vec::from_iter(requirement.extras().iter().map(PackageName::normalized));
    let means_the_same = respelled.parse().as_ref() == Ok(&requirement);
    Some(json!([name, extras, requirement.url(), means_the_same]))
}

fn evaluation(text: &str, environment: &str) -> Option<Value> {
    let marker: Marker = text.parse().ok()?;
    let environment: MarkerEnvironment = serde_json::from_str(environment).expect("an environment");
    marker.evaluate(&environment).ok().map(Value::Bool)
}

fn license(text: &str, respelled: &str) -> Option<Value> {
    let license: LicenseExpression = text.parse().ok()?;
    Some(json!(respelled.parse() == Ok(license)))
}

fn file_name(text: &str) -> Option<Value> {
    let file: WheelName = text.parse().ok()?;
    let mut tags = Vec::from_iter(file.tags().iter().map(Tag::to_string));
    tags.sort();
    let name = file.name().normalized();
    let version = file.version().normalized();
    Some(json!([name, version, file.build().is_some(), tags]))
}

/// A build of CPython on some machine.
#[derive(Deserialize)]
struct Interpreter {
    major: u8,
    minor: u8,
    abi: Option<String>,
    platforms: Vec<String>,
}

fn supported_tags(interpreter: &str) -> Option<SupportedTags> {
    let Interpreter {
        major,
        minor,
        abi,
        platforms,
    } = serde_json::from_str(interpreter).expect("an interpreter");
    match abi {
        Some(abi) => SupportedTags::cpython_with_abi(major, minor, &abi, platforms).ok(),
        None => SupportedTags::cpython(major, minor, platforms).ok(),
    }
}

/// Those of several sets of tags that an interpreter supports, the best first.
fn ranking(sets: &str, interpreter: &str) -> Option<Value> {
    let supported = supported_tags(interpreter)?;
    let mut ranked = Vec::new();
    for set in sets.split(' ') {
        if let Some(rank) = supported.rank(&set.parse().ok()?) {
            ranked.push((rank, set));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    Some(ranked.into_iter().map(|(_, set)| set).collect())
}

/// The files of a wheel that passes, each with the digest that RECORD was found to be right about.
fn wheel(name: &str, content: &str) -> Option<Value> {
    let wheel = Wheel::from_bytes(name, hex::decode(content).ok()?).ok()?;
    let verifier = Verifier::new().jobs(1);
    let report = verifier.verify(&wheel).expect("memory is readable");
    if !report.passed() {
        return None;
    }
    let inspection = wheel.inspect().ok()?;
    let record = inspection.record()?;
    let mut digests = Map::new();
    for file in inspection.files() {
        let digest = recorded_digest(record, file.path());
        digests.insert(file.path().to_owned(), json!(digest));
    }
    Some(Value::Object(digests))
}

fn recorded_digest(record: &Record, path: &str) -> Option<String> {
    let row = record.entries().iter().find(|row| row.path() == path)?;
    Some(row.hash()?.ok()?.to_hex())
}
