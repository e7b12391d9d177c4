//! Printing reports as they come, in the format that was asked for.

use crate::args::{OutputArgs, ReportFormat};
use crate::console::Console;
use std::io;
use truewheel::render::{self, Annotations, Options};
use truewheel::{Report, Summary};

pub struct Reporter {
    format: ReportFormat,
    options: Options,
    annotations: Annotations,
}

impl Reporter {
    pub fn new(args: &OutputArgs, console: &Console) -> Self {
        Self {
            format: args.format,
            options: console.options().quiet(args.quiet).verbose(args.verbose),
            annotations: Annotations::new(),
        }
    }

    pub fn report(&mut self, report: &Report, console: &mut Console) -> io::Result<()> {
        console.print(|out| match self.format {
            ReportFormat::Text => render::report_text(out, report, &self.options),
            ReportFormat::Json => render::report_json(out, report),
            ReportFormat::Github => {
                self.annotations.add(report, &self.options);
                Ok(())
            }
        })
    }

    /// Like `report`, but fails once nobody reads, since the remaining files are not worth checking.
    pub fn report_while_read(&mut self, report: &Report, console: &mut Console) -> io::Result<()> {
        if console.is_closed() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.report(report, console)
    }

    pub fn finish(self, summary: &Summary, console: &mut Console) -> io::Result<()> {
        console.end_progress();
        self.annotations.write(console)?;
        if self.format != ReportFormat::Json {
            render::summary_text(console, summary, &self.options)?;
        }
        Ok(())
    }
}
