//! A METADATA file, with typed methods for its fields.

pub(super) mod field;
pub(crate) mod field_grammar;
pub(super) mod headers;
pub(super) mod license;
pub(crate) mod links;
pub(crate) mod meaning;

use crate::error::ParseError;
use crate::format::syntax::file::{DefectLog, FileText};
use crate::format::syntax::lines;
use crate::format::syntax::value::check_size;
use crate::format::{Defect, PackageName, Requirement, Specifiers, Version};
use crate::limits::{Limit, Limits};
use field::{Field, FormatVersion};
use field_grammar::{ImportName, ProjectUrl};
use headers::{Header, Headers};
use license::LicenseExpression;
use serde::{Serialize, Serializer};
use std::str::FromStr;
use std::sync::Arc;

/// A METADATA file of version 1.0 to 2.6.
///
/// The file is split and serialized as [`Headers`] are, except that the fields behind a byte order
/// mark are still read. Fields with a grammar have typed methods, where `None` means absent and
/// `Some(Err(_))` malformed. Other fields come from [`text`](Self::text) and
/// [`texts`](Self::texts). If a single-use field is repeated, the first value counts, as in pip.
///
/// ```
/// use truewheel::{Field, Metadata};
///
/// let metadata = Metadata::parse(b"Name: demo\nSummary: A demo\nRequires-Dist: idna>=2\n");
/// assert_eq!(metadata.name().transpose()?.unwrap().as_str(), "demo");
/// assert_eq!(metadata.text(Field::Summary).as_deref(), Some("A demo"));
/// for requirement in metadata.requires_dist() {
///     assert_eq!(requirement?.name().normalized(), "idna");
/// }
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    headers: Headers,
    /// The file's bytes, if they differ from the decoded text of `headers`.
    undecoded: Option<Arc<Vec<u8>>>,
    limits: Limits,
}

