//! Any bytes as the modules of a package, apart by the byte 0xff: parsing and every lookup end
//! within the budget, no name that a module binds is absent from it, and no use is broken by an
//! upgrade that changes nothing.
#![no_main]

#[path = "../../crates/pysource/tests/model/package.rs"]
mod package;

use package::Package;
use pysource::{
    BreakFinder, ClassDefinition, Hierarchy, Lookup, NEWEST_MINOR, Reach, Sources, Target, Value,
};

const PATHS: [&str; 4] = ["p/__init__.py", "p/a.py", "p/s/__init__.py", "p/s/b.py"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = Vec::from_iter(PATHS.iter().zip(bytes.split(|byte| *byte == 0xff)));
    let package = Package::new(&files, 200_000);
    let mut finder = BreakFinder::new(&package, &package, vec!["p.s.b"]);
    assert!(finder.breaks_in("p.s.b").is_empty());
    // With two files swapped, the same uses meet other definitions.
    let swapped = Vec::from_iter(
        [PATHS[1], PATHS[0], PATHS[2], PATHS[3]]
            .into_iter()
            .zip(files.iter().map(|it| it.1)),
    );
    let upgraded = Package::new(&swapped, 200_000);
    let mut finder = BreakFinder::new(&package, &upgraded, vec!["p.s.b"]);
    for found in finder.breaks_in("p.s.b") {
        finder.importing(&["p.s.b"]).reaches("p.s.b", &found);
    }

    let mut resolver = package.resolver();
    Reach::new(NEWEST_MINOR).add_roots(&["p"], &mut resolver);

    for name in package.index().names() {
        let Some(module) = package.module(name) else {
            continue;
        };
        for import in &module.imports {
            for imported in import.named() {
                resolver.find_name(&import.module, imported);
            }
        }
        for (bound, found) in &resolver.namespace(name).names {
            let binding = found.definition.binding;
            if !binding.is_for_type_checkers && !matches!(binding.value, Value::Reference(_)) {
                assert!(!matches!(
                    resolver.find_name(name, bound),
                    Lookup::Absent(_)
                ));
            }
            if let Target::Defined(definition) = resolver.follow(found.definition)
                && let Some(class) = ClassDefinition::of(definition)
            {
                let hierarchy = Hierarchy::of(class, &mut resolver);
                assert!(hierarchy.is_like(&hierarchy, package.budget()));
            }
        }
    }
});
