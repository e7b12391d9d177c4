//! Answers an upload as an index would: `cargo run --example upload [WHEEL]`.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use truewheel::{
    CancellationToken, ErrorKind, Limit, Limits, Outcome, Report, Rule, Verifier, Wheel,
};

const FIXTURE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/fixtures/tampered/demo-1.0-py3-none-any.whl"
);

/// What a web framework hands over.
struct Upload {
    /// As the client gave it.
    file_name: String,
    /// The body, in a temporary file. `Wheel::from_bytes` and `Wheel::from_reader` take other kinds.
    body: File,
    /// The server cancels it when the client hangs up.
    hang_up: CancellationToken,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A server makes one of these and shares it between requests.
    let limits = Limits::new()
        .with(Limit::TotalSize, 2 << 30)
        .with(Limit::Members, 100_000);
    let verifier = Verifier::new()
        .strict(true)
        .plain(true)
        .deny(Rule::StartupHook)
        .limits(limits);

    let path = PathBuf::from(std::env::args_os().nth(1).unwrap_or(FIXTURE.into()));
    let upload = Upload {
        file_name: path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into(),
        body: File::open(&path)?,
        hang_up: CancellationToken::new(),
    };
    match check(upload, &verifier) {
        Ok(report) => {
            println!("{}", status_of(report.outcome()));
            // Each finding has a message and a help text that suit whoever uploaded the wheel.
            println!("{}", serde_json::to_string_pretty(&report)?);
        }
        Err(error) => println!("{}\n{error}", status_of_error(error.kind())),
    }
    Ok(())
}

fn check(upload: Upload, shared: &Verifier) -> truewheel::Result<Report> {
    let wheel = Wheel::from_file(upload.file_name, upload.body)?;
    let deadline = Instant::now() + Duration::from_secs(30);
    let for_this_request = shared
        .clone()
        .cancellation(upload.hang_up)
        .deadline(deadline);
    for_this_request.verify(&wheel)
}

fn status_of(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Passed => "201 Created",
        Outcome::Failed => "400 Bad Request",
        Outcome::Incomplete => "413 Content Too Large",
    }
}

fn status_of_error(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::NotAWheel => "400 Bad Request",
        ErrorKind::Cancelled | ErrorKind::DeadlinePassed => "503 Service Unavailable",
        _ => "500 Internal Server Error",
    }
}
