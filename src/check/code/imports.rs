//! Reports imports, Import-Name fields and entry points that refer to modules or names that the wheel lacks.

use super::reached::Reached;
use crate::check::subject::Subject;
use crate::error::Result;
use crate::format::{EntryPoint, EntryPoints, Field, ImportName};
use crate::python::{NEWEST_MINOR, OLDEST_MINOR, is_standard_library};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use foldhash::HashSet;
use pysource::{Import, Lookup, Module, ModuleIndex, Resolver, Sources, top_level_name};

/// Entry point groups that are likely mistakes for `console_scripts` or `gui_scripts`, lowercased without punctuation.
const MISTAKEN_GROUPS: [&str; 7] = [
    "scripts",
    "script",
    "consolescripts",
    "consolescript",
    "guiscripts",
    "guiscript",
    "projectscripts",
];

pub(super) fn check<'a>(
    reached: &Reached<'a>,
    resolver: &mut Resolver<'a>,
    subject: &Subject<'_>,
    findings: &mut Findings,
) -> Result<()> {
    let mut checker = ImportChecker {
        resolver,
        index: reached.code.index(),
        subject,
        findings,
        reported: HashSet::default(),
    };
    let others = reached
        .others
        .iter()
        .filter_map(|(name, _)| Some((*name, reached.code.module(name)?)));
    let all = reached
        .modules()
        .map(|it| (it, true))
        .chain(others.map(|it| (it, false)));
    for ((name, module), is_reached) in all {
        let imports = module.imports.iter();
        for import in imports.filter(|import| import.is_sure_in(reached.minor)) {
            subject.wheel.contents.check_interruption()?;
            if checker.findings.is_full() {
                return Ok(());
            }
            for fault in checker.faults_of(import, name, module, is_reached) {
                let finding = reached.finding(Rule::ImportBroken, name, import.line, fault);
                checker.findings.push(finding);
            }
        }
    }
    checker.check_import_names();
    checker.check_entry_points();
    Ok(())
}

struct ImportChecker<'c, 'a> {
    resolver: &'c mut Resolver<'a>,
    index: &'a ModuleIndex,
    subject: &'c Subject<'c>,
    findings: &'c mut Findings,
    /// The dotted names that have an `import-broken` finding. Each absent thing is reported once.
    reported: HashSet<String>,
}

impl ImportChecker<'_, '_> {
    fn faults_of(
        &mut self,
        import: &Import,
        importer_name: &str,
        importer: &Module,
        is_reached: bool,
    ) -> Vec<String> {
        // A module that is not reached may be for another platform, whose wheel has further extensions.
        let is_pure = self.subject.is_pure();
        let counts = |absent: &str| is_reached || (is_pure && !absent.contains("._"));
        let not_in_wheel = |name| format!("imports {}, which is not in the wheel", quote(name));
        if let Lookup::Absent(absence) = self.resolver.find_module(&import.module) {
            // The importing module may create the missing module at run time.
            let is_sure = !absence.may_be_elsewhere
                && !importer.definitions.adds_modules
                && counts(&absence.name);
            let is_new = is_sure && self.reported.insert(absence.name.clone());
            return Vec::from_iter(is_new.then(|| not_in_wheel(&absence.name)));
        }
        let mut faults = Vec::new();
        for name in import.named() {
            let may_be_a_module = self.index.is_package(&import.module);
            let absent = self
                .absent_name(&import.module, name)
                .filter(|it| !may_be_a_module || counts(it));
            let Some(dotted) = absent.filter(|dotted| self.reported.insert(dotted.clone())) else {
                continue;
            };
            faults.push(if *import.module == *importer_name {
                format!("imports {}, which is not in the wheel", quote(&dotted))
            } else {
                let (name, module) = (quote(name), quote(&import.module));
                format!("imports {name} from {module}, which has no such name")
            });
        }
        faults
    }

    /// Returns `module.name` if the module certainly lacks that name.
    fn absent_name(&mut self, module: &str, name: &str) -> Option<String> {
        match self.resolver.find_name(module, name) {
            Lookup::Absent(absence) if !absence.may_be_elsewhere => Some(absence.name),
            _ => None,
        }
    }

    fn check_import_names(&mut self) {
        let metadata = self.subject.report.metadata().into_iter();
        for header in metadata.flat_map(|metadata| metadata.all(Field::ImportName)) {
            if let Ok(import) = header.value().parse::<ImportName>()
                && !import.name().is_empty()
                && let Lookup::Absent(absence) = self.resolver.find_module(import.name())
                && self.reported.insert(absence.name)
            {
                let name = quote(import.name());
                let fault = format!("Import-Name lists {name}, which is not in the wheel");
                let path = self.subject.wheel.layout.path("METADATA");
                let finding = Finding::inside(Rule::ImportBroken, &path, header.line(), fault);
                self.findings.push(finding);
            }
        }
    }

    /// Skips invalid entries, because `verify` already reports them.
    fn check_entry_points(&mut self) {
        let path = self.subject.wheel.layout.path("entry_points.txt");
        let report = self.subject.report;
        let metadata = report.metadata();
        let stands_alone = metadata.is_some_and(|it| it.all(Field::RequiresDist).next().is_none());
        let mut misfiled_groups = HashSet::default();
        let files = report.entry_points().into_iter();
        for entry in files.flat_map(EntryPoints::valid_entries) {
            let finding = |rule, fault| Finding::inside(rule, &path, entry.line(), fault);
            let (name, group) = (quote(entry.name()), quote(entry.group()));
            if is_misfiled(entry) && misfiled_groups.insert(entry.group()) {
                let fault =
                    format!("{name} is in the group {group}, from which no command is installed");
                self.findings.push(finding(Rule::EntryPointMisfiled, fault));
            }
            if let Some(target) = self.absent_target(entry, stands_alone) {
                let kind = if entry.is_script() {
                    "command"
                } else {
                    "plugin"
                };
                let fault = format!("the {kind} {name} refers to {target}");
                self.findings
                    .push(finding(Rule::EntryPointUnresolved, fault));
            }
        }
    }

    /// Describes an entry point's target if the target is missing. `stands_alone` means that there are no dependencies.
    fn absent_target(&mut self, entry: &EntryPoint, stands_alone: bool) -> Option<String> {
        let module = quote(entry.module());
        let Lookup::Absent(absence) = self.resolver.find_module(entry.module()) else {
            let attribute = top_level_name(entry.attribute()?);
            let dotted = self.absent_name(entry.module(), attribute)?;
            let words = format!("{} in {module}, which has no such name", quote(attribute));
            return (!self.reported.contains(&dotted)).then_some(words);
        };
        let words = format!("the module {module}, which is not in the wheel");
        if !absence.may_be_elsewhere {
            return (!self.reported.contains(&absence.name)).then_some(words);
        }
        let top = top_level_name(entry.module());
        let comes_with_python =
            (OLDEST_MINOR..=NEWEST_MINOR).any(|it| is_standard_library(it, top));
        (stands_alone && !comes_with_python).then(|| words + ", and there are no dependencies")
    }
}

fn is_misfiled(entry: &EntryPoint) -> bool {
    let mut group = entry.group().to_ascii_lowercase();
    group.retain(|c| c.is_ascii_alphanumeric());
    !entry.is_script() && MISTAKEN_GROUPS.contains(&&*group)
}
