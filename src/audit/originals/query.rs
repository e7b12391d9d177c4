//! What a provider is asked for a distribution, and whether its answer is the original wheel.

use crate::audit::distribution::{Distribution, Release};
use crate::digest::Hash;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{Fetched, WheelChoice, WheelRequest};
use crate::format::LockedPackage;
use crate::installed::{Reader, Site, python, venv};
use crate::lock::Lock;
use crate::source::{Target, files};
use crate::text::quote;

/// A request to a provider, with what it takes to evaluate the result.
pub(super) struct WheelQuery {
    pub request: WheelRequest,
    condition: Condition,
    /// What to ask for if no wheel has the tags that the distribution claims.
    fallback: Option<Box<Self>>,
}

/// What a fetched wheel must meet to be the original.
enum Condition {
    AnyWheel,
    /// The wheel has the digest of the local file that was installed. A project's own build often
    /// has the name and version of a published wheel, and other contents.
    Digest(Hash),
    /// The wheel is for any platform, so every installer would have taken it.
    Pure,
}

/// The outcome of a query.
pub(super) enum Answer {
    Original(Target),
    Retry(Box<WheelQuery>),
    /// The distribution has no original wheel, for this reason.
    NoOriginal(String),
}

impl WheelQuery {
    fn new(request: WheelRequest) -> Self {
        Self {
            request,
            condition: Condition::AnyWheel,
            fallback: None,
        }
    }

    /// The query for a distribution that is not in the lock. `Err` is the reason why no wheel can
    /// be requested.
    pub fn unlocked(
        distribution: &mut Distribution<'_>,
        reader: &Reader<'_>,
    ) -> Result<Self, String> {
        let Some(release) = distribution.claimed_releases().into_iter().next() else {
            return Err("it has no valid name and version".to_owned());
        };
        if let Some(manager) = &distribution.manager {
            return Err(format!(
                "{manager} installed it from its own package, not from a wheel"
            ));
        }
        if !distribution.is_dist_info() {
            return Err("it is an egg".to_owned());
        }
        let by_name = WheelRequest::new(release.name.clone(), release.version.clone());
        let by_name = with_installed_tags(&by_name, distribution, reader).unwrap_or(by_name);
        let Some(direct_url) = &distribution.direct_url else {
            return Ok(Self::new(by_name));
        };
        let url = direct_url.url.as_deref().unwrap_or_default();
        let shown = quote(&direct_url.shown());
        if !direct_url.is_wheel() {
            return Err(format!("it was built from {shown}"));
        }
        match url.parse::<WheelRequest>() {
            Ok(by_url) if by_url.url().is_some() && *by_url.name() == release.name => {
                let words = format!(
                    "is compared with {shown}, a URL that comes from its own \
                         direct_url.json and is not verified"
                );
                let note = distribution.unverifiable(words);
                distribution.report.add(note);
                Ok(Self::new(by_url))
            }
            _ => {
                let mut query = Self::new(by_name);
                if let Some(digest) = direct_url.sha256() {
                    query.condition = Condition::Digest(digest);
                }
                Ok(query)
            }
        }
    }

    /// The query for a locked release, or `None` if the lock lacks it. It falls back to the wheel that an
    /// installer would choose, so that editing the tags in WHEEL cannot bypass the comparison.
    pub fn locked(
        distribution: &mut Distribution<'_>,
        lock: &Lock,
        reader: &Reader<'_>,
    ) -> Option<Self> {
        let mut releases = distribution.claimed_releases().into_iter();
        let request = releases.find_map(|release| {
            let entry = locked_entry(&release, lock)?;
            Some(WheelRequest::new(release.name, release.version).locked_by(lock, entry))
        })?;
        let by_tags = with_installed_tags(&request, distribution, reader);
        let by_environment = Self::for_site(request, distribution.site, reader);
        Some(match by_tags {
            Some(request) => Self {
                fallback: Some(Box::new(by_environment)),
                ..Self::new(request)
            },
            None => by_environment,
        })
    }

    /// Asks for the wheel that an installer on this machine would take for a site.
    fn for_site(request: WheelRequest, site: &Site, reader: &Reader<'_>) -> Self {
        // Only planted symlinks give a site several Pythons. They must not bypass the comparison.
        if python::minors_of(site, reader).is_some_and(|minors| minors.len() > 1) {
            return Self::new(request);
        }
        match choice_for(site, reader) {
            Some(choice) => Self::new(request.choice(choice)),
            None => Self {
                condition: Condition::Pure,
                ..Self::new(request)
            },
        }
    }

    /// Evaluates a provider's result. If no such wheel exists, that is `Ok`. A failure to fetch it is `Err`.
    pub fn evaluate(mut self, result: Result<Fetched>) -> Result<Answer> {
        let error = match result {
            Ok(fetched) => return self.evaluate_wheel(&fetched),
            Err(error) => error,
        };
        if let ErrorKind::NoFittingWheel | ErrorKind::NotFoundByPip = error.kind()
            && let Some(fallback) = self.fallback.take()
        {
            return Ok(Answer::Retry(fallback));
        }
        if self.proves_there_is_no_wheel(&error) {
            return Ok(Answer::NoOriginal(error.message().to_owned()));
        }
        Err(error)
    }

    fn evaluate_wheel(&self, fetched: &Fetched) -> Result<Answer> {
        let reason = match self.condition {
            Condition::Digest(expected) if !has_digest(fetched, expected)? => {
                "it was installed from a local file that is not the published one"
            }
            Condition::Pure if self.may_be_built_from_source() && !is_pure(fetched) => {
                "no locked wheel has the same tags as the installed WHEEL file"
            }
            _ => return Ok(Answer::Original(fetched.target())),
        };
        Ok(Answer::NoOriginal(reason.to_owned()))
    }

    fn proves_there_is_no_wheel(&self, error: &Error) -> bool {
        match error.kind() {
            ErrorKind::OnlySdist => true,
            ErrorKind::NoFittingWheel => self.may_be_built_from_source(),
            // A locked release does exist, so it must be on an index that was not asked.
            ErrorKind::NotFound | ErrorKind::NotFoundByPip => self.request.locked().is_none(),
            _ => false,
        }
    }

    /// Whether the release may have been built from source: not if the lock names only wheels.
    fn may_be_built_from_source(&self) -> bool {
        self.request.locked().is_none_or(|entry| {
            entry.has_sdist() || entry.files().iter().all(|file| file.name().is_none())
        })
    }
}

/// Narrows a request to the tags of the installed WHEEL, or gives `None` if that has no tags.
fn with_installed_tags(
    request: &WheelRequest,
    distribution: &mut Distribution<'_>,
    reader: &Reader<'_>,
) -> Option<WheelRequest> {
    let installed = distribution.read_wheel_file(reader);
    let tags = installed.tags().ok().filter(|tags| !tags.is_empty())?;
    Some(request.clone().only_like(tags, installed.build()))
}

/// Chooses this machine's platform and the site's CPython. Returns `None` for a site that names no
/// version, and for PyPy and free-threaded builds, which take other wheels.
fn choice_for(site: &Site, reader: &Reader<'_>) -> Option<WheelChoice> {
    let version = if site.is_windows() {
        python::release_in_config(&venv::Config::of(site, reader))?.to_string()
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

/// The lock's entry for a release. Of several, this prefers one with digests.
pub(super) fn locked_entry<'a>(release: &Release, lock: &'a Lock) -> Option<&'a LockedPackage> {
    let entries = lock.entries(&release.name).iter();
    let admitting = entries.filter(|entry| entry.admits(&release.version));
    admitting.min_by_key(|entry| entry.files().is_empty())
}
