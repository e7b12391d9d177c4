//! Checks many files in one run, and finds the sdist and source directory to compare each wheel with.

use super::environment::Installed;
use super::sdist::CheckedSdist;
use super::sources::{Project, SourceTree};
use super::wheel::{self, BuiltFrom};
use crate::error::Result;
use crate::format::{PackageName, Version, WheelName};
use crate::report::{Report, Summary};
use crate::source::{Target, Wheel, discover, files};
use crate::verify::Verifier;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub(super) enum SourceChoice {
    None,
    /// Every wheel is compared with this directory.
    ForAll(PathBuf),
    /// Only the wheels of the project that this directory's pyproject.toml names are compared with it.
    IfNamed(PathBuf),
}

/// The folders on the publisher's machine that a release is compared with.
#[derive(Clone, Debug)]
pub(super) struct Folders {
    pub source: SourceChoice,
    pub environment: Option<PathBuf>,
}

pub(super) struct Release {
    installed: Option<Installed>,
    sdists: Vec<CheckedSdist>,
    tree: Option<SourceTree>,
    /// The only release whose wheels are compared with `tree`. `None` means that all wheels are compared.
    tree_release: Option<(PackageName, Version)>,
}

impl Release {
    pub fn read(
        wheels: &[&Path],
        sdists: &[PathBuf],
        folders: &Folders,
        verifier: &Verifier,
    ) -> Result<Self> {
        let engine = &verifier.engine;
        let mut tree_release = None;
        let folder = match &folders.source {
            SourceChoice::None => None,
            SourceChoice::ForAll(folder) => Some(folder),
            SourceChoice::IfNamed(folder) => {
                let names = wheels
                    .iter()
                    .map(|path| files::name_of(path).parse::<WheelName>());
                let project = Project::in_folder(folder, &engine.limits);
                tree_release = project.and_then(|project| project.release_among(names.flatten()));
                tree_release.is_some().then_some(folder)
            }
        };
        let tree = folder.map(|folder| SourceTree::of_folder(folder, engine));
        let installed = folders
            .environment
            .as_ref()
            .map(|it| Installed::list(it, engine));
        Ok(Self {
            installed: installed.transpose()?,
            tree: tree.transpose()?,
            tree_release,
            sdists: engine
                .threads
                .map(sdists, |path| CheckedSdist::read(path, verifier)),
        })
    }

    pub fn check_wheel(&self, wheel: &Wheel, verifier: &Verifier) -> Result<Report> {
        wheel::check(wheel, verifier, self.installed.as_ref(), |report| {
            self.sources_of(report)
        })
    }

    fn sources_of(&self, report: &Report) -> BuiltFrom<'_> {
        let release = (report.name(), report.version());
        let is_of_release = |sdist: &&CheckedSdist| {
            sdist.content.is_some() && (sdist.report.name(), sdist.report.version()) == release
        };
        let tree_fits = match &self.tree_release {
            Some((name, version)) => (Some(name), Some(version)) == release,
            None => true,
        };
        let sdist = self.sdists.iter().find(is_of_release);
        BuiltFrom {
            sdist: sdist.and_then(|sdist| sdist.content.as_ref()),
            tree: self.tree.as_ref().filter(|_| tree_fits),
        }
    }
}

pub(super) fn check_all<E>(
    targets: impl Iterator<Item = Target>,
    folders: &Folders,
    verifier: &Verifier,
    mut on_report: impl FnMut(Report) -> Result<(), E>,
) -> Result<Summary, E> {
    let mut wheels = Vec::new();
    let mut sdists = Vec::new();
    for target in targets {
        match target.searchable_path() {
            None => wheels.push(target),
            Some(path) if discover::is_sdist(path) && !path.is_dir() => {
                sdists.push(path.to_owned())
            }
            Some(path) => {
                let found = discover::wheels(path, &verifier.engine);
                wheels.extend(found.wheels.into_iter().map(Target::of_found));
                sdists.extend(found.sdists);
            }
        }
    }

    let available = wheels.iter().filter(|wheel| wheel.failure.is_none());
    let wheel_paths = Vec::from_iter(available.map(Target::shown));
    let release = match Release::read(&wheel_paths, &sdists, folders, verifier) {
        Ok(release) => release,
        Err(error) => {
            let report = Report::from(error);
            let summary = Summary::from_iter([&report]);
            on_report(report)?;
            return Ok(summary);
        }
    };

    let check_wheel = |wheel: &Wheel| release.check_wheel(wheel, verifier);
    let mut is_interrupted = false;
    let mut summary = verifier.sweep(wheels.into_iter(), check_wheel, |report| {
        is_interrupted = report.is_interrupted();
        on_report(report)
    })?;
    for sdist in release.sdists {
        if is_interrupted {
            break;
        }
        is_interrupted = sdist.report.is_interrupted();
        summary.add(&sdist.report);
        on_report(sdist.report)?;
    }
    Ok(summary)
}
