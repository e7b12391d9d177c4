//! `review --accept`: writing the file, and the command that a comment shows for it.

use crate::frontend::{Error, Frontend, Notice};
use crate::options::{AcceptChoice, ReviewOptions};
use std::path::Path;
use truewheel::Review;
use truewheel::fetch::WheelChoice;
use truewheel::review::AcceptedAlerts;

/// Adds the chosen alerts to the file at `path`, and returns its new content. If one choice fails, nothing is written.
pub(crate) fn accept(
    review: &Review,
    options: &ReviewOptions,
    path: &Path,
    frontend: &dyn Frontend,
) -> Result<AcceptedAlerts, Error> {
    // A review takes a while, in which someone may have edited the file.
    let mut accepted = AcceptedAlerts::open(path)?;
    let reason = options.reason.as_deref().unwrap_or_default();
    let mut count = 0;
    for AcceptChoice { package, kind } in &options.accept {
        count += accepted.accept(review, package.as_ref(), *kind, reason)?;
    }
    let _exit_guard = frontend.delay_exit();
    accepted.save()?;
    let alerts = if count == 1 { "alert is" } else { "alerts are" };
    let note = format!(
        "{count} {alerts} accepted in {}; commit that file with the upgrade",
        path.display()
    );
    frontend.notify(Notice::Note, &note);
    Ok(accepted)
}

/// The shell command that raises the same alerts again. It names no index, whose URL may hold a token.
pub(crate) fn command(options: &ReviewOptions, choice: &WheelChoice) -> String {
    let shown = |path: &Path| path.to_string_lossy().into_owned();
    let mut words = vec!["truewheel".to_owned(), "review".to_owned()];
    for side in options.old.iter().chain(&options.new) {
        let side = shown(side);
        words.push(if side.starts_with('-') {
            format!("./{side}")
        } else {
            side
        });
    }
    let mut add = |flag: &str, value: Option<String>| match value {
        Some(value) if value.starts_with('-') => words.push(format!("{flag}={value}")),
        Some(value) => words.extend([flag.to_owned(), value]),
        None => {}
    };
    add("--base", options.base.clone());
    for folder in &options.code {
        add("--code", Some(shown(folder)));
    }
    add("--platform", choice.chosen_platform().map(str::to_owned));
    add("--python-version", choice.chosen_python());
    add("--accepted", options.accepted.as_deref().map(shown));
    words.extend(options.no_code.then(|| "--no-code".to_owned()));
    // Only a NUL cannot be quoted, and no argument of a program has one.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
