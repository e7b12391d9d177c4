//! Repairs RECORD into a temporary folder, accepting changes to modules: `cargo run --example repair [WHEEL]`.

use truewheel::render::{self, Options};
use truewheel::{Repairer, Wheel};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/tampered/demo-1.0-py3-none-any.whl");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let wheel = Wheel::open(std::env::args_os().nth(1).unwrap_or(FIXTURE.into()))?;
    let out_dir = tempfile::tempdir()?;
    let repair = Repairer::new().accept("*.py".parse()?).repair(&wheel, &out_dir)?;
    Ok(render::repair_text(&mut std::io::stdout(), &repair, &Options::new())?)
}
