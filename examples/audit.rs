//! Audits an environment: `cargo run --example audit [ENV]`.

use std::path::PathBuf;
use truewheel::Summary;
use truewheel::render::{self, Options};

const FIXTURE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/fixtures/tampered/demo-1.0-py3-none-any.whl"
);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scratch = tempfile::tempdir()?;
    let environment = match std::env::args_os().nth(1) {
        Some(path) => PathBuf::from(path),
        // An unpacked wheel is what `pip install --target` makes of it.
        None => {
            zip::ZipArchive::new(std::fs::File::open(FIXTURE)?)?.extract(&scratch)?;
            scratch.path().to_owned()
        }
    };

    let reports = truewheel::audit(environment)?;
    for finding in reports.iter().flat_map(|report| report.failures()) {
        println!("{finding}");
    }
    Ok(render::summary_text(
        &mut std::io::stdout(),
        &Summary::from_iter(&reports),
        &Options::new(),
    )?)
}
