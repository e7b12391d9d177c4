//! The rules for METADATA: its syntax, which fields it has, and their values. Each value is parsed
//! once.

use super::layout::Layout;
use super::names::NameIndex;
use super::parsed_files::limit_defect;
use crate::engine::Interruption;
use crate::error::{ParseError, Result};
use crate::format::divergence::{self, Divergence};
use crate::format::field_grammar::{has_encoded_word, parse_content_type};
use crate::format::{
    DefectKind, Field, FormatVersion, Header, ImportName, LicenseExpression, Metadata, PackageName,
    ProjectUrl, Requirement, Specifiers, Version,
};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;

const REQUIRED_FIELDS: [Field; 3] = [Field::MetadataVersion, Field::Name, Field::Version];
/// From this version on, licence files have a fixed place in the wheel (PEP 639).
const LICENSE_FOLDER_SINCE: FormatVersion = FormatVersion::new(2, 4);

/// From this version on, an extra must be declared in its normal form.
const NORMAL_EXTRAS_SINCE: FormatVersion = FormatVersion::new(2, 3);

/// The wheel or sdist that has the metadata, for naming that file and looking up its licence files.
#[derive(Clone, Copy)]
pub(crate) enum Distribution<'a> {
    Wheel(WheelFiles<'a>),
    #[cfg(feature = "code")]
    Sdist {
        /// The path of PKG-INFO.
        path: &'a str,
        /// Takes a path inside the top directory.
        has_file: &'a dyn Fn(&str) -> bool,
    },
    /// The METADATA file stands alone.
    Unknown,
}

#[derive(Clone, Copy)]
pub(crate) struct WheelFiles<'a> {
    pub(super) layout: &'a Layout,
    pub(super) names: &'a NameIndex<'a>,
}

/// Checks METADATA or PKG-INFO. If the run is interrupted, the error names `target`.
pub(crate) fn check_metadata(
    metadata: &Metadata,
    distribution: Distribution<'_>,
    interruption: &Interruption,
    target: &Path,
    findings: &mut Findings,
) -> Result<()> {
    let path = match distribution {
        Distribution::Wheel(wheel) => wheel.layout.path("METADATA"),
        #[cfg(feature = "code")]
        Distribution::Sdist { path, .. } => path.to_owned(),
        Distribution::Unknown => "METADATA".to_owned(),
    };
    findings.add_defects(Rule::MetadataSyntax, &path, metadata.defects());
    if limit_defect(metadata.defects()).is_some() {
        return Ok(());
    }
    for field in REQUIRED_FIELDS {
        findings.extend(check_presence(metadata, field, &path));
    }
    findings.extend(check_description(metadata, &path));

    let mut check = FieldCheck {
        metadata,
        path: &path,
        distribution,
        version: metadata.metadata_version().and_then(Result::ok),
        findings,
        counts: HashMap::new(),
        unknown_names: HashSet::new(),
        known_extras: declared_extras(metadata),
        urls_by_label: HashMap::new(),
        import_names: HashSet::new(),
        namespaces: Vec::new(),
    };
    for header in metadata.headers().iter() {
        interruption.check(target)?;
        if check.findings.is_full() {
            return Ok(());
        }
        match Field::from_name(header.name()) {
            Some(field) => check.known_field(field, header),
            None => check.unknown_field(header),
        }
    }
    check.finish();
    Ok(())
}

fn check_presence(metadata: &Metadata, field: Field, path: &str) -> Option<Finding> {
    let headers = metadata.headers();
    // A syntax error can hide a field, and gets its own finding.
    if headers.get(field.name()).is_some() || headers.is_hidden(field.name()) {
        return None;
    }
    let finding = Finding::about(Rule::FieldMissing, path, format!("has no {field}"));
    if headers.body_has(field.name()) {
        return Some(finding.with_remark(" before the empty line that ends the headers"));
    }
    Some(finding)
}

