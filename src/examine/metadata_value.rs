//! The rules for the value of each field of METADATA. Each value is parsed once.

use crate::error::ParseError;
use crate::format::divergence::{self, Divergence};
use crate::format::field_grammar::{content_type_with, has_encoded_word};
use crate::format::{
    Field, FormatVersion, Header, ImportName, LicenseExpression, Metadata, PackageName, ProjectUrl,
    Requirement, Specifiers, Version,
};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;

/// From this version on, an extra must be declared in its normal form.
const NORMAL_EXTRAS_SINCE: FormatVersion = FormatVersion::new(2, 3);

pub(super) struct ValueCheck<'a> {
    metadata: &'a Metadata,
    path: &'a str,
    pub version: Option<FormatVersion>,
    pub findings: &'a mut Findings,
    /// Those that are declared, and those that were reported. `None` if the declarations are behind
    /// a fault of syntax.
    known_extras: Option<HashSet<String>>,
    urls_by_label: HashMap<String, ProjectUrl>,
    import_names: HashSet<String>,
    namespaces: Vec<Namespace<'a>>,
    has_license_expression: bool,
}

/// An Import-Namespace, which can be judged only after the last Import-Name.
struct Namespace<'a> {
    header: &'a Header,
    import: ImportName,
}

impl<'a> ValueCheck<'a> {
    pub fn new(metadata: &'a Metadata, path: &'a str, findings: &'a mut Findings) -> Self {
        Self {
            metadata,
            path,
            version: metadata.metadata_version().and_then(Result::ok),
            findings,
            known_extras: declared_extras(metadata),
            urls_by_label: HashMap::new(),
            import_names: HashSet::new(),
            namespaces: Vec::new(),
            has_license_expression: false,
        }
    }

    pub fn report(&mut self, rule: Rule, header: &Header, fault: impl Display) {
        self.findings
            .push(Finding::inside(rule, self.path, header.line(), fault));
    }

    pub fn is_at_least(&self, version: FormatVersion) -> bool {
        self.version.is_some_and(|own| own >= version)
    }

    pub fn check(&mut self, field: Field, header: &'a Header) {
        let value = header.value();
        if decodes_differently(field, value) {
            let fault = format!(
                "{field} has an RFC 2047 word, which uv decodes and pip does not: {}",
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
                self.report(
                    Rule::FieldNonconforming,
                    header,
                    "Summary has more than one line",
                );
            }
            // setuptools 38 to 40 wrote UNKNOWN for no value.
            Field::DescriptionContentType if value.trim() != "UNKNOWN" => {
                let content_type = content_type_with(value, limits);
                self.parsed(Rule::FieldNonconforming, header, content_type);
            }
            Field::ProjectUrl => self.project_url(header),
            Field::ImportName | Field::ImportNamespace => self.import(field, header),
            Field::LicenseExpression => self.license_expression(header),
            _ => {}
        }
    }

    /// Checks the fields that speak of other fields.
    pub fn finish(mut self) {
        let metadata = self.metadata;
        for (header, result) in metadata.all(Field::Dynamic).zip(metadata.dynamic()) {
            if self.findings.is_full() {
                return;
            }
            self.parsed(Rule::FieldNonconforming, header, result);
        }
        for Namespace { header, import } in std::mem::take(&mut self.namespaces) {
            if import.name().is_empty() || self.import_names.contains(import.name()) {
                let fault = "an Import-Namespace cannot be empty, or an Import-Name too";
                self.report(Rule::FieldNonconforming, header, fault);
            }
        }
    }

    /// The value, or `None` with a finding under `rule`.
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
            // The encoded word has its finding.
        } else if value.contains('\n') {
            let fault = format!("{error}; a line that starts with a space continues the field");
            self.report(rule, header, fault);
        } else {
            self.report(rule, header, error);
        }
        None
    }

    fn metadata_version(&mut self, header: &Header) {
        let Some(version) = self.parsed(
            Rule::FieldInvalid,
            header,
            header.value().parse::<FormatVersion>(),
        ) else {
            return;
        };
        if version.major() > 2 {
            let fault =
                format!("Metadata-Version is {version}, and tools must refuse a major above 2");
            self.report(Rule::FieldInvalid, header, fault);
        } else if !is_specified(version) {
            self.report(
                Rule::FieldVersion,
                header,
                format!("there is no metadata version {version}"),
            );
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
        let Some(extra) = self.parsed(
            Rule::FieldNonconforming,
            header,
            PackageName::parse_with(value, self.metadata.limits()),
        ) else {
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
        let Some(url) = self.parsed(
            Rule::FieldNonconforming,
            header,
            header.value().parse::<ProjectUrl>(),
        ) else {
            return;
        };
        if self
            .urls_by_label
            .get(url.label())
            .is_some_and(|earlier| *earlier != url)
        {
            let fault = format!("the label {} has two URLs", quote(url.label()));
            self.report(Rule::FieldNonconforming, header, fault);
        }
        self.urls_by_label.insert(url.label().to_owned(), url);
    }

    fn import(&mut self, field: Field, header: &'a Header) {
        let Some(import) = self.parsed(
            Rule::FieldNonconforming,
            header,
            header.value().parse::<ImportName>(),
        ) else {
            return;
        };
        if field == Field::ImportName {
            self.import_names.insert(import.name().to_owned());
        } else {
            self.namespaces.push(Namespace { header, import });
        }
    }

    fn license_expression(&mut self, header: &Header) {
        // A second one is reported as a repetition, and readers take the first.
        if self.has_license_expression {
            return;
        }
        self.has_license_expression = true;
        let result = LicenseExpression::parse_with(header.value(), self.metadata.limits());
        self.parsed(Rule::LicenseInvalid, header, result);
        if self.metadata.text(Field::License).is_some() {
            self.report(
                Rule::LicenseInvalid,
                header,
                "License-Expression replaces License, and both are given",
            );
        }
    }
}

fn declared_extras(metadata: &Metadata) -> Option<HashSet<String>> {
    if metadata.headers().is_hidden(Field::ProvidesExtra.name()) {
        return None;
    }
    let mut extras = HashSet::new();
    for header in metadata.all(Field::ProvidesExtra) {
        extras.insert(
            PackageName::unchecked(header.value().trim())
                .normalized()
                .to_owned(),
        );
    }
    Some(extras)
}

/// Whether a specification defines this version of METADATA.
pub(super) fn is_specified(version: FormatVersion) -> bool {
    matches!((version.major(), version.minor()), (1, 0..=2) | (2, 1..=6))
}

/// Whether pip and uv read a value that decides what is installed in different ways.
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
