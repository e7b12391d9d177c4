//! Printing the reports of `verify`, `check` and `audit` as they come, and the flags for that.

use crate::console::Console;
use clap::{Args, ValueEnum};
use std::io;
use truewheel::render::{self, Annotations, Options};
use truewheel::{Outcome, Report, Summary};
use truewheel_cli::Error;

#[derive(Args)]
pub struct OutputArgs {
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    pub format: ReportFormat,
    /// Show only what does not pass, the start-up hooks in an audit, and the summary
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// List every finding, notes included
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Github,
}

pub struct Reporter<'a> {
    console: &'a mut Console,
    format: ReportFormat,
    options: Options,
    annotations: Annotations,
}

impl<'a> Reporter<'a> {
    pub fn new(args: &OutputArgs, console: &'a mut Console) -> Self {
        Self {
            format: args.format,
            options: console.options().quiet(args.quiet).verbose(args.verbose),
            annotations: Annotations::new(),
            console,
        }
    }

    pub fn report(&mut self, report: &Report) -> io::Result<()> {
        self.console.print(|out| match self.format {
            ReportFormat::Text => render::report_text(out, report, &self.options),
            ReportFormat::Json => render::report_json(out, report),
            ReportFormat::Github => {
                self.annotations.add(report, &self.options);
                Ok(())
            }
        })
    }

    /// Like `report`, but fails after a broken pipe, so that the remaining files are not checked.
    pub fn report_while_read(&mut self, report: &Report) -> io::Result<()> {
        if self.console.is_closed() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.report(report)
    }

    pub fn finish(self, summary: &Summary) -> Result<Outcome, Error> {
        self.console.end_progress();
        self.annotations.write(self.console)?;
        if self.format != ReportFormat::Json {
            render::summary_text(self.console, summary, &self.options)?;
        }
        Ok(summary.outcome())
    }
}