fn check_description(metadata: &Metadata, path: &str) -> Option<Finding> {
    let header = metadata.all(Field::Description).next()?;
    let has_stray_line = metadata
        .defects()
        .iter()
        .any(|defect| defect.kind() == DefectKind::StrayLine);
    if has_stray_line || metadata.headers().body().trim().is_empty() {
        return None;
    }
    let fault = "there is a Description field, and another description in the body";
    let line = header.line();
    Some(Finding::inside(Rule::FieldNonconforming, path, line, fault))
}

struct FieldCheck<'a> {
    metadata: &'a Metadata,
    path: &'a str,
    distribution: Distribution<'a>,
    version: Option<FormatVersion>,
    findings: &'a mut Findings,
    /// How often each field has occurred so far.
    counts: HashMap<Field, usize>,
    /// The unknown fields that were reported, in lower case.
    unknown_names: HashSet<String>,
    /// The extras that are declared, or already reported as undeclared. This is `None` if a syntax
    /// error hides the declarations.
    known_extras: Option<HashSet<String>>,
    urls_by_label: HashMap<String, ProjectUrl>,
    import_names: HashSet<String>,
    /// The Import-Namespace fields, which can be checked only after the last Import-Name.
    namespaces: Vec<(&'a Header, ImportName)>,
}

impl<'a> FieldCheck<'a> {
    fn known_field(&mut self, field: Field, header: &'a Header) {
        let count = self.counts.entry(field).or_default();
        *count += 1;
        match *count {
            1 => self.first_use(field, header),
            2 if !field.is_multiple() => self.repetition(field, header),
            _ => {}
        }
        self.value(field, header);
    }

    fn first_use(&mut self, field: Field, header: &Header) {
        // An unknown metadata version gets its own finding.
        if let Some(version) = self.version
            && is_specified(version)
            && version < field.since()
        {
            let since = field.since();
            let fault =
                format!("{field} was added in metadata {since}, but Metadata-Version is {version}");
            self.report(Rule::FieldVersion, header, fault);
        }
    }

    fn repetition(&mut self, field: Field, header: &Header) {
        let is_essential = REQUIRED_FIELDS.contains(&field) || field == Field::RequiresPython;
        let rule = if is_essential {
            Rule::FieldInvalid
        } else {
            Rule::FieldNonconforming
        };
        self.report(rule, header, format!("repeats {field}"));
    }

    fn unknown_field(&mut self, header: &Header) {
        let name = header.name();
        let is_first_use = self.unknown_names.insert(name.to_ascii_lowercase());
        if !is_first_use {
            return;
        }
        if is_mime_header(header) {
            let fault = format!("{name} changes how Python reads the description");
            self.report(Rule::FieldNonconforming, header, fault);
        } else {
            let fault = format!("{} is not a known field", quote(name));
            self.report(Rule::FieldVersion, header, fault);
        }
    }

    fn license_file(&mut self, header: &Header) {
        if !self.is_at_least(LICENSE_FOLDER_SINCE) {
            return;
        }
        let file = header.value().trim();
        let fault = match self.distribution {
            Distribution::Wheel(WheelFiles { layout, names }) => {
                let path = layout.path(&format!("licenses/{file}"));
                // A member whose name starts with `./` counts too. That spelling gets its own finding.
                if names.get(&path).is_some() || names.get(&format!("./{path}")).is_some() {
                    return;
                }
                format!("the wheel has no {}", quote(&path))
            }
            #[cfg(feature = "code")]
            Distribution::Sdist { has_file, .. } if !has_file(file) => {
                format!("the sdist has no {}", quote(file))
            }
            _ => return,
        };
        self.report(Rule::LicenseFileMissing, header, fault);
    }

    fn report(&mut self, rule: Rule, header: &Header, fault: impl Display) {
        self.findings
            .push(Finding::inside(rule, self.path, header.line(), fault));
    }

    fn is_at_least(&self, version: FormatVersion) -> bool {
        self.version.is_some_and(|own| own >= version)
    }

