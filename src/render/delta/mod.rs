//! The blocks of a comparison: its alerts, unexamined modules, and API and metadata changes.

pub(crate) mod lines;
mod metadata;
pub(crate) mod words;

use super::block::{Block, Body, Item};
use super::options::Options;
use crate::diff::{
    Alert, AlertGroup, AlertKind, ApiDelta, BrokenUse, Delta, ReachedBy, Unexamined,
};
use crate::text::{counted, grouped, some_of};
use crate::wording::Wording;

/// All that `diff` shows above the list of files.
pub(crate) fn blocks<'a>(delta: &'a Delta, options: &'a Options) -> Vec<Block<'a>> {
    let mut blocks = alert_blocks(delta.alerts(), options);
    if blocks.is_empty() {
        blocks.push(no_alerts(is_fully_examined(delta)));
    }
    let modules = delta.unexamined().iter().map(|module| (None, module));
    add_unexamined(&mut blocks, modules.collect(), options);
    blocks.extend(change_blocks(delta, options));
    blocks
}

/// Whether all changed Python source that could run was parsed. If not, no heading may suggest that all is well, since
/// a gate would not pass the delta.
fn is_fully_examined(delta: &Delta) -> bool {
    delta.api().is_some() && !delta.unexamined().iter().any(Unexamined::could_run)
}

pub(crate) fn no_alerts<'a>(is_fully_examined: bool) -> Block<'a> {
    let heading = if is_fully_examined {
        "Alerts: none"
    } else {
        "Not everything was examined; the rest raised no alert"
    };
    Block::new(heading, Body::Empty)
}

/// A block for each group that has alerts, the most urgent first.
pub(crate) fn alert_blocks<'a>(alerts: &'a [Alert], options: &'a Options) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    for &group in AlertGroup::ALL {
        let items = alert_items(alerts, group, usize::MAX, options);
        blocks.extend(Block::alerts(group, items));
    }
    blocks
}

/// The items for the alerts of one group. More than `longest_run` alerts of one kind are cut short.
pub(crate) fn alert_items<'a>(
    alerts: &'a [Alert],
    group: AlertGroup,
    longest_run: usize,
    options: &'a Options,
) -> impl Iterator<Item = Item<'a>> {
    let runs = alerts.chunk_by(|a, b| a.kind() == b.kind());
    let runs = runs.filter(move |run| run[0].group() == group);
    runs.flat_map(move |run| {
        let (shown, others) = shorten_run(run, longest_run, options);
        shown.iter().map(alert_item).chain(others)
    })
}

pub(crate) fn alert_item(alert: &Alert) -> Item<'_> {
    let mut details = alert.broken_use().map(use_details).unwrap_or_default();
    details.extend(alert.wheel().map(in_wheel));
    Item {
        package: None,
        kind: Some(alert.kind()),
        alert: Some(alert),
        wording: alert.wording.clone(),
        source: alert.broken_use().map(|it| Wording::of_name(it.source())),
        details,
        // The page has only the files of the wheel whose diff is shown.
        location: alert.location.as_ref().filter(|_| alert.wheel().is_none()),
    }
}

fn in_wheel(file_name: &str) -> Wording {
    Wording::new("in ").name(file_name)
}

/// The change of signature, the other lines that break, and what runs the line.
fn use_details(broken: &BrokenUse) -> Vec<Wording> {
    let mut details = Vec::new();
    if let (Some(old), Some(new)) = (broken.old_signature(), broken.new_signature()) {
        details.push(Wording::new("was ").name(old).words(", is now ").name(new));
    }
    if !broken.other_lines().is_empty() {
        let noun = if broken.other_lines().len() == 1 {
            "line"
        } else {
            "lines"
        };
        details.push(Wording::new(&format!(
            "also at {noun} {}",
            some_of(broken.other_lines())
        )));
    }
    details.extend(broken.reached_by().map(|start| {
        match start {
            ReachedBy::Import => Wording::new("importing the package runs this line"),
            ReachedBy::Command(name) => Wording::new("the command ")
                .value(name)
                .words(" runs this line"),
            ReachedBy::Project => Wording::new("a module that your code imports runs this line"),
            ReachedBy::NothingKnown => Wording::new("importing the package may not run this line"),
        }
    }));
    details
}

