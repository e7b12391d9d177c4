//! `--fail-on`, for `diff` and `review`.

use crate::console::Console;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use truewheel::{AlertFilter, Gate, GateResult};

#[derive(Args)]
pub struct GateArgs {
    /// Exit with 1 on this alert, on one of this group, or on any
    #[arg(long, value_name = "ALERT|GROUP", value_delimiter = ',', value_parser = alert_filters(), ignore_case = true)]
    fail_on: Vec<AlertFilter>,
}

fn alert_filters() -> impl TypedValueParser<Value = AlertFilter> {
    PossibleValuesParser::new(AlertFilter::all().into_iter().map(AlertFilter::id))
        .try_map(|id| id.parse::<AlertFilter>())
}

impl GateArgs {
    pub fn gate(&self) -> Gate {
        Gate::new(self.fail_on.iter().copied())
    }
}

/// Says on standard error which modules the gate could not see, and which limits to raise.
pub fn report_unexamined(result: &GateResult<'_>, console: &Console) {
    let mut limits = Vec::new();
    for module in result.unexamined() {
        console.complain("not examined", &module.to_string());
        if let Some(limit) = module.limit()
            && !limits.contains(&limit)
        {
            limits.push(limit);
        }
    }
    for limit in limits {
        console.complain("help", &console.options().limit_help(limit));
    }
}
