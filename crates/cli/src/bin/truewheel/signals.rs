//! Ctrl-C and SIGTERM. Work that has temporary files or child processes is cancelled first, so that
//! it removes them.

use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use truewheel::CancellationToken;

/// Cancelled work ends well within this, unless it is waiting for a connection to be made.
const LONGEST_CLEAN_UP: Duration = Duration::from_secs(2);
/// The status for "something could not be checked".
const INCOMPLETE: i32 = 2;

static TOKEN: LazyLock<CancellationToken> = LazyLock::new(|| {
    // Without a handler, the work itself is not harmed.
    let _ = ctrlc::set_handler(on_signal);
    CancellationToken::new()
});
static PENDING_CLEAN_UPS: Mutex<usize> = Mutex::new(0);

/// A signal cancels this token, and then ends the process.
pub fn token() -> CancellationToken {
    TOKEN.clone()
}

/// While this exists, a signal waits for it to be dropped before it ends the process.
pub struct CleanUp(());

impl CleanUp {
    pub fn begin() -> Self {
        *pending() += 1;
        Self(())
    }
}

impl Drop for CleanUp {
    fn drop(&mut self) {
        let mut pending = pending();
        *pending -= 1;
        // Going on would print a verdict on work that was cut short.
        if *pending == 0 && TOKEN.is_cancelled() {
            exit();
        }
    }
}

fn pending() -> MutexGuard<'static, usize> {
    PENDING_CLEAN_UPS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
}

fn on_signal() {
    TOKEN.cancel();
    if *pending() > 0 {
        // The last `CleanUp` ends the process sooner.
        std::thread::sleep(LONGEST_CLEAN_UP);
    }
    exit();
}

fn exit() -> ! {
    let _ = writeln!(std::io::stderr(), "error: the run was interrupted");
    std::process::exit(INCOMPLETE)
}
