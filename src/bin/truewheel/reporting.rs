//! Printing reports as they come, in the format that was asked for.

use crate::args::{OutputArgs, ReportFormat};
use crate::console::Console;
use std::io;
use truewheel::render::{self, Options};
use truewheel::{Report, Summary};

pub struct Reporter {
    format: ReportFormat,
    options: Options,
}

impl Reporter {
    pub fn new(args: &OutputArgs, console: &Console) -> Self {
        Self {
            format: args.format,
            options: console.options().quiet(args.quiet).verbose(args.verbose),
        }
    }

    pub fn report(&self, report: &Report, console: &mut Console) -> io::Result<()> {
        console.print(|out| match self.format {
            ReportFormat::Text => render::report_text(out, report, &self.options),
            ReportFormat::Json => render::report_json(out, report),
            ReportFormat::Github => render::report_github(out, report, &self.options),
        })
    }

    pub fn finish(&self, summary: &Summary, console: &mut Console) -> io::Result<()> {
        console.end_progress();
        if self.format != ReportFormat::Json {
            render::summary_text(console, summary, &self.options)?;
        }
        Ok(())
    }
}
