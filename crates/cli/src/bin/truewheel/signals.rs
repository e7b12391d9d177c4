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
    // Without a handler, the work itself is not harmed.
    let _ = ctrlc::set_handler(on_signal);
    CancellationToken::new()
});
static LIVE_GUARDS: Mutex<usize> = Mutex::new(0);

/// Installs the handler. A signal then cancels the returned token, and ends the process.
pub fn token() -> CancellationToken {
    TOKEN.clone()
}

/// A signal waits for every guard to be dropped before it ends the process.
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
        // Going on would print a verdict on work that was cut short.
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
        // The last `ExitGuard` ends the process sooner.
        std::thread::sleep(LONGEST_CLEAN_UP);
    }
    exit();
}

fn exit() -> ! {
    let _ = writeln!(std::io::stderr(), "error: the run was interrupted");
    std::process::exit(INCOMPLETE)
}