    fn value(&mut self, field: Field, header: &'a Header) {
        let value = header.value();
        if decodes_differently(field, value) {
            let fault = format!(
                "{field} has an RFC 2047 encoded word, which uv decodes and pip does not: {}",
                quote(value)
            );
            self.report(Rule::MetadataSyntax, header, fault);
        }
        let limits = self.metadata.limits();
        match field {
            Field::MetadataVersion => self.metadata_version(header),
            Field::Name => self.name(header),
            Field::Version => self.version(header),
            Field::RequiresPython => self.requires_python(header),
            Field::RequiresDist => self.requirement(header),
            Field::ProvidesExtra => self.extra(header),

            Field::Summary if value.contains('\n') => {
                let fault = "Summary has more than one line";
                self.report(Rule::FieldNonconforming, header, fault);
            }
            // setuptools 38 to 40 wrote UNKNOWN for no value.
            Field::DescriptionContentType if value.trim() != "UNKNOWN" => {
                let content_type = parse_content_type(value, limits);
                self.parsed(Rule::FieldNonconforming, header, content_type);
            }
            Field::ProjectUrl => self.project_url(header),
            Field::ImportName | Field::ImportNamespace => self.import(field, header),
            // A second expression is reported as a repetition, and readers take the first.
            Field::LicenseExpression if self.counts[&field] == 1 => self.license_expression(header),
            Field::LicenseFile => self.license_file(header),
            _ => {}
        }
    }

    /// Checks the fields that refer to other fields.
    fn finish(mut self) {
        let metadata = self.metadata;
        for (header, result) in metadata.all(Field::Dynamic).zip(metadata.dynamic()) {
            if self.findings.is_full() {
                return;
            }
            self.parsed(Rule::FieldNonconforming, header, result);
        }
        for (header, import) in std::mem::take(&mut self.namespaces) {
            if import.name().is_empty() || self.import_names.contains(import.name()) {
                let fault =
                    "an Import-Namespace cannot be empty or also be listed as an Import-Name";
                self.report(Rule::FieldNonconforming, header, fault);
            }
        }
    }

