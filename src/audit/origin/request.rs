//! What a provider is asked for a distribution, and whether its answer is the original.

use super::installed_as::{self, Release};
use crate::audit::distribution::Distribution;
use crate::digest::Hash;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{Fetched, WheelChoice, WheelRequest};
use crate::format::LockedPackage;
use crate::installed::venv::Config;
use crate::installed::{Reader, Site, python_version};
use crate::lock::Lock;
use crate::report::{Finding, Rule};
use crate::source::{Target, files};
use crate::text::quote;

pub(super) struct Sought {
    pub request: WheelRequest,
    condition: Condition,
    /// What to ask for if no wheel has the tags that the distribution claims.
    second_try: Option<Box<Self>>,
}

/// What a fetched wheel must meet to be the original.
enum Condition {
    None,
    /// It has the digest of the local file that was installed, which need not be the index's. A
    /// project's own build often has the name and version of a published wheel.
    Digest(Hash),
    /// It is for any platform, so every installer would have taken it.
    Pure,
}

/// What came of a request.
pub(super) enum Answer {
    Original(Target),
    AskAgain(Box<Sought>),
    /// The distribution has no original wheel, for this reason.
    NoOriginal(String),
}

impl Sought {
    fn plain(request: WheelRequest) -> Self {
        Self {
            request,
            condition: Condition::None,
            second_try: None,
        }
    }

    /// The error says why there is nothing to ask for.
    pub fn of(
        distribution: &mut Distribution<'_>,
        lock: Option<&Lock>,
        reader: &Reader<'_>,
    ) -> Result<Self, String> {
        // Whoever edits a file can edit direct_url.json too, so the lock comes first.
        if let Some(locked) = lock.and_then(|lock| Self::locked(distribution, lock, reader)) {
            return Ok(locked);
        }
        let Some(release) = Release::claimed_by(distribution).next() else {
            return Err("it has no valid name and version".to_owned());
        };
        if let Some(manager) = &distribution.manager {
            return Err(format!("{manager} installed it, and builds its own"));
        }
        if !distribution.is_dist_info() {
            return Err("it is an egg".to_owned());
        }
        let by_name = WheelRequest::new(release.name.clone(), release.version.clone());
        let by_name = with_installed_tags(&by_name, distribution, reader).unwrap_or(by_name);
        let Some(direct_url) = &distribution.direct_url else {
            return Ok(Self::plain(by_name));
        };
        let url = direct_url.url.as_deref().unwrap_or_default();
        if !direct_url.is_wheel() {
            return Err(format!("it was built from {}", quote(&direct_url.shown())));
        }
        match url.parse::<WheelRequest>() {
            Ok(by_url) if by_url.url().is_some() && *by_url.name() == release.name => {
                let words = format!(
                    "is compared with {}, on the word of its own direct_url.json",
                    quote(&direct_url.shown())
                );
                let note = Finding::about(Rule::Unverifiable, &distribution.folder, words);
                distribution.tally.add(note);
                Ok(Self::plain(by_url))
            }
            _ => Ok(Self {
                condition: direct_url
                    .sha256()
                    .map_or(Condition::None, Condition::Digest),
                ..Self::plain(by_name)
            }),
        }
    }

    /// `None` if the lock lacks the release. An edit to WHEEL must not be a way out of the
    /// comparison, so the second try is the wheel that an installer would have taken.
    pub fn locked(
        distribution: &mut Distribution<'_>,
        lock: &Lock,
        reader: &Reader<'_>,
    ) -> Option<Self> {
        let request = Release::claimed_by(distribution).find_map(|release| {
            let entry = locked_entry(&release, lock)?;
            Some(WheelRequest::new(release.name, release.version).locked_by(lock, entry))
        })?;
        let by_tags = with_installed_tags(&request, distribution, reader);
        let by_environment = Self::fitting(request, distribution.site, reader);
        Some(match by_tags {
            Some(request) => Self {
                second_try: Some(Box::new(by_environment)),
                ..Self::plain(request)
            },
            None => by_environment,
        })
    }

