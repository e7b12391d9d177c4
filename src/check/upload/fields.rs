//! The values in METADATA or PKG-INFO that PyPI refuses.

use super::classifiers;
use crate::format::{Field, FormatVersion, Header, Metadata, ProjectUrl, Requirement, Version};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use foldhash::HashSet;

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
            "{field} in metadata {version}, since the field was added in {}",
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
        Field::Classifier => classifiers::refusal(value)?,
        Field::AuthorEmail | Field::MaintainerEmail if is_invalid_address(value) => {
            "the email address"
        }
        Field::HomePage | Field::DownloadUrl if is_invalid_url(value) => "the URL",
        Field::ProjectUrl if is_invalid_url(value.parse::<ProjectUrl>().ok()?.url()) => {
            "the URL in"
        }
        Field::RequiresDist | Field::ProvidesDist | Field::ObsoletesDist => {
            match Requirement::parse_with(value, metadata.limits()) {
                Ok(requirement) if requirement.url().is_some() => "the direct URL dependency",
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
    // A name before an address needs angle brackets around the address.
    if address.contains(char::is_whitespace) && !address.contains('"') {
        return true;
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
