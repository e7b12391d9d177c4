//! Running a command on a thread of its own, so that the caller's thread can release the GIL and notice Ctrl-C.

use crate::errors::{command_error, internal_error};
use crate::options::Options;
use pyo3::prelude::*;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;
use truewheel::{CancellationToken, Verifier, render};
use truewheel_cli::{Error, FetchSettings, Frontend, Notice, Runner};

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// How long to wait for cancelled work. Only a thread blocked on a server takes longer; it is left running.
const LONGEST_CLEAN_UP: Duration = Duration::from_secs(1);
/// The worker gets as much stack as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The front end of one call. It keeps the notices, since only the caller's thread calls into Python.
#[derive(Default)]
pub struct Call {
    token: CancellationToken,
    notices: Mutex<Vec<(Notice, String)>>,
}

impl Frontend for Call {
    fn notify(&self, kind: Notice, message: &str) {
        self.notices().push((kind, message.to_owned()));
    }

    fn cancellation(&self) -> CancellationToken {
        self.token.clone()
    }
}

impl Call {
    pub fn notices(&self) -> MutexGuard<'_, Vec<(Notice, String)>> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn log_notices(&self, py: Python<'_>) -> PyResult<()> {
        let notices = std::mem::take(&mut *self.notices());
        for (kind, message) in notices {
            let level = match kind {
                Notice::Fetched | Notice::Help => "info",
                Notice::Note | Notice::Warning | Notice::LeftOutOfPatch => "warning",
            };
            let logger = py
                .import("logging")?
                .call_method1("getLogger", ("truewheel",))?;
            logger.call_method1(level, ("%s: %s", kind.label(), render::inert(&message)))?;
        }
        Ok(())
    }
}

/// Runs `work` on a new thread and waits. Reads `jobs` and the limits; any other unread option is an error.
pub fn run<T: Send + 'static>(
    options: Options<'_>,
    fetch_settings: FetchSettings,
    work: impl FnOnce(Runner, &Call) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let cores = || thread::available_parallelism().map_or(1, NonZero::get);
    // An explicit job count gives each call its own pool. A fork could copy a shared pool in mid-use.
    let jobs = options.take("jobs")?.filter(|jobs| *jobs > 0);
    let (py, limits) = (options.py(), options.limits()?);
    options.finish()?;
    let call = Arc::new(Call::default());
    let verifier = Verifier::new()
        .jobs(jobs.unwrap_or_else(cores))
        .cancellation(call.cancellation());
    let runner = Runner::new(call.clone(), verifier, limits).fetch_settings(fetch_settings);

    let (sender, mut receiver) = mpsc::sync_channel(1);
    let call_of_worker = Arc::clone(&call);
    let work = move || work(runner, &call_of_worker).map_err(command_error);
    // After an interrupt the receiver may be gone, so a failed send is ignored.
    let worker = move || drop(sender.send(without_panic(work)));
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(worker)?;
    loop {
        match receive(py, &mut receiver, SIGNAL_CHECK_INTERVAL) {
            Ok(result) => return call.log_notices(py).and(result),
            Err(RecvTimeoutError::Timeout) => {}
            Err(error) => return Err(internal_error(error)),
        }
        if let Err(interruption) = py.check_signals() {
            call.token.cancel();
            drop(receive(py, &mut receiver, LONGEST_CLEAN_UP));
            return Err(interruption);
        }
    }
}

fn receive<T: Send>(
    py: Python<'_>,
    receiver: &mut Receiver<T>,
    timeout: Duration,
) -> Result<T, RecvTimeoutError> {
    py.detach(move || receiver.recv_timeout(timeout))
}

/// Makes a panic a `truewheel.Error`, which unlike PyO3's own exception is caught by `except Exception`.
pub fn without_panic<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let literal = panic.downcast_ref::<&str>().copied();
        let message = literal.or_else(|| panic.downcast_ref().map(String::as_str));
        Err(internal_error(message.unwrap_or_default()))
    })
}
