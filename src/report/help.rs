//! Help that is more exact than a rule's own, because the cause of a finding is known.

use super::rule::Rule;

/// The advice that goes with a finding. Findings of one rule are grouped by their help, in this
/// order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Help {
    /// The general help of a rule, which is nearly always the finding's own rule.
    OfRule(Rule),
    BuildFromSdist,
    CheckUrl,
    PullFromLfs,
    VerifyAsDownloaded,
    LockWithHashes,
    LockIfNeeded,
    Reinstall,
    CleanCacheAndReinstall,
    ShippedBroken,
    Repackaged,
    SharedData,
    NewRelease,
    #[cfg(feature = "code")]
    NameAnEnvironment,
    #[cfg(feature = "code")]
    RunAuditwheel,
}

impl Help {
    /// The text for any reader, such as someone who uploads to an index. It names no truewheel
    /// command.
    pub fn text(self) -> &'static str {
        match self {
            Self::OfRule(rule) => rule.help(),
            Self::BuildFromSdist => "an sdist cannot be renamed into a wheel; build one from it",
            Self::CheckUrl => {
                "the server sent an error or sign-in page instead of the \
                 wheel; check the URL and download it again"
            }
            Self::PullFromLfs => "fetch the wheel with `git lfs pull`",
            Self::VerifyAsDownloaded => {
                "verify the original `.whl` file, under the name that it was downloaded with"
            }
            Self::LockWithHashes => "regenerate the lock file with hashes",
            Self::LockIfNeeded => "add it to the lock file if you depend on it",
            Self::Reinstall => {
                "reinstall the distribution; if the problem remains, verify its wheel"
            }
            Self::CleanCacheAndReinstall => {
                "this is a hard link, which uv and conda share with their cache, so reinstalling will \
                 not fix it; clean the cache first, for example with `uv cache clean`"
            }
            Self::ShippedBroken => {
                "nothing changed after installation; report the wheel's incorrect RECORD to its maintainers"
            }
            Self::SharedData => {
                "the file is not code, so this matters only if a package reads \
                 it; report the conflict to both projects"
            }
            Self::NewRelease => {
                "read the file; if the tool that created the environment wrote it, \
                 update truewheel, or allow this rule for this file"
            }
            #[cfg(feature = "code")]
            Self::NameAnEnvironment => {
                "check again with an environment in which the requirements are installed"
            }
            #[cfg(feature = "code")]
            Self::RunAuditwheel => {
                "`auditwheel repair` gives the wheel a manylinux tag; for a private index, allow this rule"
            }
            Self::Repackaged => {
                "the package manager's own hashes are used where those in RECORD are missing or out of date"
            }
        }
    }

    /// The text for command-line users, which may name commands and flags.
    pub fn command_text(self) -> &'static str {
        match self {
            Self::OfRule(rule) => rule.definition().command_help.unwrap_or(rule.help()),
            Self::BuildFromSdist => {
                "an sdist cannot be renamed into a wheel; build one with `python -m build --wheel`"
            }
            Self::LockWithHashes => {
                "regenerate the lock file with hashes, for example with `--generate-hashes`"
            }
            Self::Reinstall => {
                "reinstall the distribution; if the problem remains, `truewheel verify` its wheel"
            }
            Self::CleanCacheAndReinstall => {
                "this is a hard link, which uv and conda share with their \
                 cache, so reinstalling will not fix it; clean the cache first \
                 (`uv cache clean`, `conda clean --all`)"
            }
            #[cfg(feature = "code")]
            Self::NameAnEnvironment => {
                "install the requirements in an environment, and pass it with `--env`"
            }
            other => other.text(),
        }
    }
}
