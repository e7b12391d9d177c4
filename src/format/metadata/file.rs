use crate::error::ParseError;
use crate::format::{
    Defect, Field, FormatVersion, Header, Headers, ImportName, LicenseExpression, PackageName,
    ProjectUrl, Requirement, Specifiers, Version, lines,
};
use crate::limits::Limits;
use std::str::FromStr;

/// A METADATA file of version 1.0 to 2.6.
///
/// It is split as [`Headers`] are, except that the fields behind a byte order mark are still read. Fields with a
/// grammar have typed methods, where `None` means absent and `Some(Err(_))` malformed. Free-text fields come
/// from [`text`](Self::text) and [`texts`](Self::texts). Of a repeated single-use field the first counts, as for pip.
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
/// # Ok::<(), truewheel::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    headers: Headers,
    source: Box<[u8]>,
    limits: Limits,
}

impl Metadata {
    /// Parses a file. It never fails: faults of syntax are in [`defects`](Self::defects).
    pub fn parse(bytes: &[u8]) -> Self {
        Self::parse_with(bytes, &Limits::new())
    }

    /// Parses under other limits than the defaults. Passing one is a defect.
    pub fn parse_with(bytes: &[u8], limits: &Limits) -> Self {
        Self {
            headers: Headers::parse_past_bom(bytes, limits),
            source: bytes.into(),
            limits: *limits,
        }
    }

    /// The limits that it was parsed with, which its typed values obey too.
    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The very bytes that were parsed, as an index serves them beside a wheel (PEP 658).
    pub fn as_bytes(&self) -> &[u8] {
        &self.source
    }

    /// The headers with their source text and lines, unknown ones included.
    pub fn headers(&self) -> &Headers {
        &self.headers
    }

    /// The faults of syntax, by line.
    pub fn defects(&self) -> &[Defect] {
        self.headers.defects()
    }

    /// The first value of a field, as [`texts`](Self::texts) gives them.
    pub fn text(&self, field: Field) -> Option<String> {
        self.texts(field).next()
    }

    /// Every value of a field, unfolded and trimmed. Empty values and the `UNKNOWN` of distutils are left out.
    pub fn texts(&self, field: Field) -> impl Iterator<Item = String> {
        self.all(field)
            .map(Header::unfolded)
            .filter(|text| is_given(text))
    }

    pub(crate) fn all(&self, field: Field) -> impl Iterator<Item = &Header> {
        self.headers.get_all(field.name())
    }

    fn parsed<T: FromStr>(&self, field: Field) -> impl Iterator<Item = Result<T, T::Err>> {
        self.all(field).map(|header| header.value().parse())
    }

    /// `Metadata-Version`.
    pub fn metadata_version(&self) -> Option<Result<FormatVersion, ParseError>> {
        self.parsed(Field::MetadataVersion).next()
    }

    /// `Name`.
    pub fn name(&self) -> Option<Result<PackageName, ParseError>> {
        self.parsed(Field::Name).next()
    }

    /// `Version`.
    pub fn version(&self) -> Option<Result<Version, ParseError>> {
        self.all(Field::Version)
            .map(|header| Version::parse_with(header.value(), self.limits()))
            .next()
    }

    /// The description from the body, or else from the `Description` header, unfolded and with LF line ends.
    pub fn description(&self) -> Option<String> {
        let body = Vec::from_iter(lines::without_ends(self.headers.body())).join("\n");
        Some(body.trim().to_owned())
            .filter(|text| is_given(text))
            .or_else(|| self.text(Field::Description))
    }

    /// `Keywords`, split at commas, or at spaces if there is no comma.
    pub fn keywords(&self) -> Vec<String> {
        let text = self.text(Field::Keywords).unwrap_or_default();
        let commas = text.contains(',');
        let words = text
            .split(|c: char| if commas { c == ',' } else { c.is_whitespace() })
            .map(str::trim);
        words
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect()
    }

    /// The fields that `Dynamic` names.
    pub fn dynamic(&self) -> impl Iterator<Item = Result<Field, ParseError>> {
        self.all(Field::Dynamic)
            .map(|header| match Field::from_name(header.value().trim()) {
                None | Some(Field::MetadataVersion | Field::Name | Field::Version) => {
                    let reason =
                        "it must name a field other than Metadata-Version, Name and Version";
                    Err(ParseError::new("dynamic field", header.value(), reason))
                }
                Some(field) => Ok(field),
            })
    }

    /// `License-Expression`.
    pub fn license_expression(&self) -> Option<Result<LicenseExpression, ParseError>> {
        self.all(Field::LicenseExpression)
            .map(|header| LicenseExpression::parse_with(header.value(), self.limits()))
            .next()
    }

    /// `Requires-Dist`, under the default [`Limit::Nesting`](crate::Limit::Nesting).
    pub fn requires_dist(&self) -> impl Iterator<Item = Result<Requirement, ParseError>> {
        self.all(Field::RequiresDist)
            .map(|header| Requirement::parse_with(header.value(), self.limits()))
    }

    /// `Requires-Python`.
    pub fn requires_python(&self) -> Option<Result<Specifiers, ParseError>> {
        self.all(Field::RequiresPython)
            .map(|header| Specifiers::parse_with(header.value(), self.limits()))
            .next()
    }

    /// `Provides-Extra`.
    pub fn provides_extra(&self) -> impl Iterator<Item = Result<PackageName, ParseError>> {
        self.parsed(Field::ProvidesExtra)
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

fn is_given(text: &str) -> bool {
    !matches!(text, "" | "UNKNOWN")
}
