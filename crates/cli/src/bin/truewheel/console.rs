//! Standard output, standard error, and the progress bar that must stay out of their way.

use crate::progress;
use crate::signals::{self, ExitGuard};
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget};
use std::any::Any;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::Arc;
use truewheel::{CancellationToken, GateResult, Limits, Verifier, render};
use truewheel_cli::{Error, Frontend, Notice, Runner};

/// Writing to the console goes to standard output, through a buffer.
pub struct Console {
    out: BufWriter<Stdout>,
    stderr: Arc<Stderr>,
    color: bool,
    closed: bool,
}

/// Standard error, with the progress bar. The bar stays hidden unless that is a terminal.
struct Stderr(ProgressBar);

impl Stderr {
    /// A line that cannot be written is dropped, since there is nowhere to report that.
    fn write_line(&self, label: &str, message: &str) {
        let _ = self
            .0
            .suspend(|| writeln!(io::stderr(), "{label}: {}", render::inert(message)));
    }
}

impl Frontend for Stderr {
    fn notify(&self, kind: Notice, message: &str) {
        self.write_line(kind.label(), message);
    }

    fn cancellation(&self) -> CancellationToken {
        signals::token()
    }

    fn delay_exit(&self) -> Box<dyn Any> {
        Box::new(ExitGuard::new())
    }

    fn end_progress(&self) {
        self.0.finish_and_clear();
    }
}

impl Console {
    pub fn new(choice: clap::ColorChoice) -> Self {
        let color = match choice {
            clap::ColorChoice::Auto => AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            clap::ColorChoice::Always => true,
            clap::ColorChoice::Never => false,
        };
        if color {
            // Making this stream turns on ANSI codes in a Windows console.
            let _ = AutoStream::always_ansi(io::stdout());
        }
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
        Self {
            out: BufWriter::with_capacity(64 << 10, io::stdout()),
            stderr: Arc::new(Stderr(bar)),
            color,
            closed: false,
        }
    }

    pub fn options(&self) -> render::Options {
        render::Options::new()
            .command_line(true)
            .color(self.color)
            .terminal(io::stdout().is_terminal())
    }

    /// Whether a write to standard output has failed with a broken pipe.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Makes a runner that shows its progress and notices here. Without `jobs` it uses every core.
    pub fn runner(&self, jobs: Option<usize>, limits: Limits) -> Runner {
        let mut verifier = Verifier::new().jobs(jobs.unwrap_or(0));
        if io::stderr().is_terminal() {
            verifier = verifier.progress(progress::show_on(self.stderr.0.clone()));
        }
        Runner::new(self.stderr.clone(), verifier, limits)
    }

    pub fn end_progress(&self) {
        self.stderr.end_progress();
    }

    /// Writes `label: message` to standard error.
    pub fn message(&self, label: &str, message: &str) {
        self.stderr.write_line(label, message);
    }

    /// Prints the error that stopped the command, unless it is a broken pipe on standard output.
    pub fn error(&self, error: &Error) {
        if matches!(error, Error::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe) {
            return;
        }
        self.message("error", &error.to_string());
        if let Error::Input(cause) = error
            && let Some(limit) = cause.limit()
        {
            self.message("help", &self.options().limit_help(limit));
        }
    }

    /// Says on standard error which modules a gate could not see, and which limits to raise.
    pub fn list_unexamined(&self, result: &GateResult<'_>) {
        let mut limits = Vec::new();
        for module in result.unexamined() {
            self.message("not examined", &module.to_string());
            if let Some(limit) = module.limit()
                && !limits.contains(&limit)
            {
                limits.push(limit);
            }
        }
        for limit in limits {
            self.message("help", &self.options().limit_help(limit));
        }
    }

    /// Writes to standard output at once, while work goes on.
    pub fn print(&mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let bar = self.stderr.0.clone();
        bar.suspend(|| write(self).and_then(|()| self.flush()))
    }

    /// Discards all output after a broken pipe, so that the exit status still reflects the verdict.
    fn unless_closed(
        &mut self,
        write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.closed {
            return Ok(());
        }
        match write(&mut self.out) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.closed = true;
                Ok(())
            }
            result => result,
        }
    }
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|out| out.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(Write::flush)
    }
}
