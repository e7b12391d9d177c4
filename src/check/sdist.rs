//! Checking an sdist by itself, and comparing its metadata with a wheel's.

use super::secrets;
use super::sources::{SourceTree, TextDigest};
use super::subject::Subject;
use super::upload;
use crate::error::Result;
use crate::examine::{Distribution, check_metadata};
use crate::format::layout::{self, NameAndVersion};
use crate::format::{FormatVersion, Metadata};
use crate::limits::{Excess, Limit, Limits};
use crate::report::{Finding, Findings, Report, Rule, TargetKind};
use crate::source::sdist::{self, MemberKind, SdistFailure, SdistMember, SdistVisitor};
use crate::source::{Wheel, files};
use crate::text::{quote, shorten};
use crate::verify::{COMPARED_FIELDS, Verifier, difference};
use std::collections::BTreeMap;
use std::path::Path;

/// From this metadata version on, wheels must match every sdist field that is not Dynamic (PEP 643).
const BINDING_SINCE: FormatVersion = FormatVersion::new(2, 2);
const PKG_INFO: &str = "PKG-INFO";
/// Linux allows the longest paths, and allows no more bytes than this.
const LONGEST_PATH: usize = 4096;
const LONGEST_CAUSE: usize = 200;

pub(super) struct CheckedSdist {
    pub report: Report,
    /// The content, or `None` if the sdist is invalid or could not be read.
    pub content: Option<SdistContent>,
}

pub(super) struct SdistContent {
    file_name: String,
    metadata: Metadata,
    pub tree: SourceTree,
}

impl CheckedSdist {
    pub fn read(path: &Path, verifier: &Verifier) -> Self {
        Self::try_read(path, verifier).unwrap_or_else(|error| Self {
            report: Report::unread(path, TargetKind::Sdist, error),
            content: None,
        })
    }

    fn try_read(path: &Path, verifier: &Verifier) -> Result<Self> {
        let limits = &verifier.engine.limits;
        let archive = Wheel::open(path)?;
        let file_name = files::name_of(path).into_owned();
        let stem = NameAndVersion::parse(file_name.strip_suffix(".gz").unwrap_or(&file_name));
        let mut listing = Listing::new(limits);
        let failure = match sdist::read(&archive, &verifier.engine, &mut listing) {
            Ok(()) => listing.disagreement(&stem),
            Err(SdistFailure::Unreadable(error)) => return Err(error),
            Err(SdistFailure::PastLimit(excess)) => Some(Finding::excess("the sdist", excess)),
            Err(SdistFailure::Invalid(cause)) => {
                let cause = shorten(&cause, LONGEST_CAUSE);
                Some(invalid(format!(
                    "the sdist cannot be read to its end: {cause}"
                )))
            }
        };

        let mut report = Report::new(path, TargetKind::Sdist);
        report.name = Some(stem.name);
        report.version = stem.version;
        report.files = listing.hashed_files;
        report.bytes = listing.hashed_bytes;
        let mut findings = listing.findings;
        let mut content = None;
        if let Some(failure) = failure {
            findings.push(failure);
        } else if let Some(metadata) = listing.metadata {
            let path = format!("{}/{PKG_INFO}", listing.top.unwrap_or_default());
            let has_file = &|path: &str| listing.files.contains_key(&*layout::tidy(path));
            let sdist = Distribution::Sdist {
                path: &path,
                has_file,
            };
            check_metadata(
                &metadata,
                sdist,
                &verifier.engine.interruption,
                archive.path(),
                &mut findings,
            )?;
            upload::check_sdist(&file_name, archive.size(), &metadata, &path, &mut findings);
            report.metadata = Some(metadata.clone());
            let tree = SourceTree::of_sdist(&file_name, listing.files);
            content = Some(SdistContent {
                file_name,
                metadata,
                tree,
            });
        }
        report.add(findings.into_vec(), &verifier.policy);
        Ok(Self { report, content })
    }
}

impl SdistContent {
    pub fn mismatches(&self, subject: &Subject<'_>) -> Vec<Finding> {
        let version = self.metadata.metadata_version().and_then(Result::ok);
        let Some(own) = subject
            .report
            .metadata()
            .filter(|_| version >= Some(BINDING_SINCE))
        else {
            return Vec::new();
        };
        let dynamic = Vec::from_iter(self.metadata.dynamic().flatten());
        let mut findings = Vec::new();
        for field in COMPARED_FIELDS {
            if !dynamic.contains(&field)
                && let Some(values) = difference(field, &self.metadata, own, subject.limits())
            {
                let message = format!(
                    "{field} differs from that of {}, which does not mark it Dynamic",
                    self.file_name
                );
                let finding = Finding::new(Rule::SdistMismatch, message);
                findings.push(finding.with_values(values.only_first, values.only_second));
            }
        }
        findings
    }
}

fn invalid(message: String) -> Finding {
    Finding::new(Rule::SdistInvalid, message)
}

