//! Any bytes as the modules of a package, apart by the byte 0xff: parsing and every lookup end
//! within the budget, and no name that a module binds is absent from it.
#![no_main]

#[path = "../../crates/pysource/tests/model/package.rs"]
mod package;

use package::Package;
use pysource::{ClassDefinition, Hierarchy, Lookup, NEWEST_MINOR, Reach, Sources, Target, Value};

const PATHS: [&str; 4] = ["p/__init__.py", "p/a.py", "p/s/__init__.py", "p/s/b.py"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = Vec::from_iter(PATHS.iter().zip(bytes.split(|byte| *byte == 0xff)));
    let package = Package::new(&files, 200_000);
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
