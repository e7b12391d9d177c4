//! The options that several commands share, and how they set up a `Verifier`.

use crate::config;
use crate::console::Console;
use crate::failure::Failure;
use crate::limits::LimitArgs;
use clap::Args;
use std::path::PathBuf;
use truewheel::lock::Includes;
use truewheel::{Lock, Rule, Verifier};
use truewheel_cli::rule_choices::{Allowance, RuleChoices};

// What `verify`, `check` and `audit` share.
#[derive(Args)]
pub struct Settings {
    /// Compare with a requirements file with hashes, pylock.toml, uv.lock, poetry.lock, pdm.lock or Pipfile.lock
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Settings {
    /// Applies pyproject.toml, unless it lies in one of `targets`, and then the flags.
    pub fn verifier(self, targets: &[PathBuf], console: &mut Console) -> Result<Verifier, Failure> {
        let mut verifier = self.engine.verifier(console);
        if !self.rules.no_config {
            verifier = config::read(targets, console)?.apply(verifier);
        }
        verifier = self.rules.into_choices().apply(verifier);
        if let Some(mut path) = self.lock {
            if cfg!(unix) && path.as_os_str() == "-" {
                path = PathBuf::from("/dev/stdin");
            }
            let lock = Lock::open_with(path, &self.engine.limits.to_limits(), Includes::Anywhere)?;
            verifier = verifier.lock(lock);
        }
        Ok(verifier)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Rules")]
struct RuleArgs {
    /// Fail on warnings too
    #[arg(long, overrides_with = "no_strict")]
    strict: bool,
    /// Do not fail on warnings, whatever pyproject.toml says
    #[arg(long)]
    no_strict: bool,
    /// Make a rule's findings notes, everywhere or at matching paths
    #[arg(long, value_name = "RULE[:GLOB]")]
    allow: Vec<Allowance>,
    /// Make a rule's findings errors
    #[arg(long, value_name = "RULE")]
    deny: Vec<Rule>,
    /// Ignore the settings in the current folder's pyproject.toml
    #[arg(long)]
    no_config: bool,
}

impl RuleArgs {
    fn into_choices(self) -> RuleChoices {
        let strict = if self.strict {
            Some(true)
        } else if self.no_strict {
            Some(false)
        } else {
            None
        };
        RuleChoices {
            strict,
            allow: self.allow,
            deny: self.deny,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Speed")]
pub struct EngineArgs {
    /// The number of threads [default: one for each core]
    #[arg(short, long, hide_short_help = true, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl EngineArgs {
    pub fn verifier(&self, console: &mut Console) -> Verifier {
        let verifier = Verifier::new()
            .jobs(self.jobs.unwrap_or(0))
            .limits(self.limits.to_limits());
        console.show_progress(verifier)
    }
}
