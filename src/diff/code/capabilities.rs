//! The alerts about hidden code and new capabilities.

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::location::Location;
use crate::format::layout;
use crate::python::{Code, Tests};
use crate::sides::{Side, Sides};
use crate::text::counted;
use crate::wording::Wording;
use pysource::{Call, Capability, FileId, Hiding, Module, Sources, TOP_LEVEL, Value};
use std::collections::{BTreeMap, HashMap, HashSet};

/// The old wheel is parsed in batches of this many modules, so the search can stop once each capability is found.
const MODULES_AT_A_TIME: usize = 64;

/// For each capability, the files that have it, each with its first call.
type Gains<'a> = BTreeMap<Capability, Vec<(FileId, &'a Call)>>;

/// Raises the alerts for hidden code and new capabilities. `changed` lists the modules and scripts that differ.
pub(super) fn alerts(
    changed: &Sides<Vec<FileId>>,
    code: &Sides<Code<'_>>,
    tests: &Sides<Tests<'_>>,
    is_patch_release: bool,
) -> Vec<Alert> {
    let mut alerts = hidden_code(changed, code);
    let gains = gains(changed, code, tests);
    if is_patch_release && !gains.contains_key(&Capability::Processes) {
        alerts.extend(new_process_starts(changed, code, &tests.new));
    }
    for (capability, calls) in gains {
        let (file, call) = calls[0];
        alerts.push(capability_alert(capability, code.new.path(file), call));
    }
    alerts
}

fn modules<'a>(code: &'a Code<'_>, files: &[FileId]) -> impl Iterator<Item = (FileId, &'a Module)> {
    code.load(files);
    let files = files.iter();
    files.filter_map(|file| Some((*file, code.parsed(*file).as_deref().ok()?)))
}

/// Raises one alert for each file and hiding technique. Hidden code that only moved raises none.
fn hidden_code(changed: &Sides<Vec<FileId>>, code: &Sides<Code<'_>>) -> Vec<Alert> {
    let mut known: HashMap<&str, usize> = HashMap::new();
    for hidden in modules(&code.old, &changed.old).flat_map(|(_, it)| &it.hidden_code) {
        *known.entry(&hidden.text).or_default() += 1;
    }

    let mut alerts = Vec::new();
    for (file, module) in modules(&code.new, &changed.new) {
        let mut lines: BTreeMap<Hiding, Vec<usize>> = BTreeMap::new();
        for hidden in &module.hidden_code {
            match known.get_mut(&*hidden.text) {
                Some(count) if *count > 0 => *count -= 1,
                _ => lines.entry(hidden.hiding).or_default().push(hidden.line),
            }
        }
        for (hiding, lines) in lines {
            alerts.push(hiding_alert(code.new.path(file), hiding, &lines));
        }
    }
    alerts
}

fn hiding_alert(path: &str, hiding: Hiding, lines: &[usize]) -> Alert {
    let mut words = Wording::new(match hiding {
        Hiding::Encoded => "executes decoded or decompressed data",
        Hiding::BehindBlanks => "has code hidden after 200 or more whitespace characters",
        Hiding::BehindBidirectionalControl => {
            "has code after a Unicode bidirectional control character, \
             which can make it display in a different order"
        }
    });
    if lines.len() > 1 {
        let others = counted(lines.len() - 1, "more place");
        words = words.words(&format!(" (and {others})"));
    }
    let location = Location::new(Side::New, path).at_line(lines[0]);
    Alert::about(AlertKind::CodeHidden, location, &words)
}

