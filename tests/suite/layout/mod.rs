//! The shape of the source, as docs/architecture.md describes it.

mod sources;

use sources::{ModulePath, Sources};
use std::collections::BTreeSet;
use syn::{Attribute, Expr, Lit, Meta};

const LIBRARY: &str = "src/lib.rs";
const CRATE_ROOTS: [&str; 4] = [
    LIBRARY,
    "crates/pysource/src/lib.rs",
    "crates/cli/src/lib.rs",
    "crates/cli/src/bin/truewheel/main.rs",
];

/// A module may use those in earlier rows.
const LAYERS: &[&[&str]] = &[
    &["text", "serde_text", "sides"],
    &["limits", "wording"],
    &["error"],
    &["engine", "digest"],
    &["format"],
    &["report", "native"],
    &["source"],
    &["lock", "installed"],
    &["examine"],
    &["python", "verify"],
    &["check", "diff", "fetch"],
    &["audit", "repair", "review"],
    &["gate"],
    &["render"],
];

fn layer(module: &ModulePath) -> usize {
    let row = LAYERS.iter().position(|row| row.contains(&&*module[0]));
    row.unwrap_or_else(|| panic!("{} is in no layer", module[0]))
}

fn module(path: &str) -> ModulePath {
    path.split("::").map(String::from).collect()
}

fn documentation(attributes: &[Attribute]) -> String {
    let mut text = String::new();
    for attribute in attributes {
        if let Meta::NameValue(pair) = &attribute.meta
            && pair.path.is_ident("doc")
            && let Expr::Lit(value) = &pair.value
            && let Lit::Str(line) = &value.lit
        {
            text += &line.value();
        }
    }
    text
}

/// The files of the first circle that is reached from the end of `trail`.
fn find_circle(
    sources: &Sources,
    trail: &mut Vec<ModulePath>,
    cleared: &mut BTreeSet<ModulePath>,
) -> Option<Vec<String>> {
    let current = trail.last().unwrap().clone();
    for imported in sources.imports(&current) {
        if let Some(start) = trail.iter().position(|earlier| *earlier == imported) {
            return Some(trail[start..].iter().map(|step| step.join("::")).collect());
        }
        if !cleared.contains(&imported) {
            trail.push(imported);
            if let Some(circle) = find_circle(sources, trail, cleared) {
                return Some(circle);
            }
            trail.pop();
        }
    }
    cleared.insert(current);
    None
}

#[test]
fn an_import_counts_for_the_file_that_defines_the_item() {
    let imports = Sources::read(LIBRARY).imports(&module("verify::verifier"));
    assert!(imports.contains(&module("report::rule")), "{imports:?}");
    assert!(!imports.contains(&module("report")));
}

#[test]
fn a_module_uses_only_the_layers_above_it() {
    let sources = Sources::read(LIBRARY);
    let mut faults = Vec::new();
    for user in sources.files.keys().filter(|module| !module.is_empty()) {
        for used in sources.imports(user) {
            if used[0] != user[0] && layer(&used) >= layer(user) {
                faults.push(format!("{} uses {}", user.join("::"), used.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_files_import_each_other() {
    let mut circles = BTreeSet::new();
    for sources in CRATE_ROOTS.map(Sources::read) {
        let mut cleared = BTreeSet::new();
        for start in sources.files.keys() {
            circles.extend(find_circle(
                &sources,
                &mut vec![start.clone()],
                &mut cleared,
            ));
        }
    }
    assert!(circles.is_empty(), "{circles:?}");
}

#[test]
fn each_file_opens_with_its_job() {
    for sources in CRATE_ROOTS.map(Sources::read) {
        for file in sources.files.values() {
            let opening = documentation(&file.syntax.attrs);
            assert!(!opening.is_empty(), "{}", file.path.display());
        }
    }
}
