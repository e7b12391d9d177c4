//! Reviews an upgrade: `cargo run --example diff [OLD NEW]`.

use truewheel::Wheel;
use truewheel::render::inert;

const OLD: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/fixtures/good/demo-1.0-py3-none-any.whl"
);
const NEW: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/fixtures/later/demo-1.1-py3-none-any.whl"
);

fn main() -> truewheel::Result<()> {
    let open = |position, fixture: &str| {
        Wheel::open(std::env::args_os().nth(position).unwrap_or(fixture.into()))
    };
    let delta = truewheel::diff(&open(1, OLD)?, &open(2, NEW)?)?;
    for alert in delta.alerts() {
        println!("{alert}");
    }
    for change in delta.requirements() {
        println!(
            "{} {}",
            change.change(),
            inert(change.new_text().unwrap_or(change.name()))
        );
    }
    for file in delta.files() {
        println!(
            "{} {} +{} -{}",
            file.change(),
            inert(file.path()),
            file.insertions(),
            file.deletions()
        );
    }
    Ok(())
}