    /// Asks for the wheel that an installer on this machine would take for a site.
    fn fitting(request: WheelRequest, site: &Site, reader: &Reader<'_>) -> Self {
        // No tool makes a site for several Pythons, so its links excuse no wheel.
        if python_version::minors_of(site, reader).is_some_and(|minors| minors.len() > 1) {
            return Self::plain(request);
        }
        match choice_for(site, reader) {
            Some(choice) => Self::plain(request.choice(choice)),
            None => Self {
                condition: Condition::Pure,
                ..Self::plain(request)
            },
        }
    }

    /// That there is no such wheel is an answer. That it could not be had is an error.
    pub fn judge(mut self, result: Result<Fetched>) -> Result<Answer> {
        let error = match result {
            Ok(fetched) => return self.judge_wheel(&fetched),
            Err(error) => error,
        };
        if let ErrorKind::NoFittingWheel | ErrorKind::NotFoundByPip = error.kind()
            && let Some(second_try) = self.second_try.take()
        {
            return Ok(Answer::AskAgain(second_try));
        }
        if self.shows_that_there_is_none(&error) {
            return Ok(Answer::NoOriginal(error.message().to_owned()));
        }
        Err(error)
    }

    fn judge_wheel(&self, fetched: &Fetched) -> Result<Answer> {
        let objection = match self.condition {
            Condition::Digest(expected) if !has_digest(fetched, expected)? => {
                "it was installed from a local file that is not the published one"
            }
            Condition::Pure if self.may_be_built_from_source() && !is_pure(fetched) => {
                "no locked wheel has the tags in its WHEEL"
            }
            _ => return Ok(Answer::Original(fetched.target())),
        };
        Ok(Answer::NoOriginal(objection.to_owned()))
    }

    fn shows_that_there_is_none(&self, error: &Error) -> bool {
        match error.kind() {
            ErrorKind::OnlySdist => true,
            ErrorKind::NoFittingWheel => self.may_be_built_from_source(),
            // A locked release exists, so it is somewhere that was not asked.
            ErrorKind::NotFound | ErrorKind::NotFoundByPip => self.request.locked().is_none(),
            _ => false,
        }
    }

    /// False if the lock names wheels and no sdist.
    fn may_be_built_from_source(&self) -> bool {
        self.request.locked().is_none_or(|entry| {
            entry.has_sdist() || entry.files().iter().all(|file| file.name().is_none())
        })
    }
}

/// `None` if the installed WHEEL has no tags.
fn with_installed_tags(
    request: &WheelRequest,
    distribution: &mut Distribution<'_>,
    reader: &Reader<'_>,
) -> Option<WheelRequest> {
    let installed = installed_as::wheel_file(distribution, reader);
    let tags = installed.tags().ok().filter(|tags| !tags.is_empty())?;
    Some(request.clone().only_like(tags, installed.build()))
}

/// This machine's platform and the site's CPython. It is `None` for a site that names none, and for
/// PyPy and free-threaded builds, which take other wheels.
fn choice_for(site: &Site, reader: &Reader<'_>) -> Option<WheelChoice> {
    let version = if site.is_windows() {
        python_version::in_config(&Config::of(site, reader))?.to_string()
    } else {
        let folder = files::name_of(site.path.parent()?);
        folder.strip_prefix("python")?.to_owned()
    };
    WheelChoice::new().python(&version).ok()
}

fn has_digest(fetched: &Fetched, expected: Hash) -> Result<bool> {
    let actual = files::hash(fetched.target().path(), expected.algorithm())?;
    Ok(actual == expected)
}

fn is_pure(fetched: &Fetched) -> bool {
    let mut tags = fetched.file_name().tags().iter();
    tags.all(|tag| tag.platform() == "any")
}

/// Of several lines for one release, the one with digests.
pub(super) fn locked_entry<'a>(release: &Release, lock: &'a Lock) -> Option<&'a LockedPackage> {
    let entries = lock.entries(&release.name).iter();
    let admitting = entries.filter(|entry| entry.admits(&release.version));
    admitting.min_by_key(|entry| entry.files().is_empty())
}
