//! The values in METADATA or PKG-INFO that PyPI refuses.

use crate::format::{Field, FormatVersion, Header, Metadata, ProjectUrl, Requirement, Version};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use foldhash::HashSet;
use trove_classifiers::Classifier;

const METADATA_VERSIONS: [&str; 8] = ["1.0", "1.1", "1.2", "2.1", "2.2", "2.3", "2.4", "2.5"];
const LONGEST_SUMMARY: usize = 512;
/// No address under these top-level domains can receive mail.
const RESERVED_DOMAINS: [&str; 6] = ["arpa", "invalid", "local", "localhost", "onion", "test"];

/// Checks each field, skipping `faulty_lines`, which already have an error or a warning.
pub(super) fn check(
    metadata: &Metadata,
    path: &str,
    faulty_lines: &HashSet<usize>,
    findings: &mut Findings,
) {
    let version = metadata.metadata_version().and_then(Result::ok);
    let mut seen = HashSet::default();
    for header in metadata.headers().iter() {
        let Some(field) = Field::from_name(header.name()) else {
            continue;
        };
        let is_first_use = seen.insert(field);
        // Old tools write `UNKNOWN` for a missing value, and PyPI drops it.
        if faulty_lines.contains(&header.line()) || header.value().trim() == "UNKNOWN" {
            continue;
        }
        let too_new = version
            .filter(|_| is_first_use)
            .and_then(|version| newer_than(version, field));
        if let Some(fault) = too_new.or_else(|| refusal(field, header, metadata)) {
            let fault = format!("PyPI refuses {fault}");
            findings.push(Finding::inside(
                Rule::UploadRefused,
                path,
                header.line(),
                fault,
            ));
        }
    }
}

fn newer_than(version: FormatVersion, field: Field) -> Option<String> {
    // twine drops License-File from old metadata, since setuptools wrote it for years.
    let is_refused = version < field.since()
        && field != Field::LicenseFile
        && METADATA_VERSIONS.contains(&&*version.to_string());
    is_refused.then(|| {
        format!(
            "{field} in metadata {version}, since it came with {}",
            field.since()
        )
    })
}

fn refusal(field: Field, header: &Header, metadata: &Metadata) -> Option<String> {
    let value = header.unfolded();
    let value = value.trim();
    let what = match field {
        Field::MetadataVersion if !METADATA_VERSIONS.contains(&value) => "the metadata version",
        Field::Version if value.parse::<Version>().ok()?.is_local() => "the local version",
        Field::Summary if value.chars().count() > LONGEST_SUMMARY => {
            return Some(format!(
                "a Summary of more than {LONGEST_SUMMARY} characters"
            ));
        }
        Field::Classifier if value.starts_with("Private ::") => "the private classifier",
        Field::Classifier if !may_be_known_classifier(value) => "the unknown classifier",
        Field::AuthorEmail | Field::MaintainerEmail if is_invalid_address(value) => "the address",
        Field::HomePage | Field::DownloadUrl if is_invalid_url(value) => "the URL",
        Field::ProjectUrl if is_invalid_url(value.parse::<ProjectUrl>().ok()?.url()) => {
            "the URL in"
        }
        Field::RequiresDist | Field::ProvidesDist | Field::ObsoletesDist => {
            match Requirement::parse_with(value, metadata.limits()) {
                Ok(requirement) if requirement.url().is_some() => "the dependency by URL",
                Err(_) if field != Field::RequiresDist => "the invalid requirement",
                _ => return None,
            }
        }
        Field::DescriptionContentType if has_misspelled_variant(value) => {
            "the letter case of the variant in"
        }
        Field::LicenseFile if value.contains("..") => "the `..` in",
        _ => return None,
    };
    Some(format!("{what} {}", quote(value)))
}

/// Whether PyPI rejects an email field. PyPI validates a single address, but not a list of several.
fn is_invalid_address(value: &str) -> bool {
    let address = match value.rsplit_once('<') {
        Some((_, rest)) => rest.trim_end_matches('>').trim(),
        None => value,
    };
    if address.is_empty() || value.contains([',', '(', ';']) {
        return false;
    }
    let top_domain = address
        .rsplit_once('@')
        .and_then(|(_, domain)| domain.rsplit_once('.'));
    top_domain.is_none_or(|(_, top)| RESERVED_DOMAINS.contains(&top))
}

fn is_invalid_url(value: &str) -> bool {
    let (scheme, _) = value.split_once(':').unwrap_or_default();
    !value.is_empty() && !matches!(&*scheme.to_ascii_lowercase(), "http" | "https")
}

fn has_misspelled_variant(content_type: &str) -> bool {
    let variant = content_type
        .split(';')
        .find_map(|part| part.trim().strip_prefix("variant="));
    variant.is_some_and(|variant| !matches!(variant.trim_matches('"'), "GFM" | "CommonMark"))
}

/// The classifiers that PyPI added after the list in `trove_classifiers` was made, except new version numbers.
const NEWER_CLASSIFIERS: [&str; 17] = [
    "Environment :: Cygwin (MS Windows)",
    "Framework :: InvenTree",
    "Framework :: Litestar",
    "Framework :: Pyodide",
    "Natural Language :: Armenian",
    "Natural Language :: Estonian",
    "Natural Language :: Yiddish",
    "Programming Language :: Python :: Free Threading",
    "Programming Language :: Python :: Free Threading :: 1 - Unstable",
    "Programming Language :: Python :: Free Threading :: 2 - Beta",
    "Programming Language :: Python :: Free Threading :: 3 - Stable",
    "Programming Language :: Python :: Free Threading :: 4 - Resilient",
    "Programming Language :: Python :: Implementation :: GraalPy",
    "Programming Language :: Zig",
    "Topic :: Scientific/Engineering :: Instrument Drivers",
    "Topic :: Scientific/Engineering :: Instrument Drivers :: IVI Conformant",
    "Topic :: Scientific/Engineering :: Quantum Computing",
];

/// New version numbers come every month, so any number is accepted below a known classifier.
fn may_be_known_classifier(classifier: &str) -> bool {
    let is_version = |text: &str| text.split('.').all(|number| number.parse::<u8>().is_ok());
    match classifier.rsplit_once(" :: ") {
        Some((parent, last)) if is_version(last) => is_listed(classifier) || is_listed(parent),
        _ => is_listed(classifier),
    }
}

fn is_listed(classifier: &str) -> bool {
    classifier.parse::<Classifier>().is_ok() || NEWER_CLASSIFIERS.contains(&classifier)
}
