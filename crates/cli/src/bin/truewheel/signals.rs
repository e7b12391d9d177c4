//! Ctrl-C and SIGTERM. Work that has temporary files or child processes is cancelled first, so that
//! it removes them.

use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use truewheel::CancellationToken;

/// Cancelled work ends well within this time, unless it is waiting for a connection to be made.
const LONGEST_CLEAN_UP: Duration = Duration::from_secs(2);
/// The status for "something could not be checked".
const INCOMPLETE: i32 = 2;

static TOKEN: LazyLock<CancellationToken> = LazyLock::new(|| {
    // A failure to install the handler is ignored: the command still works without one.
    let _ = ctrlc::set_handler(on_signal);
    CancellationToken::new()
});
static LIVE_GUARDS: Mutex<usize> = Mutex::new(0);

/// Installs the handler. A signal then cancels the returned token, and ends the process.
pub fn token() -> CancellationToken {
    TOKEN.clone()
}

/// Delays the exit after a signal until every guard is dropped, for at most `LONGEST_CLEAN_UP`.
pub struct ExitGuard(());

impl ExitGuard {
    pub fn new() -> Self {
        *live_guards() += 1;
        Self(())
    }
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        let mut live_guards = live_guards();
        *live_guards -= 1;
        // Exit now, or the command would print a verdict on incomplete work.
        if *live_guards == 0 && TOKEN.is_cancelled() {
            exit();
        }
    }
}

fn live_guards() -> MutexGuard<'static, usize> {
    LIVE_GUARDS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn on_signal() {
    TOKEN.cancel();
    if *live_guards() > 0 {
        // This is only a timeout: dropping the last `ExitGuard` exits sooner.
        std::thread::sleep(LONGEST_CLEAN_UP);
    }
    exit();
}

fn exit() -> ! {
    let _ = writeln!(std::io::stderr(), "error: the run was interrupted");
    std::process::exit(INCOMPLETE)
}
