//! Work goes to a thread of its own, so that the caller's can release the GIL and notice Ctrl-C.

use crate::failure::Failure;
use pyo3::prelude::*;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;
use truewheel::CancellationToken;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);
/// Cancelled work ends well within this. Only a wait for a server is left to end by itself.
const TO_WIND_DOWN: Duration = Duration::from_secs(1);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

pub fn wait_for<T: Send + 'static>(
    py: Python<'_>,
    token: &CancellationToken,
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::sync_channel(1);
    // Nobody receives the result of work that was interrupted.
    let worker = move || drop(sender.send(without_panic(work)));
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(worker)?;
    loop {
        match receive(py, &mut receiver, BETWEEN_SIGNAL_CHECKS) {
            Ok(result) => return Ok(result?),
            Err(RecvTimeoutError::Timeout) => {}
            Err(error) => return Err(Failure::Internal(error.to_string()).into()),
        }
        if let Err(interruption) = py.check_signals() {
            token.cancel();
            drop(receive(py, &mut receiver, TO_WIND_DOWN));
            return Err(interruption);
        }
    }
}

fn receive<T: Send>(
    py: Python<'_>,
    receiver: &mut Receiver<T>,
    patience: Duration,
) -> Result<T, RecvTimeoutError> {
    py.detach(move || receiver.recv_timeout(patience))
}

pub fn without_panic<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Failure::Internal(message_of(&*panic))))
}

fn message_of(panic: &(dyn Any + Send)) -> String {
    let literal = panic.downcast_ref::<&str>().map(|text| (*text).to_owned());
    literal
        .or_else(|| panic.downcast_ref().cloned())
        .unwrap_or_default()
}
