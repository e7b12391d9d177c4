//! Answers an upload that is held in memory, as an index would: `cargo run --example upload [WHEEL]`.

use std::path::PathBuf;
use truewheel::{Limit, Limits, Outcome, Rule, Verifier, Wheel};

const FIXTURE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/fixtures/tampered/demo-1.0-py3-none-any.whl"
);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).unwrap_or(FIXTURE.into()));
    let (file_name, body) = (
        path.file_name().unwrap_or_default().to_string_lossy(),
        std::fs::read(&path)?,
    );

    // A server makes one of these and shares it between requests.
    let limits = Limits::new()
        .with(Limit::TotalSize, 2 << 30)
        .with(Limit::Members, 100_000);
    let verifier = Verifier::new()
        .strict(true)
        .plain(true)
        .deny(Rule::StartupHook)
        .limits(limits);

    let report = verifier.verify(&Wheel::from_bytes(file_name, body)?)?;
    let status = match report.outcome() {
        Outcome::Passed => "201 Created",
        Outcome::Failed => "400 Bad Request",
        Outcome::Incomplete => "413 Content Too Large",
    };
    println!("{status}");
    for finding in report.failures() {
        println!("{finding}\n  help: {}", finding.help());
    }
    Ok(())
}
