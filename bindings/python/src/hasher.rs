//! A digest of data that comes in pieces.

use crate::errors::value_error;
use pyo3::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The state is `None` once the hasher is finished.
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
        let hasher = truewheel::Hasher::new(algorithm.parse().map_err(value_error)?);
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

    /// Returns the digest as RECORD spells it, the digest in hexadecimal, and the number of bytes.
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
    value_error("this hasher is finished; create a new one to hash more data")
}