struct Listing<'a> {
    limits: &'a Limits,
    findings: Findings,
    /// The top-level directory of the first member.
    top: Option<String>,
    /// The first member that is outside `top`.
    outsider: Option<String>,
    metadata: Option<Metadata>,
    /// The files by their paths inside the top directory, with a digest for each module.
    files: BTreeMap<String, Option<TextDigest>>,
    size_of_paths: u64,
    hashed_files: u64,
    hashed_bytes: u64,
}

impl<'a> Listing<'a> {
    fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            findings: Findings::new(limits),
            top: None,
            outsider: None,
            metadata: None,
            files: BTreeMap::new(),
            size_of_paths: 0,
            hashed_files: 0,
            hashed_bytes: 0,
        }
    }

    /// Reports a member outside the top directory, a missing PKG-INFO, or a name or version unlike `stem`.
    fn disagreement(&self, stem: &NameAndVersion) -> Option<Finding> {
        let top = self.top.as_deref().unwrap_or_default();
        let message = if let Some(outsider) = &self.outsider {
            format!(
                "{} is outside the directory {}",
                quote(outsider),
                quote(top)
            )
        } else if let Some(metadata) = &self.metadata {
            let name = metadata.name().and_then(Result::ok);
            let version = metadata.version().and_then(Result::ok);
            if version.is_none() || (name.as_ref(), &version) != (Some(&stem.name), &stem.version) {
                format!("{PKG_INFO} does not match the name and version in the file name")
            } else if NameAndVersion::parse(&format!("{top}.")) != *stem {
                format!("the directory {} does not match the file name", quote(top))
            } else {
                return None;
            }
        } else {
            format!("there is no {PKG_INFO} in the top-level directory")
        };
        Some(invalid(message))
    }
}

impl SdistVisitor for Listing<'_> {
    fn member(&mut self, member: &SdistMember<'_>) -> Result<bool, Excess> {
        // Paths count toward a limit, because all are kept in memory and long ones compress to almost nothing.
        self.size_of_paths += member.path.len() as u64;
        self.limits.check(Limit::MetadataSize, self.size_of_paths)?;

        let path = layout::tidy(member.path);
        let is_root =
            matches!(member.kind, MemberKind::Folder) && matches!(member.path, "." | "./");
        if is_root {
            return Ok(false);
        }
        if let Some(fault) = unsafe_because(member) {
            self.findings
                .push(Finding::about(Rule::SdistInvalid, member.path, fault));
            return Ok(false);
        }
        let (top, inside) = layout::split_top(&path);
        if top != self.top.get_or_insert_with(|| top.to_owned()) {
            self.outsider.get_or_insert_with(|| path.to_string());
            return Ok(false);
        }
        if !matches!(member.kind, MemberKind::Folder) {
            self.files.insert(inside.to_owned(), None);
        }
        if !matches!(member.kind, MemberKind::File) {
            return Ok(false);
        }
        if inside == PKG_INFO {
            self.limits.check(Limit::MetadataSize, member.size)?;
            return Ok(true);
        }
        if let Some(fault) = secrets::by_name(inside) {
            self.findings
                .push(Finding::about(Rule::FileStray, member.path, fault));
        }
        if secrets::may_be_a_key(inside, member.size) {
            return Ok(true);
        }
        Ok(inside.ends_with(".py") && member.size <= self.limits.get(Limit::SourceSize))
    }

    fn content(&mut self, path: &str, content: Vec<u8>) {
        let path = layout::tidy(path);
        let (_, inside) = layout::split_top(&path);
        if inside == PKG_INFO {
            self.metadata = Some(Metadata::parse_owned(content, self.limits));
            return;
        }
        if !inside.ends_with(".py") {
            let fault = secrets::by_content(&content);
            self.findings
                .extend(fault.map(|it| Finding::about(Rule::FileStray, &path, it)));
            return;
        }
        self.hashed_files += 1;
        self.hashed_bytes += content.len() as u64;
        self.files
            .insert(inside.to_owned(), Some(TextDigest::of(&content)));
    }
}

fn unsafe_because(member: &SdistMember<'_>) -> Option<&'static str> {
    match member.kind {
        MemberKind::Special => Some("is neither a file, a directory nor a link"),
        MemberKind::Link { target, is_hard } if leaves_the_top(member.path, target, is_hard) => {
            Some("is a link that points outside the sdist")
        }
        _ if member.path.len() > LONGEST_PATH => {
            Some("is a longer path than any system can unpack")
        }
        _ => layout::unsafe_because(member.path),
    }
}

/// The target of a hard link starts at the root of the archive, and that of a symbolic link at its own folder.
fn leaves_the_top(link: &str, target: &str, is_hard: bool) -> bool {
    let mut depth = if is_hard {
        0
    } else {
        layout::tidy(link).matches('/').count()
    };
    for segment in target.split('/') {
        match segment {
            "" | "." => {}
            ".." if depth <= 1 => return true,
            ".." => depth -= 1,
            _ => depth += 1,
        }
    }
    target.starts_with('/')
}
