//! The options that several commands share, and how they set up a `Verifier`.

use crate::console::Console;
use crate::{Failure, config};
use clap::Args;
use std::path::PathBuf;
use std::str::FromStr;
use truewheel::{Glob, Limit, Limits, ParseError, Rule, Verifier};

/// `RULE` or `RULE:GLOB`.
#[derive(Clone)]
pub struct Allowance(Rule, Option<Glob>);

impl FromStr for Allowance {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (rule, glob) = text
            .split_once(':')
            .map_or((text, None), |(rule, glob)| (rule, Some(glob)));
        Ok(Self(rule.parse()?, glob.map(str::parse).transpose()?))
    }
}

/// The choices of one source: the flags, or pyproject.toml.
#[derive(Default)]
pub struct RuleChoices {
    pub strict: Option<bool>,
    pub allow: Vec<Allowance>,
    pub deny: Vec<Rule>,
}

impl RuleChoices {
    /// A denial beats a blanket allowance, and an allowance for certain paths beats both.
    pub fn apply(self, mut verifier: Verifier) -> Verifier {
        if let Some(strict) = self.strict {
            verifier = verifier.strict(strict);
        }
        let blanket = self
            .allow
            .iter()
            .filter(|allowance| allowance.1.is_none())
            .map(|allowance| allowance.0);
        verifier = self
            .deny
            .into_iter()
            .fold(blanket.fold(verifier, Verifier::allow), Verifier::deny);
        let narrow = self
            .allow
            .into_iter()
            .filter_map(|Allowance(rule, glob)| Some((rule, glob?)));
        narrow.fold(verifier, |verifier, (rule, glob)| {
            verifier.allow_at(rule, glob)
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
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
    /// Applies pyproject.toml, unless it lies in one of `targets`, and then the flags.
    pub fn apply(
        self,
        verifier: Verifier,
        targets: &[PathBuf],
        console: &Console,
    ) -> Result<Verifier, Failure> {
        let configured = if self.no_config {
            RuleChoices::default()
        } else {
            config::read(targets, console)?
        };
        let strict = (self.strict || self.no_strict).then_some(self.strict);
        Ok(RuleChoices {
            strict,
            allow: self.allow,
            deny: self.deny,
        }
        .apply(configured.apply(verifier)))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Speed")]
pub struct EngineArgs {
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    /// Use only zlib-rs and sha2, without the faster paths
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl EngineArgs {
    pub fn verifier(&self, console: &mut Console) -> Verifier {
        let verifier = Verifier::new()
            .jobs(self.jobs.unwrap_or(0))
            .plain(self.plain)
            .limits(self.limits.to_limits());
        console.show_progress(verifier)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Limits (a SIZE may end in K, M, G or T)")]
pub struct LimitArgs {
    /// Members in one wheel [default: 1000000]
    #[arg(long, value_name = "N")]
    max_members: Option<u64>,
    /// Uncompressed bytes in one wheel [default: 64G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_total_size: Option<u64>,
    /// Bytes of RECORD [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_record_size: Option<u64>,
    /// Bytes of METADATA, WHEEL, entry_points.txt, a .pth file or a lock [default: 32M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_metadata_size: Option<u64>,
    /// Lines of RECORD or another metadata file [default: 2000000]
    #[arg(long, value_name = "N")]
    max_lines: Option<u64>,
    /// Nesting in a marker or a licence expression, up to 200 [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=200))]
    max_nesting: Option<u64>,
}

impl LimitArgs {
    pub fn to_limits(&self) -> Limits {
        let given = [
            (Limit::Members, self.max_members),
            (Limit::TotalSize, self.max_total_size),
            (Limit::RecordSize, self.max_record_size),
            (Limit::MetadataSize, self.max_metadata_size),
            (Limit::Lines, self.max_lines),
            (Limit::Nesting, self.max_nesting),
        ];
        given
            .into_iter()
            .fold(Limits::new(), |limits, (limit, value)| {
                value.map_or(limits, |value| limits.with(limit, value))
            })
    }
}

pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    let (digits, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    let unit = unit.trim().to_ascii_uppercase();
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|known| *known == unit.trim_end_matches('B').trim_end_matches('I'));
    let size = digits
        .parse::<u64>()
        .ok()
        .zip(power)
        .and_then(|(number, power)| number.checked_mul(1 << (10 * power)));
    size.ok_or("expected a number of bytes, such as 4096 or 32M")
}
