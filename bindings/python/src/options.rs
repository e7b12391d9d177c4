//! Keyword options, which are named as the command line's flags.

use crate::failure::Failure;
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::str::FromStr;
use truewheel::format::ParseError;
use truewheel::{Limit, Limits};

pub fn option_for(limit: Limit) -> String {
    format!("max_{}", limit.id().replace('-', "_"))
}

/// Each option is taken out as it is read, so that what is left is unknown.
pub struct Options<'py> {
    function: &'static str,
    rest: Bound<'py, PyDict>,
}

impl<'py> Options<'py> {
    pub fn new(function: &'static str, given: &Bound<'py, PyDict>) -> PyResult<Self> {
        Ok(Self {
            function,
            rest: given.copy()?,
        })
    }

    pub fn py(&self) -> Python<'py> {
        self.rest.py()
    }

    /// `None` is as if it were not given.
    pub fn take<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let value = self.rest.call_method1("pop", (name, self.py().None()))?;
        if value.is_none() {
            return Ok(None);
        }
        self.extract(name, &value).map(Some)
    }

    pub fn flag(&self, name: &str) -> PyResult<bool> {
        Ok(self.take(name)?.unwrap_or(false))
    }

    /// One value, or any iterable of them.
    pub fn several<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Vec<T>> {
        let Some(value) = self.take::<Bound<'py, PyAny>>(name)? else {
            return Ok(Vec::new());
        };
        match value.try_iter() {
            Ok(items) if !value.is_instance_of::<PyString>() => {
                items.map(|item| self.extract(name, &item?)).collect()
            }
            _ => Ok(vec![self.extract(name, &value)?]),
        }
    }

    pub fn parsed<T: FromStr<Err = ParseError>>(&self, name: &str) -> PyResult<Vec<T>> {
        let texts = self.several::<String>(name)?;
        texts
            .iter()
            .map(|text| Ok(text.parse().map_err(Failure::from)?))
            .collect()
    }

    pub fn limits(&self) -> PyResult<Limits> {
        let mut limits = Limits::new();
        for &limit in Limit::ALL {
            if let Some(value) = self.take(&option_for(limit))? {
                let raised = limits.try_with(limit, value);
                limits = raised.map_err(|error| PyValueError::new_err(error.to_string()))?;
            }
        }
        Ok(limits)
    }

    pub fn finish(self) -> PyResult<()> {
        match self.rest.keys().iter().next() {
            Some(name) => Err(PyTypeError::new_err(format!(
                "{}() got an unexpected keyword argument '{name}'",
                self.function
            ))),
            None => Ok(()),
        }
    }

    fn extract<T: FromPyObjectOwned<'py>>(
        &self,
        name: &str,
        value: &Bound<'py, PyAny>,
    ) -> PyResult<T> {
        value.extract::<T>().map_err(|error| {
            let cause: PyErr = error.into();
            PyTypeError::new_err(format!(
                "{}() argument '{name}': {}",
                self.function,
                cause.value(self.py())
            ))
        })
    }
}
