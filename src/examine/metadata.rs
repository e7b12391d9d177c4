//! The rules for METADATA.

use super::documents::Layout;
use super::paths::NameIndex;
use crate::error::ParseError;
use crate::format::field_grammar::{content_type, has_encoded_word};
use crate::format::{
    DefectKind, Field, FormatVersion, Header, ImportName, LicenseExpression, Metadata, PackageName,
    ProjectUrl, Requirement, Specifiers, Version,
};
use crate::limits::Limits;
use crate::report::{Finding, Rule};
use crate::text::quote;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;

pub(super) fn check(
    metadata: &Metadata,
    layout: &Layout,
    index: &NameIndex<'_>,
    limits: &Limits,
    findings: &mut Vec<Finding>,
) {
    let version = metadata.metadata_version().and_then(Result::ok);
    let mut check = Check {
        metadata,
        version,
        path: layout.path("METADATA"),
        limits,
        findings,
    };
    check.syntax();
    check.presence();
    check.requirements();
    check.urls_and_imports();
    check.licenses(layout, index);
    for header in metadata.headers().iter() {
        check.value(header);
    }
}

struct Check<'a> {
    metadata: &'a Metadata,
    version: Option<FormatVersion>,
    path: String,
    limits: &'a Limits,
    findings: &'a mut Vec<Finding>,
}