impl Metadata {
    /// Parses a file. It never fails: faults of syntax are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        Self::parse_with(bytes, &Limits::new())
    }

    /// Parses under other limits than the defaults, which the typed methods then obey too. It stops
    /// with a defect after [`Limit::Entries`] headers or [`Limit::Findings`] defects, and reads
    /// nothing of a file past [`Limit::Lines`].
    pub fn parse_with(bytes: &[u8], limits: &Limits) -> Self {
        Self::parse_owned(bytes.to_vec(), limits)
    }

    /// Like `parse_with`, without a copy.
    pub(crate) fn parse_owned(bytes: Vec<u8>, limits: &Limits) -> Self {
        let mut log = DefectLog::new(limits);
        let (text, original) = FileText::decode(bytes, Limit::MetadataSize, &mut log);
        Self {
            headers: Headers::split(&text, text.past_bom(), log),
            undecoded: original.map(Arc::new),
            limits: *limits,
        }
    }

    /// The limits that the file was parsed with, which its typed values obey too.
    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The line of a field's first header.
    pub(crate) fn line_of(&self, field: Field) -> Option<usize> {
        self.all(field).next().map(Header::line)
    }

    /// The bytes that were parsed, as an index serves them beside a wheel (PEP 658).
    pub fn as_bytes(&self) -> &[u8] {
        match &self.undecoded {
            Some(bytes) => bytes,
            None => self.headers.text().as_bytes(),
        }
    }

    /// The headers with their source text and lines, unknown ones included.
    pub fn headers(&self) -> &Headers {
        &self.headers
    }

    /// The syntax errors, sorted by line.
    pub fn defects(&self) -> &[Defect] {
        self.headers.defects()
    }

    /// The first value of a field, as [`texts`](Self::texts) gives them.
    pub fn text(&self, field: Field) -> Option<String> {
        self.texts(field).next()
    }

    /// Every value of a field, unfolded and trimmed. Empty values and the `UNKNOWN` of
    /// distutils are left out.
    pub fn texts(&self, field: Field) -> impl Iterator<Item = String> {
        self.all(field)
            .map(Header::unfolded)
            .filter(|text| has_value(text))
    }

    pub(crate) fn all(&self, field: Field) -> impl Iterator<Item = &Header> {
        self.headers.get_all(field.name())
    }

    fn parsed<T: FromStr>(&self, field: Field) -> impl Iterator<Item = Result<T, T::Err>> {
        self.all(field).map(|header| header.value().parse())
    }

    fn parsed_with<T>(
        &self,
        field: Field,
        parse: fn(&str, &Limits) -> Result<T, ParseError>,
    ) -> impl Iterator<Item = Result<T, ParseError>> {
        self.all(field)
            .map(move |header| parse(header.value(), self.limits()))
    }

    /// `Metadata-Version`.
    pub fn metadata_version(&self) -> Option<Result<FormatVersion, ParseError>> {
        self.parsed(Field::MetadataVersion).next()
    }

    /// `Name`.
    pub fn name(&self) -> Option<Result<PackageName, ParseError>> {
        self.parsed_with(Field::Name, PackageName::parse_with)
            .next()
    }

    /// `Version`.
    pub fn version(&self) -> Option<Result<Version, ParseError>> {
        self.parsed_with(Field::Version, Version::parse_with).next()
    }

    /// The description from the body, or else from the `Description` header, unfolded and with LF
    /// line ends.
    pub fn description(&self) -> Option<String> {
        let body = self.headers.body().trim();
        if !has_value(body) {
            return self.text(Field::Description);
        }
        let mut description = String::with_capacity(body.len() + 1);
        for line in lines::without_ends(body) {
            description.push_str(line);
            description.push('\n');
        }
        Some(lines::trimmed(description))
    }

    /// `Keywords`, split at commas, or at spaces if there is no comma. A value past
    /// [`Limit::ValueSize`] is not split.
    pub fn keywords(&self) -> Vec<String> {
        let text = self.text(Field::Keywords).unwrap_or_default();
        if check_size(&text, self.limits()).is_err() {
            return vec![text];
        }
        if !text.contains(',') {
            return text.split_whitespace().map(str::to_owned).collect();
        }
        text.split(',')
            .map(str::trim)
            .filter(|keyword| !keyword.is_empty())
            .map(str::to_owned)
            .collect()
    }

    /// The fields that `Dynamic` names.
    pub fn dynamic(&self) -> impl Iterator<Item = Result<Field, ParseError>> {
        self.all(Field::Dynamic)
            .map(|header| dynamic_field(header.value()))
    }

    /// `License-Expression`.
    pub fn license_expression(&self) -> Option<Result<LicenseExpression, ParseError>> {
        self.parsed_with(Field::LicenseExpression, LicenseExpression::parse_with)
            .next()
    }

    /// `Requires-Dist`.
    pub fn requires_dist(&self) -> impl Iterator<Item = Result<Requirement, ParseError>> {
        self.parsed_with(Field::RequiresDist, Requirement::parse_with)
    }

    /// `Requires-Python`.
    pub fn requires_python(&self) -> Option<Result<Specifiers, ParseError>> {
        self.parsed_with(Field::RequiresPython, Specifiers::parse_with)
            .next()
    }

    /// `Provides-Extra`.
    pub fn provides_extra(&self) -> impl Iterator<Item = Result<PackageName, ParseError>> {
        self.parsed_with(Field::ProvidesExtra, PackageName::parse_with)
    }

    /// `Project-URL`.
    pub fn project_urls(&self) -> impl Iterator<Item = Result<ProjectUrl, ParseError>> {
        self.parsed(Field::ProjectUrl)
    }

    /// `Import-Name`.
    pub fn import_names(&self) -> impl Iterator<Item = Result<ImportName, ParseError>> {
        self.parsed(Field::ImportName)
    }

    /// `Import-Namespace`.
    pub fn import_namespaces(&self) -> impl Iterator<Item = Result<ImportName, ParseError>> {
        self.parsed(Field::ImportNamespace)
    }
}

impl Serialize for Metadata {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.headers.serialize(serializer)
    }
}

fn dynamic_field(value: &str) -> Result<Field, ParseError> {
    match Field::from_name(value.trim()) {
        None | Some(Field::MetadataVersion | Field::Name | Field::Version) => {
            let reason = "it must name a field other than Metadata-Version, Name and Version";
            Err(ParseError::new("dynamic field", value, reason))
        }
        Some(field) => Ok(field),
    }
}

/// distutils writes `UNKNOWN` for a field that has no value.
fn has_value(text: &str) -> bool {
    !matches!(text, "" | "UNKNOWN")
}
