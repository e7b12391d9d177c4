//! Arguments that may be paths, releases or URLs.

use super::options::{ChoiceArgs, FetchArgs};
use crate::console::Console;
use crate::failure::Failure;
use clap::Args;
use std::path::{Path, PathBuf, is_separator};
use truewheel::{
    Error, ErrorKind, Fetched, Inspection, Provider, Result, TagSet, Target, Verifier, Wheel,
    WheelRequest,
};

/// The options of a command that takes wheels by name.
#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    fetch: FetchArgs,
    #[command(flatten)]
    choice: ChoiceArgs,
}

enum Argument {
    Path(PathBuf),
    Request(Box<WheelRequest>),
}

impl Arguments {
    /// One target for each argument. With only paths, nothing of the network is even set up.
    pub fn targets(
        &self,
        arguments: &[PathBuf],
        verifier: &Verifier,
        console: &Console,
    ) -> Result<Vec<Result<Target>>, Failure> {
        let choice = self.choice.choice()?;
        let arguments = Vec::from_iter(arguments.iter().map(|text| parse(text)));
        let mut requests = Vec::new();
        for argument in &arguments {
            if let Ok(Argument::Request(request)) = argument {
                requests.push(request.clone().choice(choice.clone()));
            }
        }
        let mut fetched = self.fetch(&requests, verifier, console)?.into_iter();
        let mut targets = Vec::new();
        for argument in arguments {
            match argument {
                Ok(Argument::Path(path)) => targets.push(Ok(Target::new(path))),
                Ok(Argument::Request(_)) => targets.extend(fetched.next()),
                Err(error) => targets.push(Err(error)),
            }
        }
        Ok(targets)
    }

    pub fn wheel(
        &self,
        argument: &Path,
        verifier: &Verifier,
        console: &Console,
    ) -> Result<Wheel, Failure> {
        match parse(argument)? {
            Argument::Path(path) => Ok(Wheel::open(path)?),
            Argument::Request(request) => self.fetch_one(*request, verifier, console),
        }
    }

    /// The two sides of a comparison. One that is fetched is like the other.
    pub fn pair(
        &self,
        old: &Path,
        new: &Path,
        verifier: &Verifier,
        console: &Console,
    ) -> Result<[Wheel; 2], Failure> {
        let fetch_like = |mut request: WheelRequest, other: &Wheel| {
            if let Some(tags) = verifier.inspect(other).ok().as_ref().and_then(tags_of) {
                request = request.like(tags);
            }
            self.fetch_one(request, verifier, console)
        };
        match (parse(old)?, parse(new)?) {
            (Argument::Path(old), Argument::Path(new)) => {
                Ok([Wheel::find(old)?, Wheel::find(new)?])
            }
            (Argument::Path(old), Argument::Request(new)) => {
                let old = Wheel::find(old)?;
                let new = fetch_like(*new, &old)?;
                Ok([old, new])
            }
            (Argument::Request(old), Argument::Path(new)) => {
                let new = Wheel::find(new)?;
                Ok([fetch_like(*old, &new)?, new])
            }
            (Argument::Request(old), Argument::Request(new)) => {
                let choice = self.choice.choice()?;
                let fetcher = self.fetch.fetcher(verifier, &[])?;
                let fetched = fetcher.fetch_pair(&old.choice(choice.clone()), &new.choice(choice));
                fetcher.tell(console);
                let [old, new] = fetched?.map(|it| target_of(&it, console).open());
                Ok([old?, new?])
            }
        }
    }

    fn fetch_one(
        &self,
        request: WheelRequest,
        verifier: &Verifier,
        console: &Console,
    ) -> Result<Wheel, Failure> {
        let fetcher = self.fetch.fetcher(verifier, &[])?;
        let fetched = fetcher.fetch_one(&request.choice(self.choice.choice()?));
        fetcher.tell(console);
        Ok(target_of(&fetched?, console).open()?)
    }

    fn fetch(
        &self,
        requests: &[WheelRequest],
        verifier: &Verifier,
        console: &Console,
    ) -> Result<Vec<Result<Target>>, Failure> {
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        let fetcher = self.fetch.fetcher(verifier, &[])?;
        let results = fetcher.fetch(requests).into_iter();
        fetcher.tell(console);
        Ok(results
            .map(|fetched| Ok(target_of(&fetched?, console)))
            .collect())
    }
}

/// An unpacked wheel has no file name.
fn tags_of(wheel: &Inspection) -> Option<TagSet> {
    let by_name = wheel.file_name().map(|name| name.tags().clone());
    by_name.or_else(|| wheel.wheel_file()?.tags().ok())
}

fn target_of(fetched: &Fetched, console: &Console) -> Target {
    if let Some(reason) = fetched.yanked() {
        let colon = if reason.is_empty() { "" } else { ": " };
        console.complain(
            "warning",
            &format!("{} is yanked{colon}{reason}", fetched.file_name()),
        );
    }
    fetched.target()
}

/// A bare name is a path, so that a mistyped folder does not become someone else's package.
fn parse(argument: &Path) -> Result<Argument> {
    let text = argument.to_str().unwrap_or_default();
    let lower = text.to_ascii_lowercase();
    let is_url = lower.starts_with("http://") || lower.starts_with("https://");
    let is_release =
        !text.contains(is_separator) && (text.contains("==") || lower.ends_with("@latest"));
    if !(is_url || is_release) || argument.symlink_metadata().is_ok() {
        return Ok(Argument::Path(argument.to_owned()));
    }
    match text.parse() {
        Ok(request) => Ok(Argument::Request(Box::new(request))),
        Err(error) => Err(Error::of_provider(ErrorKind::NotFound, text, error)),
    }
}
