//! Files that should not be in a wheel, or not at the top of site-packages.

use super::secrets;
use super::subject::Subject;
use crate::error::Result;
use crate::format::layout::{self, DIST_INFO};
use crate::python::{folders_above, is_hidden_by_python, is_in_test_folder, is_stray_module};
use crate::report::{Finding, Findings, Rule};
use crate::source::ReadBuffers;
use foldhash::HashSet;

/// The names of a project's documents, in lower case and without a suffix.
const DOCUMENTS: [&str; 11] = [
    "authors",
    "changelog",
    "changes",
    "contributing",
    "copying",
    "history",
    "licence",
    "license",
    "news",
    "notice",
    "readme",
];
const PROJECT_FILES: [&str; 4] = ["MANIFEST.in", "pyproject.toml", "setup.cfg", "tox.ini"];

pub(super) fn emptiness(subject: &Subject<'_>) -> Option<Finding> {
    let mut tops = subject
        .wheel
        .files()
        .map(|file| layout::split_top(&file.member.name).0);
    let is_empty = tops.all(|top| top.ends_with(DIST_INFO));
    is_empty.then(|| {
        Finding::new(
            Rule::WheelEmpty,
            "the wheel installs nothing but its dist-info",
        )
    })
}

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) -> Result<()> {
    let mut tops = HashSet::default();
    let mut strays = HashSet::default();
    for (path, file) in &subject.site {
        subject.wheel.contents.check_interruption()?;
        // A member under `.data` has a prefix that its installed path lacks, and findings use the name in the archive.
        let name = &*file.member.name;
        let in_archive = |part: &str| &name[..name.len() - path.len() + part.len()];

        let (top, _) = layout::split_top(path);
        if tops.insert(top)
            && let Some(fault) = fault_at_top(top, subject)
        {
            findings.push(Finding::about(Rule::TopLevelStray, in_archive(top), fault));
        }
        if let Some((part, fault)) = stray_part(path, subject)
            && strays.insert(part)
        {
            findings.push(Finding::about(Rule::FileStray, in_archive(part), fault));
        }
        if file.sha256.is_some()
            && secrets::may_be_a_key(path, file.member.size)
            && let Some(fault) =
                secrets::by_content(&subject.wheel.read(*file, &mut ReadBuffers::default())?)
        {
            findings.push(Finding::about(Rule::FileStray, name, fault));
        }
    }
    Ok(())
}

/// Says why `top`, a file or directory at the top of site-packages, should not be there.
fn fault_at_top(top: &str, subject: &Subject<'_>) -> Option<&'static str> {
    const SHARED: &str = "is installed at the top of site-packages, where other projects' files of that name clash with it";
    let is_file = subject.site.contains_key(top);
    let module = if is_file {
        layout::module_name(top)
    } else {
        Some(top)
    };
    let Some(module) = module else {
        let name = top.to_ascii_lowercase();
        let stem = name.split(['.', '-', '_']).next().unwrap_or_default();
        return (DOCUMENTS.contains(&stem) || PROJECT_FILES.contains(&top)).then_some(SHARED);
    };
    let project = subject.report.name();
    if is_stray_module(module, project) {
        return Some(SHARED);
    }
    is_hidden_by_python(module, project, subject.pythons.oldest_minor()?)
        .then_some("has the same name as a standard library module, which shadows it")
}

/// Returns the path or parent directory that does not belong in a wheel, and the reason.
fn stray_part<'a>(path: &'a str, subject: &Subject<'_>) -> Option<(&'a str, &'static str)> {
    for part in folders_above(path).chain([path]) {
        let is_file = part.len() == path.len();
        let fault = match layout::file_name(part) {
            "__pycache__" => "contains bytecode from the machine that built the wheel",
            ".DS_Store" => "is a macOS Finder metadata file",
            name if name.starts_with('.') && (name.ends_with(".swp") || name.ends_with(".swo")) => {
                "is an editor's swap file"
            }
            name if name.ends_with(".py~") => "is an editor's backup",
            ".git" if !is_in_test_folder(part) => "is git repository data",
            _ if is_file && let Some(fault) = secrets::by_name(path) => fault,
            name if name.ends_with(".pyc")
                && subject.site.contains_key(&part[..part.len() - 1]) =>
            {
                "is bytecode beside its source"
            }
            _ => continue,
        };
        return Some((part, fault));
    }
    None
}
