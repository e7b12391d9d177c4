//! A digest of data that comes in pieces.

use crate::failure::Failure;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// It holds `None` once it is finished.
#[pyclass(frozen, module = "truewheel._native")]
pub struct Hasher(Mutex<Option<State>>);

struct State {
    hasher: truewheel::Hasher,
    size: u64,
}

#[pymethods]
impl Hasher {
    #[new]
    fn new(algorithm: &str) -> PyResult<Self> {
        let hasher = truewheel::Hasher::new(algorithm.parse().map_err(Failure::from)?);
        Ok(Self(Mutex::new(Some(State { hasher, size: 0 }))))
    }

    fn update(&self, py: Python<'_>, data: &[u8]) -> PyResult<()> {
        py.detach(|| {
            let mut state = self.state();
            let state = state.as_mut().ok_or_else(finished)?;
            state.hasher.update(data);
            state.size += data.len() as u64;
            Ok(())
        })
    }

    /// The digest as RECORD spells it, the digest in hexadecimal, and the number of bytes.
    fn finish(&self, py: Python<'_>) -> PyResult<(String, String, u64)> {
        let State { hasher, size } = py.detach(|| self.state().take()).ok_or_else(finished)?;
        let hash = hasher.finish();
        Ok((hash.to_string(), hash.to_hex(), size))
    }
}

impl Hasher {
    fn state(&self) -> MutexGuard<'_, Option<State>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn finished() -> PyErr {
    PyValueError::new_err("this hasher is finished")
}
