//! The settings that all commands share, and how a command gets the wheels that its arguments name.

use crate::fetch::{FetchSettings, LoggingFetcher};
use crate::frontend::{Error, Frontend};
use crate::rules::{self, RuleChoices, RuleOptions};
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;
use truewheel::diff::Sides;
use truewheel::format::TagSet;
use truewheel::lock::Includes;
use truewheel::verify::Target;
use truewheel::{ErrorKind, Limits, Lock, Provider, Verifier, Wheel, WheelRequest};

/// A wheel, or a folder of wheels, as the user names it.
pub enum Argument {
    Path(PathBuf),
    /// A release or a URL to fetch.
    Request(Box<WheelRequest>),
    /// Text that is not an existing path, and looks like a release or a URL but does not parse.
    Invalid(truewheel::Error),
}

impl Argument {
    /// A bare name is treated as a path, so that a mistyped directory never downloads a package of that name.
    pub fn parse(argument: PathBuf) -> Self {
        let text = argument.to_str().unwrap_or_default();
        let is_release =
            !text.contains(is_separator) && !text.ends_with(".whl") && text.contains(['=', '@']);
        if !(is_release || text.contains("://")) || argument.symlink_metadata().is_ok() {
            return Self::Path(argument);
        }
        match text.parse() {
            Ok(request) => Self::Request(Box::new(request)),
            Err(error) => {
                let message = format!("there is no such path, and {error}");
                Self::Invalid(truewheel::Error::of_provider(
                    ErrorKind::NotFound,
                    text,
                    message,
                ))
            }
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Request(_) | Self::Invalid(_) => None,
        }
    }
}

/// The input of a command that takes exactly one wheel. A folder stands for the one wheel in it.
pub enum WheelInput {
    Argument(Argument),
    /// A wheel that the caller gives as bytes or as an open file.
    Upload(Wheel),
}

/// A wheel input: an opened local wheel, or a request that is not fetched yet.
enum Opened {
    Local(Wheel),
    Remote(Box<WheelRequest>),
}

/// Runs one command. The commands are its methods.
pub struct Runner {
    pub(crate) frontend: Arc<dyn Frontend>,
    pub(crate) verifier: Verifier,
    pub(crate) limits: Limits,
    pub(crate) fetch_settings: FetchSettings,
    /// Kept alive because its cache lock stops `cache clean` from deleting the fetched wheels.
    fetcher: Option<Arc<LoggingFetcher>>,
}

impl Runner {
    /// `verifier` brings the front end's threads and its callback for progress.
    pub fn new(frontend: Arc<dyn Frontend>, verifier: Verifier, limits: Limits) -> Self {
        Self {
            frontend,
            verifier: verifier.limits(limits),
            limits,
            fetch_settings: FetchSettings::default(),
            fetcher: None,
        }
    }

    pub fn fetch_settings(mut self, settings: FetchSettings) -> Self {
        self.fetch_settings = settings;
        self
    }

    /// Applies pyproject.toml, unless it lies in one of the `checked` folders, and then the options.
    pub(crate) fn apply_rules(
        &mut self,
        options: RuleOptions,
        checked: &[&Path],
    ) -> Result<(), Error> {
        let mut verifier = self.verifier.clone();
        if !options.no_config {
            verifier = rules::read_config(checked, &*self.frontend)?.apply(verifier);
        }
        let choices = RuleChoices {
            strict: (options.strict || options.no_strict).then_some(options.strict),
            allow: options.allow,
            deny: options.deny,
        };
        verifier = choices.apply(verifier);
        if let Some(mut path) = options.lock {
            if cfg!(unix) && path.as_os_str() == "-" {
                path = PathBuf::from("/dev/stdin");
            }
            // The user has named this lock, so the files that it includes may be anywhere.
            verifier = verifier.lock(Lock::open_with(path, &self.limits, Includes::Anywhere)?);
        }
        self.verifier = verifier;
        Ok(())
    }

