//! The groups of flags that several commands share.

use crate::console::Console;
use crate::limits::{LimitArgs, TextLimitArgs};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;
use truewheel::{AlertFilter, Gate};
use truewheel_cli::{Error, FetchSettings, Format, Runner};

#[derive(Args)]
#[command(next_help_heading = "Speed")]
pub struct EngineArgs {
    /// The number of threads [default: one for each core]
    #[arg(short, long, hide_short_help = true, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    limits: LimitArgs,
}

impl EngineArgs {
    pub fn runner(&self, console: &Console) -> Runner {
        console.runner(self.jobs, self.limits.to_limits())
    }

    pub fn runner_with(&self, text_limits: &TextLimitArgs, console: &Console) -> Runner {
        console.runner(self.jobs, text_limits.add_to(self.limits.to_limits()))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Fetching")]
pub struct FetchArgs {
    /// The package index to download from, unless the lock file names one [default: $TRUEWHEEL_INDEX_URL, or else the
    /// indexes configured for pip or uv]
    #[arg(long, value_name = "URL")]
    index_url: Option<String>,
    #[command(flatten)]
    cache: CacheArgs,
    /// Do not use the network; use only cached downloads
    #[arg(long)]
    offline: bool,
}

impl FetchArgs {
    pub fn into_settings(self) -> FetchSettings {
        FetchSettings {
            index_url: self.index_url,
            cache_dir: self.cache.cache_dir,
            offline: self.offline,
            ..FetchSettings::default()
        }
    }
}

#[derive(Args)]
pub struct CacheArgs {
    /// The directory for cached downloads [default: $TRUEWHEEL_CACHE_DIR, or `truewheel` in the user's cache
    /// directory]
    #[arg(long, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
}

// The flags of a command that may have to choose among the wheels of a release.
#[derive(Args)]
pub struct FetchWheelArgs {
    #[command(flatten)]
    fetch: FetchArgs,
    /// Download the wheel for this platform, such as `win_amd64` [default: the platform of the wheel that it is
    /// compared with, a pure-Python wheel, or this machine's platform]
    #[arg(long, value_name = "TAG")]
    platform: Option<String>,
    /// Download the wheel for this CPython version; `3.14t` is a free-threaded build [default: the version of the
    /// wheel that it is compared with, or the newest]
    #[arg(long, value_name = "X.Y")]
    python_version: Option<String>,
}

impl FetchWheelArgs {
    pub fn into_settings(self) -> Result<FetchSettings, Error> {
        let choice =
            truewheel_cli::wheel_choice(self.platform.as_deref(), self.python_version.as_deref());
        Ok(FetchSettings {
            choice: choice.map_err(|error| Error::Usage(error.to_string()))?,
            ..self.fetch.into_settings()
        })
    }
}

#[derive(Args)]
pub struct GateArgs {
    /// Exit with status 1 if a matching alert is raised. Takes an alert id, a group (`risk`, `breaking` or `info`),
    /// or `any`
    #[arg(long, value_name = "ALERT|GROUP", value_delimiter = ',', value_parser = alert_filters(), ignore_case = true)]
    fail_on: Vec<AlertFilter>,
}

fn alert_filters() -> impl TypedValueParser<Value = AlertFilter> {
    PossibleValuesParser::new(AlertFilter::all().into_iter().map(AlertFilter::id))
        .try_map(|id| id.parse::<AlertFilter>())
}

impl GateArgs {
    pub fn into_gate(self) -> Gate {
        Gate::new(self.fail_on)
    }
}

/// The parser for `--format` of `diff` and `review`.
pub fn formats(known: &'static [&'static str]) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(known).try_map(|name| Format::parse(&name, known))
}
