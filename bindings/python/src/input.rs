//! A wheel as `truewheel._inputs` hands it over.

use crate::failure::Failure;
use crate::run::Run;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::fs::File;
use std::path::PathBuf;
use truewheel::Wheel;
use truewheel_cli::Given;

#[derive(FromPyObject)]
pub enum Input {
    Bytes(String, PyBackedBytes),
    /// The wheel of this name, in a temporary file.
    Spooled(String, PathBuf),
    Named(Named),
}

/// A path, or for a `str` perhaps a release or a URL.
#[derive(FromPyObject)]
pub struct Named {
    path: PathBuf,
    may_be_fetched: bool,
}

impl Named {
    pub fn given(self) -> truewheel::Result<Given<PathBuf>> {
        if self.may_be_fetched {
            return Given::parse(&self.path);
        }
        Ok(Given::AtHand(self.path))
    }

    pub fn is_to_fetch(&self) -> bool {
        self.may_be_fetched && Given::is_to_fetch(&self.path)
    }
}

impl Input {
    /// A folder stands for the one wheel in it.
    pub fn given(self) -> Result<Given<Wheel>, Failure> {
        Ok(match self {
            Self::Bytes(name, bytes) => Given::AtHand(Wheel::from_bytes(name, bytes)?),
            Self::Spooled(name, path) => Given::AtHand(Wheel::from_file(name, File::open(path)?)?),
            Self::Named(named) => named.given()?.open_with(Wheel::find)?,
        })
    }

    pub fn wheel(self, run: &Run) -> Result<Wheel, Failure> {
        let given = self.given()?;
        run.by_name(|by_name| by_name.wheel(given))
    }
}