    /// Sets up fetching, which a run on local files skips. No pip or uv from an `audited` environment is run.
    pub(crate) fn start_fetcher(
        &mut self,
        audited: &[PathBuf],
    ) -> Result<Arc<LoggingFetcher>, Error> {
        let fetcher = self
            .fetch_settings
            .fetcher(&self.verifier, audited, &self.frontend)?;
        Ok(Arc::clone(self.fetcher.insert(Arc::new(fetcher))))
    }

    /// Tells the front end what has been fetched, if anything.
    pub(crate) fn report_fetches(&self) {
        if let Some(fetcher) = &self.fetcher {
            fetcher.report();
        }
    }

    /// Gives one target for each argument. All requests are fetched at once.
    pub(crate) fn targets(&mut self, arguments: Vec<Argument>) -> Result<Vec<Target>, Error> {
        let mut requests = Vec::new();
        for argument in &arguments {
            if let Argument::Request(request) = argument {
                requests.push(request.clone().choice(self.fetch_settings.choice.clone()));
            }
        }
        let mut fetched = Vec::new().into_iter();
        if !requests.is_empty() {
            fetched = self.start_fetcher(&[])?.fetch(&requests).into_iter();
            self.report_fetches();
        }
        let mut targets = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Path(path) => targets.push(Target::from(path)),
                Argument::Invalid(error) => targets.push(Target::failed(error)),
                Argument::Request(_) => targets.extend(fetched.next().map(|result| match result {
                    Ok(wheel) => wheel.target(),
                    Err(error) => Target::failed(error),
                })),
            }
        }
        Ok(targets)
    }

    pub(crate) fn wheel(&mut self, input: WheelInput) -> Result<Wheel, Error> {
        match self.open(input)? {
            Opened::Local(wheel) => Ok(wheel),
            Opened::Remote(request) => self.fetch(&request),
        }
    }

    /// Gives the two sides of a comparison. A side that is fetched is chosen to match the tags of the other.
    pub(crate) fn wheel_pair(&mut self, inputs: Sides<WheelInput>) -> Result<Sides<Wheel>, Error> {
        let (old, new) = match (self.open(inputs.old)?, self.open(inputs.new)?) {
            (Opened::Local(old), Opened::Local(new)) => (old, new),
            (Opened::Remote(old), Opened::Local(new)) => (self.fetch_like(*old, &new)?, new),
            (Opened::Local(old), Opened::Remote(new)) => {
                let new = self.fetch_like(*new, &old)?;
                (old, new)
            }
            (Opened::Remote(old), Opened::Remote(new)) => {
                let fetched = self.start_fetcher(&[])?.fetch_pair(&old, &new);
                self.report_fetches();
                return Ok(fetched?.map(|side| side.target().open()).transpose()?);
            }
        };
        Ok(Sides { old, new })
    }

    fn open(&self, input: WheelInput) -> truewheel::Result<Opened> {
        match input {
            WheelInput::Upload(wheel) => Ok(Opened::Local(wheel)),
            WheelInput::Argument(Argument::Path(path)) => Wheel::find(path).map(Opened::Local),
            WheelInput::Argument(Argument::Invalid(error)) => Err(error),
            WheelInput::Argument(Argument::Request(request)) => {
                let request = request.choice(self.fetch_settings.choice.clone());
                Ok(Opened::Remote(Box::new(request)))
            }
        }
    }

    fn fetch(&mut self, request: &WheelRequest) -> Result<Wheel, Error> {
        let fetched = self.start_fetcher(&[])?.fetch_one(request);
        self.report_fetches();
        Ok(fetched?.target().open()?)
    }

    fn fetch_like(&mut self, request: WheelRequest, other: &Wheel) -> Result<Wheel, Error> {
        match self.tags_of(other) {
            Some(tags) => self.fetch(&request.like(tags)),
            None => self.fetch(&request),
        }
    }

    /// An unpacked wheel has no file name, so its tags come from WHEEL.
    fn tags_of(&self, wheel: &Wheel) -> Option<TagSet> {
        let inspection = self.verifier.inspect(wheel).ok()?;
        let by_name = inspection.file_name().map(|name| name.tags().clone());
        by_name.or_else(|| inspection.wheel_file()?.tags().ok())
    }
}
