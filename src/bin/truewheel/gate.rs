//! `--fail-on`, for `diff` and `review`.

use crate::console::Console;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use truewheel::{Alert, AlertFilter, AlertKind, Unexamined};

#[derive(Args)]
pub struct Gate {
    /// Exit with 1 on this alert, on one of this group, or on any
    #[arg(long, value_name = "ALERT|GROUP", value_delimiter = ',', value_parser = alert_filters(), ignore_case = true)]
    fail_on: Vec<AlertFilter>,
}

fn alert_filters() -> impl TypedValueParser<Value = AlertFilter> {
    PossibleValuesParser::new(AlertFilter::all().into_iter().map(AlertFilter::id))
        .try_map(|id| id.parse::<AlertFilter>())
}

impl Gate {
    pub fn stops(&self, alert: &Alert) -> bool {
        self.covers(alert.kind())
    }

    pub fn covers(&self, kind: AlertKind) -> bool {
        self.fail_on.iter().any(|filter| filter.matches(kind))
    }

    pub fn needs_code(&self) -> bool {
        self.fail_on.iter().any(|filter| filter.needs_code())
    }

    /// Otherwise padding a module would get any code through. It says what it has not seen.
    pub fn has_seen_all<'a>(
        &self,
        unexamined: impl IntoIterator<Item = &'a Unexamined>,
        console: &Console,
    ) -> bool {
        if !self.needs_code() {
            return true;
        }
        let mut limits = Vec::new();
        for module in unexamined {
            if let Some(limit) = module.limit() {
                console.complain("not examined", &module.to_string());
                if !limits.contains(&limit) {
                    limits.push(limit);
                }
            }
        }
        for limit in &limits {
            console.complain("help", &console.options().limit_help(*limit));
        }
        limits.is_empty()
    }
}
