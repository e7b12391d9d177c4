//! Arguments that may be paths, releases or URLs.

use super::setup_error::SetupError;
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;
use truewheel::diff::Sides;
use truewheel::fetch::WheelChoice;
use truewheel::format::TagSet;
use truewheel::verify::Target;
use truewheel::{Error, ErrorKind, Inspection, Provider, Result, Verifier, Wheel, WheelRequest};

/// `T` is a path, or a wheel once that is open.
pub enum Given<T> {
    AtHand(T),
    ToFetch(Box<WheelRequest>),
}

impl Given<PathBuf> {
    /// A bare name is a path, so that a mistyped folder does not become someone else's package.
    pub fn parse(argument: &Path) -> Result<Self> {
        let text = argument.to_str().unwrap_or_default();
        let is_release =
            !text.contains(is_separator) && !text.ends_with(".whl") && text.contains(['=', '@']);
        if !(is_release || text.contains("://")) || argument.symlink_metadata().is_ok() {
            return Ok(Self::AtHand(argument.to_owned()));
        }
        match text.parse() {
            Ok(request) => Ok(Self::ToFetch(Box::new(request))),
            Err(error) => Err(Error::of_provider(
                ErrorKind::NotFound,
                text,
                format!("there is no such path, and {error}"),
            )),
        }
    }

    pub fn is_to_fetch(argument: &Path) -> bool {
        matches!(Self::parse(argument), Ok(Self::ToFetch(_)))
    }

    pub fn open_with(self, open: fn(PathBuf) -> Result<Wheel>) -> Result<Given<Wheel>> {
        Ok(match self {
            Self::AtHand(path) => Given::AtHand(open(path)?),
            Self::ToFetch(request) => Given::ToFetch(request),
        })
    }
}

pub struct ByName<'a> {
    pub choice: WheelChoice,
    pub verifier: &'a Verifier,
    /// With only paths it is not called, so nothing of the network is even set up.
    pub provider: &'a dyn Fn() -> Result<Arc<dyn Provider>, SetupError>,
}

impl ByName<'_> {
    /// One for each argument.
    pub fn targets(
        &self,
        arguments: impl IntoIterator<Item = Result<Given<PathBuf>>>,
    ) -> Result<Vec<Target>, SetupError> {
        let arguments = Vec::from_iter(arguments);
        let mut requests = Vec::new();
        for argument in &arguments {
            if let Ok(Given::ToFetch(request)) = argument {
                requests.push(self.chosen(request));
            }
        }
        let mut fetched = Vec::new().into_iter();
        if !requests.is_empty() {
            fetched = (self.provider)()?.fetch(&requests).into_iter();
        }
        let mut targets = Vec::new();
        for argument in arguments {
            match argument {
                Ok(Given::AtHand(path)) => targets.push(Target::from(path)),
                Ok(Given::ToFetch(_)) => {
                    targets.extend(fetched.next().map(|result| match result {
                        Ok(wheel) => wheel.target(),
                        Err(error) => Target::failed(error),
                    }))
                }
                Err(error) => targets.push(Target::failed(error)),
            }
        }
        Ok(targets)
    }

    pub fn wheel(&self, given: Given<Wheel>) -> Result<Wheel, SetupError> {
        match given {
            Given::AtHand(wheel) => Ok(wheel),
            Given::ToFetch(request) => Ok((self.provider)()?
                .fetch_one(&self.chosen(&request))?
                .target()
                .open()?),
        }
    }

    /// The two sides of a comparison. One that is fetched is like the other.
    pub fn pair(&self, old: Given<Wheel>, new: Given<Wheel>) -> Result<Sides<Wheel>, SetupError> {
        match (old, new) {
            (Given::ToFetch(old), Given::ToFetch(new)) => {
                let provider = (self.provider)()?;
                let fetched = provider.fetch_pair(&self.chosen(&old), &self.chosen(&new))?;
                Ok(fetched.map(|side| side.target().open()).transpose()?)
            }
            (Given::AtHand(old), new) => {
                let new = self.wheel_like(new, &old)?;
                Ok(Sides { old, new })
            }
            (old, Given::AtHand(new)) => {
                let old = self.wheel_like(old, &new)?;
                Ok(Sides { old, new })
            }
        }
    }

    fn wheel_like(&self, mut given: Given<Wheel>, other: &Wheel) -> Result<Wheel, SetupError> {
        if let Given::ToFetch(request) = &mut given
            && let Some(tags) = self.verifier.inspect(other).ok().as_ref().and_then(tags_of)
        {
            **request = request.clone().like(tags);
        }
        self.wheel(given)
    }

    fn chosen(&self, request: &WheelRequest) -> WheelRequest {
        request.clone().choice(self.choice.clone())
    }
}

/// An unpacked wheel has no file name.
fn tags_of(wheel: &Inspection) -> Option<TagSet> {
    let by_name = wheel.file_name().map(|name| name.tags().clone());
    by_name.or_else(|| wheel.wheel_file()?.tags().ok())
}
