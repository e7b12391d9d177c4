//! Imports of the wheel's own modules and names that are not there.

use super::wheel_model::{Reached, WheelModel};
use crate::check::subject::Subject;
use crate::error::Result;
use crate::format::{Field, ImportName};
use crate::python::{Import, Lookup, Module};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use foldhash::HashSet;

/// An Import-Name.
pub(super) struct Declared {
    pub name: String,
    line: usize,
}

pub(super) fn declared(subject: &Subject<'_>) -> Vec<Declared> {
    let metadata = subject.report.metadata().into_iter();
    let mut all = Vec::new();
    for header in metadata.flat_map(|metadata| metadata.all(Field::ImportName)) {
        if let Ok(import) = header.value().parse::<ImportName>()
            && !import.name().is_empty()
        {
            all.push(Declared {
                name: import.name().to_owned(),
                line: header.line(),
            });
        }
    }
    all
}

/// Reports each absent thing once, and gives their dotted names.
pub(super) fn check(
    reached: &[Reached<'_>],
    declared: &[Declared],
    model: &WheelModel<'_, '_>,
    subject: &Subject<'_>,
    findings: &mut Findings,
) -> Result<HashSet<String>> {
    let mut reported = HashSet::default();
    for importer in reached {
        let Ok(module) = importer.parsed else {
            continue;
        };
        for import in &module.imports {
            subject.wheel.contents.check_interruption()?;
            if findings.is_full() {
                return Ok(reported);
            }
            for Absence { dotted, fault } in absences(import, module, importer.name, model) {
                if reported.insert(dotted) {
                    findings.push(importer.finding(Rule::ImportBroken, import.line, fault));
                }
            }
        }
    }

    for Declared { name, line } in declared {
        let absent = match model.find_module(name) {
            Lookup::Possible => continue,
            Lookup::Foreign => name.clone(),
            Lookup::Absent(absent) => absent,
        };
        if reported.insert(absent) {
            let fault = format!("Import-Name has {}, which is not in the wheel", quote(name));
            let path = subject.wheel.layout.path("METADATA");
            findings.push(Finding::inside(Rule::ImportBroken, &path, *line, fault));
        }
    }
    Ok(reported)
}

struct Absence {
    dotted: String,
    fault: String,
}

fn absences(
    import: &Import,
    importer: &Module,
    importer_name: &str,
    model: &WheelModel<'_, '_>,
) -> Vec<Absence> {
    match model.find_module(&import.module) {
        Lookup::Possible => {}
        // It may have made that module itself.
        Lookup::Absent(_) if importer.may_have_any_module => return Vec::new(),
        Lookup::Foreign => return Vec::new(),
        Lookup::Absent(dotted) => {
            let fault = format!("imports {}, which is not in the wheel", quote(&dotted));
            return vec![Absence { dotted, fault }];
        }
    }
    let mut absences = Vec::new();
    for name in &import.names {
        if let Lookup::Absent(dotted) = model.find_name(&import.module, name) {
            let fault = if import.module == importer_name {
                format!("imports {}, which is not in the wheel", quote(&dotted))
            } else {
                let (name, module) = (quote(name), quote(&import.module));
                format!("imports {name} from {module}, which has no such name")
            };
            absences.push(Absence { dotted, fault });
        }
    }
    absences
}
