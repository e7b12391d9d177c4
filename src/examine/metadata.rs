//! The rules for METADATA as a whole: its syntax, and fields that are missing, repeated, unknown or
//! too new.

use super::documents::passed_limit;
use super::layout::Layout;
use super::metadata_value::{ValueCheck, is_specified};
use super::names::NameIndex;
use crate::cancel::Interruption;
use crate::error::Result;
use crate::format::{DefectKind, Field, FormatVersion, Header, Metadata};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use std::collections::{HashMap, HashSet};
use std::path::Path;

const REQUIRED_FIELDS: [Field; 3] = [Field::MetadataVersion, Field::Name, Field::Version];
/// From this version on, licence files have a fixed place in the wheel (PEP 639).
const LICENSE_FOLDER_SINCE: FormatVersion = FormatVersion::new(2, 4);

/// Where a METADATA file is.
#[derive(Clone, Copy)]
pub(crate) enum MetadataPlace<'a> {
    InWheel {
        layout: &'a Layout,
        names: &'a NameIndex<'a>,
    },
    /// Without its wheel, so that the files that it names cannot be looked for.
    Alone,
}

/// `target` is for the error if the run is interrupted.
pub(crate) fn check_metadata(
    metadata: &Metadata,
    place: MetadataPlace<'_>,
    interruption: &Interruption,
    target: &Path,
    findings: &mut Findings,
) -> Result<()> {
    let path = match place {
        MetadataPlace::InWheel { layout, .. } => layout.path("METADATA"),
        MetadataPlace::Alone => "METADATA".to_owned(),
    };
    let defects = metadata.defects().iter();
    findings
        .extend(defects.map(|defect| Finding::from_defect(Rule::MetadataSyntax, &path, defect)));
    if passed_limit(metadata.defects()).is_some() {
        return Ok(());
    }
    for field in REQUIRED_FIELDS {
        findings.extend(check_presence(metadata, field, &path));
    }
    findings.extend(check_description(metadata, &path));

    let mut check = FieldCheck {
        values: ValueCheck::new(metadata, &path, findings),
        place,
        counts: HashMap::new(),
        unknown_names: HashSet::new(),
    };
    for header in metadata.headers().iter() {
        interruption.check(target)?;
        if check.values.findings.is_full() {
            return Ok(());
        }
        match Field::from_name(header.name()) {
            Some(field) => check.known_field(field, header),
            None => check.unknown_field(header),
        }
    }
    check.values.finish();
    Ok(())
}

fn check_presence(metadata: &Metadata, field: Field, path: &str) -> Option<Finding> {
    let headers = metadata.headers();
    // A hidden field is behind a fault of syntax, which has its finding.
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
    Some(Finding::inside(
        Rule::FieldNonconforming,
        path,
        header.line(),
        fault,
    ))
}

struct FieldCheck<'a> {
    values: ValueCheck<'a>,
    place: MetadataPlace<'a>,
    counts: HashMap<Field, usize>,
    /// In lower case.
    unknown_names: HashSet<String>,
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
        self.values.check(field, header);
        if field == Field::LicenseFile {
            self.license_file(header);
        }
    }

    fn first_use(&mut self, field: Field, header: &Header) {
        // A version that does not exist has its own note.
        if let Some(version) = self.values.version
            && is_specified(version)
            && version < field.since()
        {
            let fault = format!(
                "{field} came with metadata {}, and this is {version}",
                field.since()
            );
            self.values.report(Rule::FieldVersion, header, fault);
        }
    }

    fn repetition(&mut self, field: Field, header: &Header) {
        let is_vital = REQUIRED_FIELDS.contains(&field) || field == Field::RequiresPython;
        let rule = if is_vital {
            Rule::FieldInvalid
        } else {
            Rule::FieldNonconforming
        };
        self.values.report(rule, header, format!("repeats {field}"));
    }

    fn unknown_field(&mut self, header: &Header) {
        let name = header.name();
        let is_first_use = self.unknown_names.insert(name.to_ascii_lowercase());
        if !is_first_use {
            return;
        }
        if is_mime_header(header) {
            let fault = format!("{name} changes how Python reads the description");
            self.values.report(Rule::FieldNonconforming, header, fault);
        } else {
            self.values.report(
                Rule::FieldVersion,
                header,
                format!("{} is not a known field", quote(name)),
            );
        }
    }

    fn license_file(&mut self, header: &Header) {
        let MetadataPlace::InWheel { layout, names } = self.place else {
            return;
        };
        if !self.values.is_at_least(LICENSE_FOLDER_SINCE) {
            return;
        }
        let path = layout.path(&format!("licenses/{}", header.value().trim()));
        // A member that starts with `./` is there too, and has its own finding.
        if names.get(&path).is_none() && names.get(&format!("./{path}")).is_none() {
            let fault = format!("the wheel has no {}", quote(&path));
            self.values.report(Rule::LicenseFileMissing, header, fault);
        }
    }
}

fn is_mime_header(header: &Header) -> bool {
    if header.name().eq_ignore_ascii_case("Content-Type") {
        let value = header.value().to_ascii_lowercase();
        return value.starts_with("multipart/") || value.starts_with("message/");
    }
    header
        .name()
        .eq_ignore_ascii_case("Content-Transfer-Encoding")
}
