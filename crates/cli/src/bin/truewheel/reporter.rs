//! Printing the reports of `verify`, `check` and `audit` as they come, and the flags for that.

use crate::console::Console;
use clap::{Args, ValueEnum};
use std::io;
use truewheel::render::{self, Annotations, Options, Sarif};
use truewheel::{Outcome, Report, Summary};
use truewheel_cli::{Error, repository_root};

#[derive(Args)]
pub struct OutputArgs {
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    pub format: ReportFormat,
    /// Show only what does not pass, the startup hooks in an audit, and the summary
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
    Sarif,
}

pub struct Reporter<'a> {
    console: &'a mut Console,
    output: Output,
    options: Options,
}

/// Annotations and SARIF are gathered, and written at the end.
enum Output {
    Text,
    Json,
    Github(Annotations),
    Sarif(Sarif),
}

impl<'a> Reporter<'a> {
    pub fn new(args: &OutputArgs, console: &'a mut Console) -> Self {
        Self {
            output: match args.format {
                ReportFormat::Text => Output::Text,
                ReportFormat::Json => Output::Json,
                ReportFormat::Github => {
                    Output::Github(Annotations::new().relative_to(repository_root()))
                }
                ReportFormat::Sarif => Output::Sarif(Sarif::new().relative_to(repository_root())),
            },
            options: console.options().quiet(args.quiet).verbose(args.verbose),
            console,
        }
    }

    pub fn report(&mut self, report: &Report) -> io::Result<()> {
        let options = &self.options;
        match &mut self.output {
            Output::Text => self
                .console
                .print(|out| render::report_text(out, report, options))?,
            Output::Json => self.console.print(|out| render::report_json(out, report))?,
            Output::Github(annotations) => annotations.add(report, options),
            Output::Sarif(sarif) => sarif.add(report, options),
        }
        Ok(())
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
        match &self.output {
            Output::Text => render::summary_text(self.console, summary, &self.options)?,
            Output::Json => {}
            Output::Github(annotations) => {
                annotations.write(self.console)?;
                render::summary_text(self.console, summary, &self.options)?;
            }
            Output::Sarif(sarif) => sarif.write(self.console)?,
        }
        Ok(summary.outcome())
    }
}
