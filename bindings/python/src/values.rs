//! The values that cross between Python and Rust: inputs as `truewheel._inputs` hands them over, and results.

use crate::errors::input_error;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Serialize;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use truewheel::{Report, Summary, Wheel, render};
use truewheel_cli::{Argument, Error, Release, WheelInput};

/// A path argument. If Python passed a `str`, it may also be a release or a URL to fetch.
#[derive(FromPyObject)]
pub struct Named {
    path: PathBuf,
    may_be_fetched: bool,
}

impl Named {
    pub fn into_argument(self) -> Argument {
        if self.may_be_fetched {
            return Argument::parse(self.path);
        }
        Argument::Path(self.path)
    }
}

#[derive(FromPyObject)]
pub enum PyWheel {
    /// The file name and the content.
    Bytes(String, PyBackedBytes),
    /// The file name, and a temporary file with the content.
    Spooled(String, PathBuf),
    Named(Named),
}

impl PyWheel {
    pub fn into_input(self) -> PyResult<WheelInput> {
        let upload = match self {
            Self::Named(named) => return Ok(WheelInput::Argument(named.into_argument())),
            Self::Bytes(name, bytes) => Wheel::from_bytes(name, bytes),
            Self::Spooled(name, path) => Wheel::from_file(name, File::open(path)?),
        };
        upload.map(WheelInput::Upload).map_err(input_error)
    }
}

#[derive(FromPyObject)]
pub enum PyRelease {
    Paths(Vec<Named>),
    Wheel(PyWheel),
}

impl PyRelease {
    pub fn into_release(self) -> PyResult<Release> {
        Ok(match self {
            Self::Paths(paths) => {
                Release::Arguments(paths.into_iter().map(Named::into_argument).collect())
            }
            Self::Wheel(wheel) => match wheel.into_input()? {
                WheelInput::Argument(argument) => Release::Arguments(vec![argument]),
                WheelInput::Upload(wheel) => Release::Upload(wheel),
            },
        })
    }
}

/// A result as the command's JSON and as its text. The text is UTF-8, except for a patch or a listing.
#[derive(IntoPyObject)]
pub struct Output(String, Vec<u8>);

impl Output {
    pub fn new(result: &impl Serialize, text: Vec<u8>) -> io::Result<Self> {
        Ok(Self(serde_json::to_string(result)?, text))
    }

    pub fn rendered<T: Serialize>(
        result: &T,
        write_text: fn(&mut dyn io::Write, &T, &render::Options) -> io::Result<()>,
        view: &render::Options,
    ) -> Result<Self, Error> {
        let mut text = Vec::new();
        write_text(&mut text, result, view)?;
        Ok(Self::new(result, text)?)
    }
}

/// The output of each report, and of the summary.
#[derive(IntoPyObject)]
pub struct Reports(Vec<Output>, Output);

impl Reports {
    pub fn new(
        reports: &[Report],
        summary: &Summary,
        view: &render::Options,
    ) -> Result<Self, Error> {
        let mut outputs = Vec::new();
        for report in reports {
            outputs.push(Output::rendered(report, render::report_text, view)?);
        }
        Ok(Self(
            outputs,
            Output::rendered(summary, render::summary_text, view)?,
        ))
    }
}
