//! Keyword options, which are named as the command line's flags.

use crate::errors::value_error;
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::str::FromStr;
use truewheel::format::ParseError;
use truewheel::{Gate, Limit, Limits, render};
use truewheel_cli::{CompareOptions, FetchSettings, Format, RuleOptions};

pub fn option_for(limit: Limit) -> String {
    format!("max_{}", limit.id().replace('-', "_"))
}

/// Keyword options. Each is removed as it is read, so any that remain are unknown options.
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

    /// An option whose value is Python's `None` counts as not given.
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

    /// Takes one value, or any iterable of them.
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
        let values: Result<_, _> = texts.iter().map(|text| text.parse()).collect();
        values.map_err(value_error)
    }

    pub fn limits(&self) -> PyResult<Limits> {
        let mut limits = Limits::new();
        for &limit in Limit::ALL {
            if let Some(value) = self.take(&option_for(limit))? {
                limits = limits.try_with(limit, value).map_err(value_error)?;
            }
        }
        Ok(limits)
    }

    pub fn view(&self) -> PyResult<render::Options> {
        Ok(render::Options::new().verbose(self.flag("verbose")?))
    }

    pub fn rules(&self) -> PyResult<RuleOptions> {
        let strict: Option<bool> = self.take("strict")?;
        Ok(RuleOptions {
            strict: strict == Some(true),
            no_strict: strict == Some(false),
            allow: self.parsed("allow")?,
            deny: self.parsed("deny")?,
            no_config: self.flag("no_config")?,
            lock: self.take("lock")?,
        })
    }

    pub fn comparison(&self, formats: &[&str]) -> PyResult<CompareOptions> {
        let format: Option<String> = self.take("format")?;
        Ok(CompareOptions {
            format: Format::parse(format.as_deref().unwrap_or("text"), formats)
                .map_err(value_error)?,
            summary: self.flag("summary")?,
            gate: Gate::new(self.parsed("fail_on")?),
            view: self.view()?,
            full_result: true,
        })
    }

    pub fn fetching(&self) -> PyResult<FetchSettings> {
        Ok(FetchSettings {
            index_url: self.take("index_url")?,
            cache_dir: self.take("cache_dir")?,
            offline: self.flag("offline")?,
            ..FetchSettings::default()
        })
    }

    /// Like `fetching`, for a function that may have to choose among the wheels of a release.
    pub fn fetching_wheels(&self) -> PyResult<FetchSettings> {
        let platform: Option<String> = self.take("platform")?;
        let python: Option<String> = self.take("python_version")?;
        let choice = truewheel_cli::wheel_choice(platform.as_deref(), python.as_deref());
        Ok(FetchSettings {
            choice: choice.map_err(value_error)?,
            ..self.fetching()?
        })
    }

    /// Fails if any option was never read, which means that it is unknown.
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
            let (function, cause) = (self.function, cause.value(self.py()));
            PyTypeError::new_err(format!("{function}() argument '{name}': {cause}"))
        })
    }
}
