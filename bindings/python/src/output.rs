//! A result as Python gets it.

use crate::failure::Failure;
use pyo3::prelude::*;
use serde::Serialize;
use std::io;

/// The command's JSON, and its text. That is UTF-8, but for a patch or a listing.
#[derive(IntoPyObject)]
pub struct Output(pub String, pub Vec<u8>);

impl Output {
    pub fn of<T>(
        result: &impl Serialize,
        render: impl FnOnce(&mut Vec<u8>) -> io::Result<T>,
    ) -> Result<Self, Failure> {
        let mut text = Vec::new();
        render(&mut text)?;
        Ok(Self(serde_json::to_string(result)?, text))
    }
}
