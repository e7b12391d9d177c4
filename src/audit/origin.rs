//! The wheels that distributions were installed from, and where their members went.

use super::distribution::Distribution;
use super::scripts::is_command;
use crate::digest::Hash;
use crate::error::Result;
use crate::examine::RecordStatus;
use crate::format::layout::{self, Scheme, Stem};
use crate::format::{PackageName, Version, WheelFile, WheelName};
use crate::installed::site::Site;
use crate::limits::Limit;
use crate::lock::{self, Lock};
use crate::report::{Finding, Rule};
use crate::source::ReadBuffers;
use crate::source::{Engine, Wheel, discover, files};
use crate::verify::{VerifiedWheel, Verifier};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A member of an original wheel.
pub(super) struct Original {
    pub hash: Hash,
    /// The wheel's own RECORD is wrong about it.
    pub shipped_broken: bool,
    /// For a script whose `#!python` line installers replace: what follows that line.
    pub script_body: Option<Vec<u8>>,
}

pub(super) struct Originals(HashMap<(PackageName, Version), Vec<(PathBuf, WheelName)>>);

impl Originals {
    pub fn find(folder: &Path, engine: &Engine) -> Result<Self> {
        let mut wheels: HashMap<_, Vec<_>> = HashMap::new();
        for path in discover::wheels(folder, engine).wheels {
            let path = path?;
            if let Ok(name) = files::name_of(&path).parse::<WheelName>() {
                wheels
                    .entry((name.name().clone(), name.version().clone()))
                    .or_default()
                    .push((path, name));
            }
        }
        Ok(Self(wheels))
    }

    /// Whether there is a wheel for a dist-info folder.
    pub fn has(&self, folder: &Path) -> bool {
        let stem = Stem::parse(&files::name_of(folder));
        stem.version
            .is_some_and(|version| self.0.contains_key(&(stem.name, version)))
    }

    /// Adds the members of a distribution's wheel to the files that it is expected to have.
    pub fn attach(
        &self,
        distribution: &mut Distribution<'_>,
        sites: &[Site],
        lock: Option<&Lock>,
        engine: &Engine,
    ) {
        let Some(path) = self.choose(distribution, engine) else {
            let finding = Finding::about(
                Rule::OriginUnknown,
                &distribution.folder,
                "has no wheel to be compared with",
            );
            return distribution.tally.findings.push(finding);
        };
        let attached = Wheel::open(path).and_then(|wheel| {
            distribution.tally.findings.extend(
                lock.map(|lock| lock::check_wheel(lock, &wheel, engine))
                    .transpose()?
                    .flatten(),
            );
            let verifier = Verifier {
                engine: engine.clone(),
                ..Verifier::new()
            };
            add_members(
                distribution,
                &verifier.verdict(&wheel)?.into_complete()?,
                sites,
            )
        });
        distribution.tally.ok(attached);
    }

    /// Of a release's wheels, the one whose tags fit the installed WHEEL best. An edit to that file, or to
    /// METADATA, must not be a way out of the comparison.
    fn choose(&self, distribution: &mut Distribution<'_>, engine: &Engine) -> Option<&Path> {
        let stem = Stem::parse(&distribution.folder);
        let releases = [
            stem.version.map(|version| (stem.name, version)),
            distribution.name.clone().zip(distribution.version.clone()),
        ];
        let wheels = releases
            .iter()
            .flatten()
            .find_map(|release| self.0.get(release))
            .filter(|_| distribution.is_dist_info())?;
        let installed = WheelFile::parse(
            &distribution
                .own_file("WHEEL", Limit::MetadataSize, &engine.limits)
                .unwrap_or_default(),
        );
        let tags = installed.tags().unwrap_or_default();
        let fit = |name: &WheelName| {
            (
                *name.tags() == tags,
                name.tags().iter().any(|tag| tags.contains(tag)),
                name.build() == installed.build(),
            )
        };
        wheels
            .iter()
            .rev()
            .max_by_key(|(_, name)| fit(name))
            .map(|(path, _)| path.as_path())
    }
}

