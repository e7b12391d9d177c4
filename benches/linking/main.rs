//! What verifying adds to extracting, and how soon a cancelled run ends.
//!
//! The aim is under 10% more than extracting alone, which depends on how fast the processor hashes,
//! so a miss is only printed. The run fails if verifying takes 10% more than extracting with bare
//! sha2, or if a cancelled run takes 100 ms to end.
//!
//! `cargo bench --bench linking [-- WHEEL...]` uses generated wheels unless it is given others.
//! Files are extracted under the system's temporary folder.

mod extract;
#[path = "../../tests/support/mod.rs"]
mod support;

use extract::{Folder, Hashing};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use support::{CORE_TEXT, project, record_hash, source_like};
use truewheel::{CancellationToken, ErrorKind, Verifier, Wheel};

const ROUNDS: usize = 11;
const MOST_OVERHEAD: f64 = 1.10;
const LONGEST_WAIT: Duration = Duration::from_millis(100);

fn main() -> ExitCode {
    let scratch = tempfile::tempdir().unwrap();
    // cargo passes `--bench`.
    let given = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"));
    let mut wheels: Vec<PathBuf> = given.map(PathBuf::from).collect();
    let mut all_met = true;
    if wheels.is_empty() {
        wheels = generated_wheels(scratch.path());
        println!("a RECORD of 500,000 rows");
        all_met &= measure_cancelling(&wheel_with_long_record(scratch.path()));
    }
    for path in &wheels {
        println!("{}", path.file_name().unwrap().display());
        all_met &= compare_extracting(path, scratch.path());
        all_met &= measure_cancelling(path);
    }
    if all_met {
        return ExitCode::SUCCESS;
    }
    println!("a target is missed");
    ExitCode::FAILURE
}

fn generated_wheels(folder: &Path) -> Vec<PathBuf> {
    let small = (0..4_000).map(|number| {
        (
            format!("many/p{}/m{number}.py", number % 97),
            source_like(number, 6 << 10),
        )
    });
    let many = project("many", "1.0").files(small);
    let large = project("large", "1.0").file("large/data", source_like(0, 80 << 20));
    vec![many.build().write(folder), large.build().write(folder)]
}

fn wheel_with_long_record(folder: &Path) -> PathBuf {
    let hash = record_hash(CORE_TEXT);
    let rows = format!("rows/core.py,{hash},{}\n", CORE_TEXT.len()).repeat(500_000);
    let wheel = project("rows", "1.0").build();
    wheel
        .in_record(",,\n", &format!(",,\n{rows}"))
        .write(folder)
}

/// Prints the longest wait, and tells whether the target is met.
fn measure_cancelling(path: &Path) -> bool {
    let wait = longest_wait_after_cancelling(path);
    println!("  a cancelled run ends within {wait:.1?}");
    wait < LONGEST_WAIT
}

/// Prints the median times, and tells whether the target is met.
fn compare_extracting(path: &Path, scratch: &Path) -> bool {
    let verifier = Verifier::new();
    let mut alone = Vec::new();
    let mut hashing = Vec::new();
    let mut verifying = Vec::new();
    // They take turns, so that a change in the machine's load meets all.
    for _ in 0..ROUNDS {
        alone.push(time_in_new_folder(scratch, |folder| {
            extract::alone(path, folder, Hashing::Off)
        }));
        hashing.push(time_in_new_folder(scratch, |folder| {
            extract::alone(path, folder, Hashing::Sha256)
        }));
        verifying.push(time_in_new_folder(scratch, |folder| {
            let wheel = Wheel::open(path).unwrap();
            assert!(verifier.verify_with(&wheel, folder).unwrap().passed());
        }));
    }
    let alone = median(alone);
    let hashing = median(hashing);
    let verifying = median(verifying);
    let ratio = verifying.div_duration_f64(alone);
    let aim = if ratio < MOST_OVERHEAD {
        "met"
    } else {
        "missed"
    };
    println!(
        "  extracting {alone:.0?}, with bare sha2 {hashing:.0?}, with verifying \
         {verifying:.0?}; {ratio:.2} times extracting, so the aim is {aim}"
    );
    verifying.div_duration_f64(hashing) < MOST_OVERHEAD
}

fn time_in_new_folder(scratch: &Path, work: impl FnOnce(&Folder<'_>)) -> Duration {
    let folder = tempfile::tempdir_in(scratch).unwrap();
    let start = Instant::now();
    work(&Folder(folder.path()));
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Cancels at many moments of a run.
fn longest_wait_after_cancelling(path: &Path) -> Duration {
    const MOMENTS: u32 = 20;
    let wheel = Wheel::open(path).unwrap();
    let verifier = Verifier::new();
    let start = Instant::now();
    assert!(verifier.verify(&wheel).unwrap().passed());
    let whole_run = start.elapsed();

    let mut longest = Duration::ZERO;
    for moment in 0..MOMENTS {
        let token = CancellationToken::new();
        let cancellable = verifier.clone().cancellation(token.clone());
        let wait = std::thread::scope(|scope| {
            let canceller = scope.spawn(|| {
                std::thread::sleep(whole_run * moment / MOMENTS);
                token.cancel();
                Instant::now()
            });
            if let Err(error) = cancellable.verify(&wheel) {
                assert_eq!(error.kind(), ErrorKind::Cancelled);
            }
            let ended = Instant::now();
            ended.saturating_duration_since(canceller.join().unwrap())
        });
        longest = longest.max(wait);
    }
    longest
}
