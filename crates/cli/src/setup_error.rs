//! Why a command cannot start.

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Input(#[from] truewheel::Error),
    #[error("{0}")]
    Usage(String),
}
