//! The alerts about hidden code and new capabilities.

use super::changed::{ChangedModule, ParsedFile};
use super::parser::{Parser, source_of};
use crate::diff::alert::{Alert, AlertKind};
use crate::diff::location::Location;
use crate::diff::paths::Tests;
use crate::error::Result;
use crate::python::{Capability, FirstCall, Hiding, Module};
use crate::sides::Side;
use crate::text::counted;
use crate::wording::Wording;
use std::collections::{BTreeMap, HashMap};

/// The old wheel is searched this many modules at a time, until it has shown each capability.
const MODULES_AT_A_TIME: usize = 64;

pub(super) fn alerts(
    changed: &[ChangedModule<'_>],
    old_tests: &Tests<'_>,
    parser: &Parser<'_>,
) -> Result<Vec<Alert>> {
    let mut alerts = hidden_code(changed);
    let mut gained = capabilities_of_new_code(changed);
    let old_files = changed.iter().filter_map(|module| module.0.old.as_ref());
    for old in old_files.filter(|old| !old.is_test) {
        forget_those_of(old.module(), &mut gained);
    }
    forget_those_of_old_wheel(old_tests, parser, &mut gained)?;
    alerts.extend(gained.into_iter().map(capability_alert));
    Ok(alerts)
}

/// One alert for each file and way of hiding. Code that only moved is not new.
fn hidden_code(changed: &[ChangedModule<'_>]) -> Vec<Alert> {
    let mut known: HashMap<_, usize> = HashMap::new();
    let old_modules = changed.iter().filter_map(|it| it.0.old.as_ref()?.module());
    for hidden in old_modules.flat_map(|module| &module.conduct.hidden) {
        *known.entry(hidden.digest).or_default() += 1;
    }

    let mut alerts = Vec::new();
    for new in changed.iter().filter_map(|module| module.0.new.as_ref()) {
        let mut lines: BTreeMap<Hiding, Vec<usize>> = BTreeMap::new();
        for hidden in new.module().iter().flat_map(|it| &it.conduct.hidden) {
            match known.get_mut(&hidden.digest) {
                Some(count) if *count > 0 => *count -= 1,
                _ => lines.entry(hidden.hiding).or_default().push(hidden.line),
            }
        }
        for (hiding, lines) in lines {
            alerts.push(hiding_alert(new.path, hiding, &lines));
        }
    }
    alerts
}

fn hiding_alert(path: &str, hiding: Hiding, lines: &[usize]) -> Alert {
    let mut words = Wording::new(match hiding {
        Hiding::Encoded => "runs data that it decodes or decompresses",
        Hiding::BehindBlanks => "has code behind 200 or more blanks",
        Hiding::BehindBidirectionalControl => {
            "has code behind a bidirectional control, which can show it in another order"
        }
    });
    if lines.len() > 1 {
        words = words.words(&format!(
            " (and {})",
            counted(lines.len() - 1, "more place")
        ));
    }
    let location = Location::new(Side::New, path).at_line(lines[0]);
    Alert::about(AlertKind::CodeHidden, location, &words)
}

struct Gain<'a> {
    path: &'a str,
    call: &'a FirstCall,
}

type Gains<'a> = BTreeMap<Capability, Gain<'a>>;

fn capabilities_of_new_code<'a>(changed: &'a [ChangedModule<'_>]) -> Gains<'a> {
    let mut gained = Gains::new();
    for ChangedModule(sides) in changed {
        // What such a file did before is not known, and it is named as not examined.
        let is_unknown = |old: &ParsedFile<'_>| old.parsed.is_err() && !old.is_test;
        let Some(new) = sides.new.as_ref().filter(|new| !new.is_test) else {
            continue;
        };
        if sides.old.as_ref().is_some_and(is_unknown) {
            continue;
        }
        let path = new.path;
        for (capability, call) in new.module().iter().flat_map(|it| &it.conduct.capabilities) {
            gained.entry(*capability).or_insert(Gain { path, call });
        }
    }
    gained
}

fn forget_those_of(old: Option<&Module>, gained: &mut Gains<'_>) {
    for capability in old.iter().flat_map(|old| old.conduct.capabilities.keys()) {
        gained.remove(capability);
    }
}

fn forget_those_of_old_wheel(
    tests: &Tests<'_>,
    parser: &Parser<'_>,
    gained: &mut Gains<'_>,
) -> Result<()> {
    let files = parser.wheels.old.files();
    let modules =
        files.filter(|it| it.member.name.ends_with(".py") && !tests.contain(&it.member.name));
    let mut sources = modules.map(source_of).peekable();
    while !gained.is_empty() && sources.peek().is_some() {
        let batch: Vec<_> = sources.by_ref().take(MODULES_AT_A_TIME).collect();
        for parsed in parser.parse_side(Side::Old, &Vec::from_iter(&batch))? {
            forget_those_of(parsed.as_deref().ok(), gained);
        }
    }
    Ok(())
}

fn capability_alert((capability, gain): (Capability, Gain<'_>)) -> Alert {
    let deed = match capability {
        Capability::Processes => "starts a process",
        Capability::Network => "opens a network connection",
        Capability::DynamicCode => "runs or unpickles dynamic code",
        Capability::NativeLibraries => "loads a native library",
    };
    let words = Wording::new(&format!("{deed} with "))
        .value(&gain.call.function)
        .words(", which the package did not do before");
    let location = Location::new(Side::New, gain.path).at_line(gain.call.line);
    Alert::about(AlertKind::CapabilityAdded, location, &words)
}