/// Splits alerts of one kind into those to show one by one, and an item that stands for the others.
fn shorten_run<'a>(
    run: &'a [Alert],
    longest: usize,
    options: &Options,
) -> (&'a [Alert], Option<Item<'a>>) {
    let item = |wording| Item {
        alert: None,
        wording,
        source: None,
        details: Vec::new(),
        ..alert_item(&run[0])
    };
    if let Some(wording) = joint_wording(run).filter(|_| !options.verbose) {
        return (&[], Some(item(wording)));
    }
    // One item for the others is worth its line only if it stands for at least three.
    let (shown, more) = options.abridge(run, longest, longest - 2);
    let others = (more > 0).then(|| item(Wording::new(&options.more(more, ""))));
    (shown, others)
}

/// One sentence for several alerts of a kind, if they differ only in their paths.
fn joint_wording(run: &[Alert]) -> Option<Wording> {
    let [first, _, ..] = run else {
        return None;
    };
    if run.iter().any(|alert| alert.wheel().is_some()) {
        return None;
    }
    let words = match first.kind() {
        AlertKind::BytecodeAdded => "new bytecode, which cannot be reviewed as text",
        AlertKind::ExecutableBitLost => "no longer executable",
        _ => return None,
    };
    let count = grouped(run.len() as u64);
    let paths = run.iter().map(|alert| alert.path().unwrap_or_default());
    Some(Wording::new(&format!("{count} files are {words}: ")).values(paths))
}

/// Adds the list of modules that were not examined, each with the name of its package if that is
/// to be shown. The list goes before all other blocks if one of the modules could run.
pub(crate) fn add_unexamined<'a>(
    blocks: &mut Vec<Block<'a>>,
    mut modules: Vec<(Option<&'a str>, &'a Unexamined)>,
    options: &'a Options,
) {
    // Modules that could run come first, since a Markdown comment may have room only for the start of the list.
    modules.sort_by_key(|(_, module)| !module.could_run());
    let could_run = modules.iter().any(|(_, module)| module.could_run());
    // The reason may quote the module's source, so it is marked as untrusted text, like the path.
    let items = modules.into_iter().map(|(package, module)| Item {
        package,
        kind: None,
        alert: None,
        wording: Wording::of_name(module.path())
            .words(" ")
            .name(module.reason())
            .words(&words::limit_advice(module.limit(), options)),
        source: None,
        details: Vec::from_iter(module.wheel().map(in_wheel)),
        location: module.wheel().is_none().then_some(&module.location),
    });
    let heading = "Not examined, so alerts about their code may be missing";
    if let Some(block) = Block::list(heading, "unexamined module", items) {
        blocks.insert(if could_run { 0 } else { blocks.len() }, block);
    }
}

/// The changes of the API, and then those of the metadata.
pub(crate) fn change_blocks<'a>(delta: &'a Delta, options: &Options) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    if let Some(api) = delta.api() {
        blocks.push(api_block(api, is_fully_examined(delta)));
    }
    blocks.extend(metadata::blocks(delta, options));
    blocks
}

/// The heading reads like `API: 3 breaking changes, 1 name possibly removed; 4 new names`.
fn api_block(api: &ApiDelta, is_fully_examined: bool) -> Block<'_> {
    let mut changes = Vec::from_iter(api.changes());
    changes.sort_by_key(|change| !change.is_sure());
    let sure = changes.iter().filter(|change| change.is_sure()).count();
    let possible = changes.len() - sure;

    let mut heading = match sure {
        0 if is_fully_examined => "API: no breaking change".to_owned(),
        0 => "API of the examined modules: no breaking change".to_owned(),
        _ => format!("API: {}", counted(sure, "breaking change")),
    };
    if possible > 0 {
        heading += &format!(", {} possibly removed", counted(possible, "name"));
    }
    if api.added() > 0 {
        heading += &format!("; {}", counted(api.added(), "new name"));
    }
    let new_names = &api.new_names;
    Block::new(heading, Body::Api { changes, new_names })
}
