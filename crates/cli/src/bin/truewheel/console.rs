//! Standard output, standard error, and the progress bar that must stay out of their way.

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::time::Duration;
use truewheel::verify::Progress;
use truewheel::{Verifier, render};

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Buffered standard output.
pub struct Console {
    out: BufWriter<Stdout>,
    color: bool,
    bar: Option<ProgressBar>,
    closed: bool,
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
        Self {
            out: BufWriter::with_capacity(64 << 10, io::stdout()),
            color,
            bar: None,
            closed: false,
        }
    }

    pub fn options(&self) -> render::Options {
        render::Options::new()
            .command_line(true)
            .color(self.color)
            .terminal(io::stdout().is_terminal())
    }

    /// Whether the reader of standard output has gone.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Writes a line to standard error, if that can be done.
    pub fn complain(&self, label: &str, message: &str) {
        let write = || writeln!(io::stderr(), "{label}: {}", render::inert(message));
        let _ = match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        };
    }

    pub fn show_progress(&mut self, verifier: Verifier) -> Verifier {
        if !io::stderr().is_terminal() {
            return verifier;
        }
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}") {
            bar.set_style(style);
        }
        self.bar = Some(bar.clone());
        let shown = std::sync::Once::new();
        verifier.progress(move |step| {
            match step {
                Progress::ToDownload { bytes, .. } => add_work(&bar, "downloading", bytes),
                Progress::Planned { bytes, .. } => add_work(&bar, "hashing", bytes),
                Progress::Downloaded { bytes, .. } | Progress::Hashed { bytes, .. } => {
                    bar.inc(bytes)
                }
                _ => {}
            }
            if !bar.is_finished() && bar.elapsed() > PATIENCE {
                shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
            }
        })
    }

    pub fn end_progress(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    /// Writes something at once, while work goes on.
    pub fn print(&mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let bar = self.bar.clone();
        let print = || write(self).and_then(|()| self.flush());
        match bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// A closed pipe swallows the rest, so that a verdict that is already known stays the exit status.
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

fn add_work(bar: &ProgressBar, activity: &'static str, bytes: u64) {
    bar.set_message(activity);
    bar.inc_length(bytes);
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
