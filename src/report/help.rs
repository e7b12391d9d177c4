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
                "a server sent an error or login page in place of the wheel; check the URL and \
                 download it again"
            }
            Self::PullFromLfs => "fetch the wheel with `git lfs pull`",
            Self::VerifyAsDownloaded => "verify the file as it was downloaded",
            Self::LockWithHashes => "lock again with hashes",
            Self::LockIfNeeded => "lock it too if you depend on it",
            Self::Reinstall => "reinstall the distribution; if the fault stays, verify its wheel",
            Self::CleanCacheAndReinstall => {
                "this is a hard link, which uv and conda share with their cache, so a reinstall \
                 will not mend it; clean the cache first, as `uv cache clean` does"
            }
            Self::ShippedBroken => {
                "nothing happened to it after install; report the wheel's wrong RECORD to the project"
            }
            Self::SharedData => {
                "it is not code, so this matters only if a package reads it; tell both projects"
            }
            Self::NewRelease => {
                "read it; if the tool that made the environment wrote it, update truewheel, or allow \
                 this rule for this file"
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
                "the package manager's own digests are used where RECORD has none or is stale"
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
            Self::LockWithHashes => "lock again with hashes, such as with `--generate-hashes`",
            Self::Reinstall => {
                "reinstall the distribution; if the fault stays, `truewheel verify` its wheel"
            }
            Self::CleanCacheAndReinstall => {
                "this is a hard link, which uv and conda share with their cache, so a reinstall \
                 will not mend it; clean the cache first (`uv cache clean`, `conda clean --all`)"
            }
            #[cfg(feature = "code")]
            Self::NameAnEnvironment => {
                "install the requirements in an environment, and name it with `--env`"
            }
            other => other.text(),
        }
    }
}