fn add_members(
    distribution: &mut Distribution<'_>,
    verified: &VerifiedWheel<'_>,
    sites: &[Site],
) -> Result<()> {
    let (wheel, buffers) = (&verified.wheel, &mut ReadBuffers::default());
    let scripts = verified
        .report
        .entry_points
        .iter()
        .flat_map(|file| file.entries())
        .filter(|entry| entry.is_script());
    let commands = Vec::from_iter(scripts.map(|entry| entry.name().to_owned()));
    let own = wheel.layout.dist_info.as_deref().unwrap_or_default();
    let folders = [Scheme::Site, Scheme::Scripts, Scheme::Headers, Scheme::Data]
        .map(|scheme| folders(distribution, scheme, sites));
    for examined in wheel
        .files()
        .filter(|file| layout::unsafe_because(&file.member.name).is_none())
    {
        let member = examined.member;
        let name = layout::tidy(&member.name);
        let Some((scheme, inside)) = layout::destination(&name) else {
            continue;
        };
        // Installers write these themselves, whatever the wheel has.
        let (top, file) = layout::split_top(&name);
        if (top == own && is_written_by_installer(file))
            || (scheme == Scheme::Scripts && is_command(inside, &commands))
        {
            continue;
        }
        let Some(digest) = examined.sha256 else {
            let fault = Finding::about(
                Rule::MemberCorrupt,
                &member.name,
                "cannot be read from the original wheel",
            );
            return Err(fault.to_error(wheel.contents.path()));
        };
        let mut script_body = None;
        if scheme == Scheme::Scripts
            && member.size <= wheel.contents.engine.limits.get(Limit::MetadataSize)
            && wheel.head(examined, 8, buffers)? == b"#!python"
        {
            let script = wheel.read(examined, buffers)?;
            script_body = Some(
                script
                    .splitn(2, |byte| *byte == b'\n')
                    .nth(1)
                    .unwrap_or_default()
                    .to_vec(),
            );
        }
        let places = Vec::from_iter(
            folders[scheme as usize]
                .iter()
                .map(|folder| files::tidy(&folder.join(inside))),
        );
        let path = places
            .iter()
            .find(|path| distribution.lists(path))
            .or_else(|| places.iter().find(|path| path.exists()))
            .unwrap_or(&places[0]);
        let shipped_broken = examined.record_status == RecordStatus::Differs;
        distribution.expect(path.clone()).original = Some(Box::new(Original {
            hash: Hash::from_sha256(digest),
            shipped_broken,
            script_body,
        }));
    }
    distribution.commands = Some(commands);
    if distribution.top_level.take().is_some() {
        let is_about_record =
            |finding: &Finding| finding.rule() == Rule::Unverifiable && finding.path().is_some();
        distribution
            .tally
            .findings
            .retain(|finding| !is_about_record(finding));
        let finding = Finding::about(
            Rule::Unverifiable,
            &distribution.folder,
            "has no RECORD, so only its wheel's files are compared",
        );
        distribution.tally.findings.push(finding);
        distribution.top_level = Some(Vec::new());
    }
    Ok(())
}

/// The folders that a scheme may have been installed to, the usual one first.
fn folders(distribution: &Distribution<'_>, scheme: Scheme, sites: &[Site]) -> Vec<PathBuf> {
    let site = distribution.site;
    match scheme {
        // purelib and platlib can be lib and lib64.
        Scheme::Site => {
            let others = sites.iter().filter(|other| other.prefix == site.prefix);
            [site]
                .into_iter()
                .chain(others)
                .map(|site| site.path.clone())
                .collect()
        }
        Scheme::Scripts => vec![site.scripts()],
        Scheme::Data => vec![site.prefix.clone()],
        // A folder named for the project, in some spelling, at most three deep: include/site/python3.12/demo.
        Scheme::Headers => {
            let include = ["include", "Include"].map(|name| site.prefix.join(name));
            let near = include
                .iter()
                .flat_map(|folder| WalkDir::new(folder).max_depth(3).sort_by_file_name())
                .flatten();
            let is_own = |folder: &PathBuf| {
                Some(PackageName::unchecked(&files::name_of(folder))) == distribution.name
            };
            near.map(|entry| entry.into_path())
                .filter(is_own)
                .chain([include[0].clone()])
                .collect()
        }
    }
}

fn is_written_by_installer(file: &str) -> bool {
    layout::INSTALLER_FILES.contains(&file)
        || ["RECORD", "uv_cache.json", "uv_build.json"].contains(&file)
}

/// Whether an installer makes this file for a distribution, so that its wheel does not have it.
pub(super) fn is_generated(distribution: &Distribution<'_>, path: &Path) -> bool {
    let (folder, file) = (path.parent().unwrap_or(path), files::name_of(path));
    (folder == distribution.own_path("") && is_written_by_installer(&file))
        || (folder == distribution.site.scripts()
            && is_command(&file, distribution.commands.as_deref().unwrap_or_default()))
}
