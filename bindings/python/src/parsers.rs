//! Parsing a RECORD or a METADATA file by itself.

use crate::errors::Error;
use crate::options::{Options, option_for};
use crate::worker::without_panic;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use truewheel::format::{Defect, DefectKind, Record};
use truewheel::{Limit, Limits, Metadata};

#[pyfunction]
pub fn parse_record(data: &[u8], options: &Bound<'_, PyDict>) -> PyResult<String> {
    let options = Options::new("parse_record", options)?;
    parse(options, data, Limit::RecordSize, |limits| {
        let record = Record::parse_with(data, limits);
        let entries = record.entries().iter().map(|entry| {
            let hash = Some(entry.hash_text()).filter(|text| !text.is_empty());
            json!({"path": entry.path(), "hash": hash, "size": entry.size(), "line": entry.line()})
        });
        json!({"entries": Value::from_iter(entries), "defects": defects(record.defects())})
    })
}

#[pyfunction]
pub fn parse_metadata(data: &[u8], options: &Bound<'_, PyDict>) -> PyResult<String> {
    let options = Options::new("parse_metadata", options)?;
    parse(options, data, Limit::MetadataSize, |limits| {
        let metadata = Metadata::parse_with(data, limits);
        let headers = metadata.headers().iter();
        let headers =
            headers.map(|it| json!({"name": it.name(), "value": it.unfolded(), "line": it.line()}));
        json!({
            "headers": Value::from_iter(headers),
            "description": metadata.description(),
            "defects": defects(metadata.defects()),
        })
    })
}

/// The limits keep parsing short, so it needs no thread of its own.
fn parse(
    options: Options<'_>,
    data: &[u8],
    limit: Limit,
    to_json: impl FnOnce(&Limits) -> Value + Send,
) -> PyResult<String> {
    let (py, limits) = (options.py(), options.limits()?);
    options.finish()?;
    if data.len() as u64 > limits.get(limit) {
        let message = format!("the file is larger than `{}` allows", option_for(limit));
        let path: Option<&str> = None;
        return Err(Error::new_err((
            message,
            "limit-exceeded",
            path,
            limit.id(),
        )));
    }
    py.detach(|| without_panic(|| Ok(to_json(&limits).to_string())))
}

fn defects(defects: &[Defect]) -> Value {
    let to_json = |defect: &Defect| {
        let kind = match defect.kind() {
            DefectKind::LimitExceeded(_) => json!("limit-exceeded"),
            kind => json!(kind),
        };
        json!({"kind": kind, "line": defect.line(), "message": defect.message()})
    };
    defects.iter().map(to_json).collect()
}