    /// Returns a parsed value, or reports its error under `rule`.
    fn parsed<T>(
        &mut self,
        rule: Rule,
        header: &Header,
        result: Result<T, ParseError>,
    ) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let value = header.value();
        if let Some(limit) = error.limit() {
            let finding = Finding::inside(Rule::LimitExceeded, self.path, header.line(), error);
            self.findings.push(finding.with_limit(limit));
        } else if Field::from_name(header.name())
            .is_some_and(|field| decodes_differently(field, value))
        {
            // An RFC 2047 encoded word gets its own finding.
        } else if value.contains('\n') {
            let fault = format!("{error}; a line that starts with a space continues the field");
            self.report(rule, header, fault);
        } else {
            self.report(rule, header, error);
        }
        None
    }

    fn metadata_version(&mut self, header: &Header) {
        let result = header.value().parse::<FormatVersion>();
        let Some(version) = self.parsed(Rule::FieldInvalid, header, result) else {
            return;
        };
        if version.major() > 2 {
            let fault = format!(
                "Metadata-Version is {version}, and tools must refuse a major version above 2"
            );
            self.report(Rule::FieldInvalid, header, fault);
        } else if !is_specified(version) {
            let fault = format!("there is no metadata version {version}");
            self.report(Rule::FieldVersion, header, fault);
        }
    }

    fn report_divergence(&mut self, header: &Header, divergence: Option<Divergence>) {
        if let Some(divergence) = divergence {
            let fault = format!("{} {}", quote(header.value().trim()), divergence.words());
            self.report(Rule::InstallersDiffer, header, fault);
        }
    }

    fn name(&mut self, header: &Header) {
        let result = PackageName::parse_with(header.value(), self.metadata.limits());
        if let Some(name) = self.parsed(Rule::FieldInvalid, header, result)
            && name.as_str() == "UNKNOWN"
        {
            self.report_divergence(header, Some(Divergence::Unknown));
        }
    }

    fn version(&mut self, header: &Header) {
        let result = Version::parse_with(header.value(), self.metadata.limits());
        if let Some(version) = self.parsed(Rule::FieldInvalid, header, result) {
            self.report_divergence(header, divergence::of_version(version.as_str()));
        }
    }

    fn requires_python(&mut self, header: &Header) {
        let result = Specifiers::parse_with(header.value(), self.metadata.limits());
        if let Some(specifiers) = self.parsed(Rule::FieldInvalid, header, result) {
            self.report_divergence(header, divergence::of_specifiers(&specifiers));
        }
    }

    fn requirement(&mut self, header: &Header) {
        let result = Requirement::parse_with(header.value(), self.metadata.limits());
        let Some(requirement) = self.parsed(Rule::RequirementInvalid, header, result) else {
            return;
        };
        self.report_divergence(header, requirement.divergence());
        let Some(marker) = requirement.marker() else {
            return;
        };
        for extra in marker.extras() {
            if let Some(known) = &mut self.known_extras
                && !known.contains(extra)
            {
                known.insert(extra.to_owned());
                let fault = format!("the extra {} has no Provides-Extra", quote(extra));
                self.report(Rule::ExtraUndeclared, header, fault);
            }
        }
    }

    fn extra(&mut self, header: &Header) {
        let value = header.value();
        let result = PackageName::parse_with(value, self.metadata.limits());
        let Some(extra) = self.parsed(Rule::FieldNonconforming, header, result) else {
            return;
        };
        if self.is_at_least(NORMAL_EXTRAS_SINCE) && extra.normalized() != value {
            let fault = format!(
                "the extra {} must be written {} from metadata {NORMAL_EXTRAS_SINCE} on",
                quote(value),
                quote(extra.normalized())
            );
            self.report(Rule::FieldNonconforming, header, fault);
        }
    }

    fn project_url(&mut self, header: &Header) {
        let result = header.value().parse::<ProjectUrl>();
        let Some(url) = self.parsed(Rule::FieldNonconforming, header, result) else {
            return;
        };
        let earlier = self.urls_by_label.get(url.label());
        if earlier.is_some_and(|earlier| *earlier != url) {
            let fault = format!("the label {} has two URLs", quote(url.label()));
            self.report(Rule::FieldNonconforming, header, fault);
        }
        self.urls_by_label.insert(url.label().to_owned(), url);
    }

    fn import(&mut self, field: Field, header: &'a Header) {
        let result = header.value().parse::<ImportName>();
        let Some(import) = self.parsed(Rule::FieldNonconforming, header, result) else {
            return;
        };
        if field == Field::ImportName {
            self.import_names.insert(import.name().to_owned());
        } else {
            self.namespaces.push((header, import));
        }
    }

    fn license_expression(&mut self, header: &Header) {
        let result = LicenseExpression::parse_with(header.value(), self.metadata.limits());
        self.parsed(Rule::LicenseInvalid, header, result);
        if self.metadata.text(Field::License).is_some() {
            let fault = "License-Expression replaces License, and both are given";
            self.report(Rule::LicenseInvalid, header, fault);
        }
    }
}

fn declared_extras(metadata: &Metadata) -> Option<HashSet<String>> {
    if metadata.headers().is_hidden(Field::ProvidesExtra.name()) {
        return None;
    }
    let mut extras = HashSet::new();
    for header in metadata.all(Field::ProvidesExtra) {
        let extra = PackageName::unchecked(header.value().trim());
        extras.insert(extra.normalized().to_owned());
    }
    Some(extras)
}

/// Whether a specification defines this version of METADATA.
fn is_specified(version: FormatVersion) -> bool {
    matches!((version.major(), version.minor()), (1, 0..=2) | (2, 1..=6))
}

/// Whether a field decides what is installed, and has a value that pip and uv decode differently.
fn decodes_differently(field: Field, value: &str) -> bool {
    let decides = matches!(
        field,
        Field::Name
            | Field::Version
            | Field::RequiresDist
            | Field::RequiresPython
            | Field::ProvidesExtra
    );
    decides && value.contains("=?") && has_encoded_word(value)
}

/// Whether a header makes Python's email parser decode the body, or split it into parts.
fn is_mime_header(header: &Header) -> bool {
    if header.name().eq_ignore_ascii_case("Content-Type") {
        let value = header.value().to_ascii_lowercase();
        return value.starts_with("multipart/") || value.starts_with("message/");
    }
    header
        .name()
        .eq_ignore_ascii_case("Content-Transfer-Encoding")
}
