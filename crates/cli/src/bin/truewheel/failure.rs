//! Why a command stopped early. The exit status is then 2.

use crate::console::Console;
use std::io;
use truewheel_cli::SetupError;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Input(#[from] truewheel::Error),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Usage(String),
}

impl From<SetupError> for Failure {
    fn from(error: SetupError) -> Self {
        match error {
            SetupError::Input(error) => Self::Input(error),
            SetupError::Usage(message) => Self::Usage(message),
        }
    }
}

impl Failure {
    /// Says it on standard error, unless the reader has only stopped reading.
    pub fn report(&self, console: &Console) {
        if let Self::Output(error) = self
            && error.kind() == io::ErrorKind::BrokenPipe
        {
            return;
        }
        console.complain("error", &self.to_string());
        if let Self::Input(error) = self
            && let Some(limit) = error.limit()
        {
            console.complain("help", &console.options().limit_help(limit));
        }
    }
}
