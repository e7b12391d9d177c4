//! Verifies a wheel and prints its findings: `cargo run --example verify [WHEEL]`.

use std::process::ExitCode;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/good/demo-1.0-py3-none-any.whl");

fn main() -> truewheel::Result<ExitCode> {
    let report = truewheel::verify(std::env::args_os().nth(1).unwrap_or(FIXTURE.into()))?;
    for finding in report.findings() {
        println!("{finding}");
    }
    println!("{}: {} files hashed", report.outcome(), report.files());
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
