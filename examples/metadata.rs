//! Prints a wheel's metadata and RECORD: `cargo run --example metadata [WHEEL]`.

use truewheel::render::inert;
use truewheel::{Field, Wheel};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/good/demo-1.0-py3-none-any.whl");

fn main() -> truewheel::Result<()> {
    let inspection = Wheel::open(std::env::args_os().nth(1).unwrap_or(FIXTURE.into()))?.inspect()?;
    let metadata = inspection.metadata();
    // The text comes from the wheel, so it is escaped before it is printed.
    for field in [Field::Name, Field::Version, Field::Summary] {
        println!("{field}: {}", inert(&metadata.text(field).unwrap_or_default()));
    }
    for requirement in metadata.requires_dist() {
        match requirement {
            Ok(requirement) => {
                println!("requires {} {}", requirement.name(), inert(requirement.specifiers().as_str()))
            }
            Err(error) => println!("{error}"),
        }
    }
    for row in inspection.record().into_iter().flat_map(|record| record.entries()) {
        println!("RECORD line {}: {} {}", row.line(), inert(row.path()), inert(row.hash_text()));
    }
    Ok(())
}
