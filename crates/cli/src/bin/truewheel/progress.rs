//! The line on a terminal that says what a long command is doing, and how far it is.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;
use truewheel::verify::{Phase, Progress};

/// Work that ends sooner than this shows no bar.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(120);

/// What the bar counts.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Nothing,
    Steps,
    Bytes,
}

struct Display {
    bar: ProgressBar,
    phase: Option<Phase>,
    unit: Unit,
}

/// Makes the callback that drives a hidden bar, and shows the bar unless it is finished soon.
pub fn show_on(bar: ProgressBar) -> impl Fn(Progress) {
    let mut display = Display {
        bar: bar.clone(),
        phase: None,
        unit: Unit::Nothing,
    };
    display.count(Unit::Nothing);
    bar.set_message("starting");
    // Some work reports nothing for a while, so the spinner has its own thread. Without one there is just no bar.
    let _ = thread::Builder::new().spawn(move || {
        thread::sleep(DELAY);
        if !bar.is_finished() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        while !bar.is_finished() {
            bar.tick();
            thread::sleep(TICK);
        }
    });
    let display = Mutex::new(display);
    move |step| {
        display
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .update(step)
    }
}

impl Display {
    fn update(&mut self, step: Progress) {
        match step {
            Progress::Began { phase, steps, .. } => {
                self.phase = Some(phase);
                self.count(if steps > 0 {
                    Unit::Steps
                } else {
                    Unit::Nothing
                });
                self.bar.update(|state| {
                    state.set_pos(0);
                    state.set_len(steps);
                });
                self.bar.set_message(phase.to_string());
            }
            Progress::Step => self.bar.inc(1),
            // The steps say more than the bytes that they hash along the way.
            _ if self.unit == Unit::Steps => {}
            Progress::ToDownload { bytes, .. } => self.add_bytes("downloading", bytes),
            Progress::Planned { bytes, .. } => self.add_bytes("hashing", bytes),
            Progress::Downloaded { bytes, .. } | Progress::Hashed { bytes, .. } => {
                self.bar.inc(bytes)
            }
            _ => {}
        }
    }

    fn add_bytes(&mut self, activity: &'static str, bytes: u64) {
        if self.unit != Unit::Bytes {
            self.count(Unit::Bytes);
        }
        if self.phase.is_none() {
            self.bar.set_message(activity);
        }
        self.bar.inc_length(bytes);
    }

    fn count(&mut self, unit: Unit) {
        self.unit = unit;
        let template = match unit {
            Unit::Nothing => "{spinner} {msg}",
            Unit::Steps => "{spinner} {msg} {wide_bar} {human_pos}/{human_len}",
            Unit::Bytes => "{spinner} {msg} {wide_bar} {bytes}/{total_bytes}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style);
        }
    }
}
