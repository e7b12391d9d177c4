//! What a running command tells its front end: notices along the way, and the error that stops it.

use std::any::Any;
use std::io;
use truewheel::CancellationToken;

/// The command line, or the Python package.
pub trait Frontend: Send + Sync {
    /// Shows a message that is no part of the result. The message is not escaped.
    fn notify(&self, kind: Notice, message: &str);

    /// The token that stops work with temporary files or child processes when the user interrupts it.
    fn cancellation(&self) -> CancellationToken;

    /// Returns a guard that keeps an interrupted process alive until such work has cleaned up.
    fn delay_exit(&self) -> Box<dyn Any> {
        Box::new(())
    }

    /// Is called when the work is done, before the runner writes its output.
    fn end_progress(&self) {}
}

/// The kind of a message that is no part of the result.
#[derive(Clone, Copy, PartialEq)]
pub enum Notice {
    /// Where wheels were fetched from.
    Fetched,
    /// Something that the user may not expect, such as a settings file that is ignored.
    Note,
    /// A fetched wheel is yanked.
    Warning,
    /// The flag that would have avoided an error.
    Help,
    /// A changed file that a patch cannot hold.
    LeftOutOfPatch,
}

impl Notice {
    /// The words that stand before the message.
    pub fn label(self) -> &'static str {
        match self {
            Self::Fetched => "fetched",
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Help => "help",
            Self::LeftOutOfPatch => "left out of the patch",
        }
    }
}

/// Why a command stopped early.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] truewheel::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    /// The arguments or the settings are wrong.
    #[error("{0}")]
    Usage(String),
}

/// A streamed diff reads wheels while it writes, so an error from writing may hold one from reading.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(input) => Self::Input(input),
            Err(output) => Self::Output(output),
        }
    }
}
