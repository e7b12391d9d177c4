//! Reviews an upgrade: `cargo run --example diff [OLD NEW]`.

use truewheel::render::inert;
use truewheel::{Differ, Wheel};

const OLD: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/fixtures/good/demo-1.0-py3-none-any.whl"
);
const NEW: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/fixtures/later/demo-1.1-py3-none-any.whl"
);

fn main() -> truewheel::Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let old = Wheel::open(arguments.next().unwrap_or(OLD.into()))?;
    let new = Wheel::open(arguments.next().unwrap_or(NEW.into()))?;
    // Only counts are printed, so the hunks need not be kept.
    let delta = Differ::new().hunks(false).diff(&old, &new)?;

    for alert in delta.alerts() {
        println!("{alert}");
    }
    // Text from a wheel is escaped before it is printed.
    for requirement in delta.requirements() {
        let text = requirement.new_text().unwrap_or(requirement.name());
        println!("{} {}", requirement.change(), inert(text));
    }
    for file in delta.files() {
        let counts = format!("+{} -{}", file.insertions(), file.deletions());
        println!("{} {} {counts}", file.change(), inert(file.path()));
    }
    Ok(())
}
