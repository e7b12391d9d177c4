//! The options that the commands share, and running one under them.

use crate::failure::Failure;
use crate::options::Options;
use crate::waiting::wait_for;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use truewheel::fetch::WheelChoice;
use truewheel::lock::Includes;
use truewheel::{CancellationToken, Limits, Lock, Provider, Verifier, render};
use truewheel_cli::rule_choices::RuleChoices;
use truewheel_cli::{ByName, FetchSettings, SetupError};

pub struct Run {
    pub verifier: Verifier,
    pub limits: Limits,
    pub fetching: FetchSettings,
    pub choice: WheelChoice,
    pub view: render::Options,
    lock: Option<PathBuf>,
    token: CancellationToken,
    /// While it lives, `cache clean` leaves its wheels alone.
    fetcher: OnceLock<Arc<dyn Provider>>,
}

impl Run {
    /// Threads and limits.
    pub fn new(options: &Options<'_>) -> PyResult<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        // With a number it shares nothing with other calls, which a fork could cut off midway.
        let jobs = options
            .take("jobs")?
            .filter(|jobs| *jobs > 0)
            .unwrap_or_else(cores);
        let limits = options.limits()?;
        let token = CancellationToken::new();
        let verifier = Verifier::new()
            .jobs(jobs)
            .limits(limits)
            .cancellation(token.clone());
        Ok(Self {
            verifier,
            limits,
            fetching: FetchSettings::default(),
            choice: WheelChoice::new(),
            view: render::Options::new().verbose(options.flag("verbose")?),
            lock: None,
            token,
            fetcher: OnceLock::new(),
        })
    }

    pub fn with_rules(mut self, options: &Options<'_>) -> PyResult<Self> {
        let choices = RuleChoices {
            strict: options.take("strict")?,
            allow: options.parsed("allow")?,
            deny: options.parsed("deny")?,
        };
        self.verifier = choices.apply(self.verifier);
        self.lock = options.take("lock")?;
        Ok(self)
    }

    pub fn with_fetching(mut self, options: &Options<'_>) -> PyResult<Self> {
        self.fetching = FetchSettings {
            index_url: options.take("index_url")?,
            cache_dir: options.take("cache_dir")?,
            offline: options.flag("offline")?,
            ..FetchSettings::default()
        };
        Ok(self)
    }

    pub fn with_choice(mut self, options: &Options<'_>) -> PyResult<Self> {
        let platform: Option<String> = options.take("platform")?;
        let python: Option<String> = options.take("python_version")?;
        let choice = truewheel_cli::choice(platform.as_deref(), python.as_deref());
        self.choice = choice.map_err(|error| PyValueError::new_err(error.to_string()))?;
        self.with_fetching(options)
    }

    /// All options must have been taken by now.
    pub fn start<T: Send + 'static>(
        mut self,
        options: Options<'_>,
        work: impl FnOnce(&Self) -> Result<T, Failure> + Send + 'static,
    ) -> PyResult<T> {
        let py = options.py();
        options.finish()?;
        wait_for(py, &self.token.clone(), move || {
            if let Some(path) = &self.lock {
                self.verifier =
                    self.verifier
                        .lock(Lock::open_with(path, &self.limits, Includes::Anywhere)?);
            }
            work(&self)
        })
    }

    pub fn by_name<T>(
        &self,
        work: impl FnOnce(&ByName<'_>) -> Result<T, SetupError>,
    ) -> Result<T, Failure> {
        let provider = || -> Result<Arc<dyn Provider>, SetupError> {
            let fetcher = self.fetching.fetcher(&self.verifier, &[])?;
            Ok(Arc::clone(self.fetcher.get_or_init(|| Arc::new(fetcher))))
        };
        Ok(work(&ByName {
            choice: self.choice.clone(),
            verifier: &self.verifier,
            provider: &provider,
        })?)
    }
}