impl Check<'_> {
    fn report(&mut self, rule: Rule, header: &Header, fault: impl Display) {
        self.findings
            .push(Finding::inside(rule, &self.path, header.line(), fault));
    }

    /// Reports a value that does not parse, unless an encoded word in it is already a finding.
    fn parsed<T>(
        &mut self,
        rule: Rule,
        header: &Header,
        result: Result<T, ParseError>,
    ) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(error) if error.is_too_deep() => self.report(Rule::LimitExceeded, header, error),
            Err(_) if decodes_differently(header) => {}
            Err(error) if header.value().contains('\n') => {
                self.report(
                    rule,
                    header,
                    format_args!("{error}; a line that starts with a space continues the field"),
                );
            }
            Err(error) => self.report(rule, header, error),
        }
        None
    }

    fn is_from(&self, major: u32, minor: u32) -> bool {
        self.version
            .is_some_and(|version| version >= FormatVersion::new(major, minor))
    }

    fn syntax(&mut self) {
        let defects = self.metadata.defects().iter();
        self.findings.extend(
            defects.map(|defect| Finding::from_defect(Rule::MetadataSyntax, &self.path, defect)),
        );
        for header in self
            .metadata
            .headers()
            .iter()
            .filter(|header| decodes_differently(header))
        {
            let fault = format!(
                "{} has an RFC 2047 word, which uv decodes and pip does not: {}",
                header.name(),
                quote(header.value())
            );
            self.report(Rule::MetadataSyntax, header, fault);
        }
    }

    /// Fields that are missing, repeated, unknown or too new.
    fn presence(&mut self) {
        let headers = self.metadata.headers();
        for field in [Field::MetadataVersion, Field::Name, Field::Version] {
            if headers.get(field.name()).is_none() && !headers.is_hidden(field.name()) {
                let remark = if headers.body_has(field.name()) {
                    " before the empty line that ends the headers"
                } else {
                    ""
                };
                self.findings.push(Finding::about(
                    Rule::FieldMissing,
                    &self.path,
                    format_args!("has no {field}{remark}"),
                ));
            }
        }
        let mut counts: HashMap<String, usize> = HashMap::new();
        for header in headers.iter() {
            let count = counts
                .entry(header.name().to_ascii_lowercase())
                .and_modify(|count| *count += 1)
                .or_insert(1);
            match (Field::from_name(header.name()), *count) {
                (None, 1) if is_mime_header(header) => {
                    self.report(
                        Rule::FieldNonconforming,
                        header,
                        format_args!("{} changes how Python reads the description", header.name()),
                    );
                }
                (None, 1) => self.report(
                    Rule::FieldVersion,
                    header,
                    format_args!("{} is not a known field", quote(header.name())),
                ),
                (Some(field), 1) => {
                    // A version that does not exist has its own note.
                    if let Some(version) = self
                        .version
                        .filter(|version| exists(*version) && *version < field.since())
                    {
                        self.report(
                            Rule::FieldVersion,
                            header,
                            format_args!(
                                "{field} came with metadata {}, and this is {version}",
                                field.since()
                            ),
                        );
                    }
                }
                (Some(field), 2) if !field.is_multiple() => {
                    let vital = matches!(
                        field,
                        Field::MetadataVersion
                            | Field::Name
                            | Field::Version
                            | Field::RequiresPython
                    );
                    self.report(
                        if vital {
                            Rule::FieldInvalid
                        } else {
                            Rule::FieldNonconforming
                        },
                        header,
                        format_args!("repeats {field}"),
                    );
                }
                _ => {}
            }
        }
        if let Some(header) = self.metadata.all(Field::Description).next()
            && !headers.body().trim().is_empty()
            && !self
                .metadata
                .defects()
                .iter()
                .any(|defect| defect.kind() == DefectKind::StrayLine)
        {
            self.report(
                Rule::FieldNonconforming,
                header,
                "there is a Description field, and another description in the body",
            );
        }
        for (header, result) in self
            .metadata
            .all(Field::Dynamic)
            .zip(self.metadata.dynamic())
        {
            self.parsed(Rule::FieldNonconforming, header, result);
        }
    }

    /// The grammars that concern one header alone.
    fn value(&mut self, header: &Header) {
        let value = header.value();
        match Field::from_name(header.name()) {
            Some(Field::MetadataVersion) => {
                match self.parsed(Rule::FieldInvalid, header, value.parse::<FormatVersion>()) {
                    Some(version) if version.major() > 2 => {
                        self.report(
                            Rule::FieldInvalid,
                            header,
                            format_args!(
                                "Metadata-Version is {version}, and tools must refuse a major above 2"
                            ),
                        );
                    }
                    Some(version) if !exists(version) => self.report(
                        Rule::FieldVersion,
                        header,
                        format_args!("there is no metadata version {version}"),
                    ),
                    _ => {}
                }
            }
            Some(Field::Name) => {
                _ = self.parsed(Rule::FieldInvalid, header, value.parse::<PackageName>())
            }
            Some(Field::Version) => {
                _ = self.parsed(Rule::FieldInvalid, header, value.parse::<Version>())
            }
            Some(Field::RequiresPython) => {
                _ = self.parsed(Rule::FieldInvalid, header, value.parse::<Specifiers>())
            }
            Some(Field::Summary) if value.contains('\n') => self.report(
                Rule::FieldNonconforming,
                header,
                "Summary has more than one line",
            ),
            // setuptools 38 to 40 wrote UNKNOWN for no value.
            Some(Field::DescriptionContentType) if value.trim() != "UNKNOWN" => {
                self.parsed(Rule::FieldNonconforming, header, content_type(value));
            }
            Some(Field::ProvidesExtra) => {
                let extra = self.parsed(
                    Rule::FieldNonconforming,
                    header,
                    value.parse::<PackageName>(),
                );
                if let Some(extra) =
                    extra.filter(|extra| self.is_from(2, 3) && extra.normalized() != value)
                {
                    let fault = format!(
                        "the extra {} must be written {} from metadata 2.3 on",
                        quote(value),
                        quote(extra.normalized())
                    );
                    self.report(Rule::FieldNonconforming, header, fault);
                }
            }
            _ => {}
        }
    }

    fn requirements(&mut self) {
        let declared = self
            .metadata
            .all(Field::ProvidesExtra)
            .map(|header| PackageName::unchecked(header.value().trim()));
        let mut known: HashSet<String> = declared
            .map(|extra| extra.normalized().to_owned())
            .collect();
        let extras_hidden = self
            .metadata
            .headers()
            .is_hidden(Field::ProvidesExtra.name());
        for header in self.metadata.all(Field::RequiresDist) {
            let requirement = self.parsed(
                Rule::RequirementInvalid,
                header,
                Requirement::parse_with(header.value(), self.limits),
            );
            for extra in requirement
                .iter()
                .filter_map(Requirement::marker)
                .flat_map(|marker| marker.extras())
            {
                if !extras_hidden && known.insert(extra.to_owned()) {
                    self.report(
                        Rule::ExtraUndeclared,
                        header,
                        format_args!("the extra {} has no Provides-Extra", quote(extra)),
                    );
                }
            }
        }
    }

    fn urls_and_imports(&mut self) {
        let mut labels: HashMap<String, ProjectUrl> = HashMap::new();
        for (header, result) in self
            .metadata
            .all(Field::ProjectUrl)
            .zip(self.metadata.project_urls())
        {
            if let Some(url) = self.parsed(Rule::FieldNonconforming, header, result)
                && labels
                    .insert(url.label().to_owned(), url.clone())
                    .is_some_and(|earlier| earlier != url)
            {
                self.report(
                    Rule::FieldNonconforming,
                    header,
                    format_args!("the label {} has two URLs", quote(url.label())),
                );
            }
        }
        let mut names = HashSet::new();
        for field in [Field::ImportName, Field::ImportNamespace] {
            for header in self.metadata.all(field) {
                let Some(import) = self.parsed(
                    Rule::FieldNonconforming,
                    header,
                    header.value().parse::<ImportName>(),
                ) else {
                    continue;
                };
                if field == Field::ImportName {
                    names.insert(import.name().to_owned());
                } else if import.name().is_empty() || names.contains(import.name()) {
                    self.report(
                        Rule::FieldNonconforming,
                        header,
                        "an Import-Namespace cannot be empty, or an Import-Name too",
                    );
                }
            }
        }
    }

    fn licenses(&mut self, layout: &Layout, index: &NameIndex<'_>) {
        if let Some(header) = self.metadata.all(Field::LicenseExpression).next() {
            self.parsed(
                Rule::LicenseInvalid,
                header,
                LicenseExpression::parse_with(header.value(), self.limits),
            );
            if self.metadata.text(Field::License).is_some() {
                self.report(
                    Rule::LicenseInvalid,
                    header,
                    "License-Expression replaces License, and both are given",
                );
            }
        }
        for header in self.metadata.all(Field::LicenseFile) {
            let path = layout.path(&format!("licenses/{}", header.value().trim()));
            if self.is_from(2, 4) && index.get(&path).is_none() {
                self.report(
                    Rule::LicenseFileMissing,
                    header,
                    format_args!("the wheel has no {}", quote(&path)),
                );
            }
        }
    }
}

fn exists(version: FormatVersion) -> bool {
    matches!((version.major(), version.minor()), (1, 0..=2) | (2, 1..=6))
}

fn decodes_differently(header: &Header) -> bool {
    use Field::{Name, ProvidesExtra, RequiresDist, RequiresPython, Version};
    header.value().contains("=?")
        && matches!(
            Field::from_name(header.name()),
            Some(Name | Version | RequiresDist | RequiresPython | ProvidesExtra)
        )
        && has_encoded_word(header.value())
}

fn is_mime_header(header: &Header) -> bool {
    let value = header.value().to_ascii_lowercase();
    header
        .name()
        .eq_ignore_ascii_case("Content-Transfer-Encoding")
        || (header.name().eq_ignore_ascii_case("Content-Type")
            && (value.starts_with("multipart/") || value.starts_with("message/")))
}