/// The capabilities that the new wheel has and the old one lacks, ignoring tests. The cheap ways to rule out a
/// capability come first, so that most comparisons parse only the changed modules.
fn gains<'a>(
    changed: &Sides<Vec<FileId>>,
    code: &'a Sides<Code<'_>>,
    tests: &Sides<Tests<'_>>,
) -> Gains<'a> {
    // An unchanged test module can become part of the package through a changed import or entry point.
    let mut files = [changed.new.clone(), tests.new.named_by_entry_points()].concat();
    files.extend(tests.new.imported_by(files.clone()));
    files.sort_by_key(|file| tests.new.may_contain(*file));
    let mut gains = Gains::new();
    for (file, module) in modules(&code.new, &files) {
        for (capability, call) in &module.capabilities {
            gains.entry(*capability).or_default().push((file, call));
        }
    }

    let mut changed_old = changed.old.clone();
    changed_old.retain(|file| !tests.old.may_contain(*file));
    forget_those_of(&changed_old, &code.old, &mut gains);
    gains.retain(|_, calls| {
        let first = calls.iter().position(|(file, _)| !tests.new.contain(*file));
        calls.drain(..first.unwrap_or(calls.len()));
        !calls.is_empty()
    });
    if !gains.is_empty() {
        forget_those_of(&tests.old.others(), &code.old, &mut gains);
    }
    if !gains.is_empty() {
        let imported = Vec::from_iter(tests.old.imported().iter().copied());
        forget_those_of(&imported, &code.old, &mut gains);
    }
    gains
}

fn forget_those_of(files: &[FileId], old: &Code<'_>, gains: &mut Gains<'_>) {
    for batch in files.chunks(MODULES_AT_A_TIME) {
        if gains.is_empty() {
            return;
        }
        for (_, module) in modules(old, batch) {
            gains.retain(|capability, _| !module.capabilities.contains_key(capability));
        }
    }
}

/// Raises one alert for each file with a new function that starts a process. A function that only moved is not new.
fn new_process_starts(
    changed: &Sides<Vec<FileId>>,
    code: &Sides<Code<'_>>,
    tests: &Tests<'_>,
) -> Vec<Alert> {
    let mut old_modules = HashMap::new();
    let mut known = HashSet::new();
    for (file, module) in modules(&code.old, &changed.old) {
        old_modules.insert(layout::destination(code.old.path(file)), module);
        known.extend(
            module
                .call_graph
                .process_starts()
                .map(|(name, _)| own_name(name)),
        );
    }
    let mut alerts = Vec::new();
    for (file, module) in modules(&code.new, &changed.new) {
        let path = code.new.path(file);
        let old = old_modules.get(&layout::destination(path));
        let mut starts = module.call_graph.process_starts();
        let is_new = |name: &str| {
            name != TOP_LEVEL
                && !known.contains(own_name(name))
                && !old.is_some_and(|old| has_function(old, name))
        };
        if let Some((name, call)) = starts.find(|(name, _)| is_new(name))
            && !tests.contain(file)
        {
            let words = Wording::new("starts a process with ").value(&call.function);
            let words = words
                .words(" in ")
                .value(name)
                .words(", a new function in a patch release");
            let location = Location::new(Side::New, path).at_line(call.line);
            alerts.push(Alert::about(AlertKind::CapabilityAdded, location, &words));
        }
    }
    alerts
}

/// The last part of a body's dotted name. A lambda goes by the function that it is in.
fn own_name(body: &str) -> &str {
    let mut parts = body.rsplit('.');
    parts
        .find(|part| !part.starts_with('<'))
        .unwrap_or_default()
}

/// Whether a module has the function or method with this dotted name, or the one that it is nested in.
fn has_function(module: &Module, body: &str) -> bool {
    let mut names = &module.definitions.names;
    for part in body.split('.') {
        match names.get(part).map(|binding| &binding.value) {
            Some(Value::Class(class)) => names = &class.members,
            found => return found.is_some(),
        }
    }
    true
}

fn capability_alert(capability: Capability, path: &str, call: &Call) -> Alert {
    let action = match capability {
        Capability::Processes => "starts a process",
        Capability::Network => "opens a network connection",
        Capability::DynamicCode => "runs or unpickles dynamic code",
        Capability::NativeLibraries => "loads a native library",
    };
    let words = Wording::new(&format!("{action} with "))
        .value(&call.function)
        .words(", which the package did not do before");
    let location = Location::new(Side::New, path).at_line(call.line);
    Alert::about(AlertKind::CapabilityAdded, location, &words)
}
