//! The rules for WHEEL.

use super::parsed_files::limit_defect;
use crate::format::{DefectKind, FormatVersion, Header, WheelFile, WheelName};
use crate::report::{Finding, Findings, Rule};
use crate::text::{quote, some_of};
use std::fmt::Display;

const WHEEL_VERSION: &str = "Wheel-Version";
const ROOT_IS_PURELIB: &str = "Root-Is-Purelib";
const BUILD: &str = "Build";
const TAG: &str = "Tag";

pub(super) fn check(
    file: &WheelFile,
    path: &str,
    file_name: Option<&WheelName>,
    findings: &mut Findings,
) {
    findings.extend(file.defects().iter().map(|defect| {
        let rule = match defect.kind() {
            DefectKind::NotUtf8 | DefectKind::ByteOrderMark => Rule::WheelInvalid,
            _ => Rule::WheelNonconforming,
        };
        Finding::from_defect(rule, path, defect)
    }));
    if limit_defect(file.defects()).is_some() {
        return;
    }
    let check = WheelFileCheck {
        file,
        path,
        file_name,
    };
    findings.extend(check.wheel_version());
    findings.extend(check.root_is_purelib());
    for field in [WHEEL_VERSION, ROOT_IS_PURELIB, BUILD] {
        findings.extend(check.repetition(field));
    }
    findings.extend(check.dotted_tag());
    findings.extend(check.build());
    findings.extend(check.tags());
}

struct WheelFileCheck<'a> {
    file: &'a WheelFile,
    path: &'a str,
    file_name: Option<&'a WheelName>,
}

impl WheelFileCheck<'_> {
    fn at_header(&self, rule: Rule, header: &Header, fault: impl Display) -> Finding {
        Finding::inside(rule, self.path, header.line(), fault)
    }

    /// A finding at the first line of a field, or about its absence if there is none.
    fn at_field(&self, rule: Rule, field: &str, fault: impl Display) -> Finding {
        match self.file.headers().get(field) {
            Some(header) => self.at_header(rule, header, fault),
            None => self.absence(rule, field),
        }
    }

    fn absence(&self, rule: Rule, field: &str) -> Finding {
        let fault = if self.file.headers().body_has(field) {
            format!("has its {field} after the empty or stray line that ends the headers")
        } else {
            format!("has no {field}")
        };
        Finding::about(rule, self.path, fault)
    }

    /// Whether a syntax error, which gets its own finding, keeps a field from being read.
    fn is_hidden(&self, field: &str) -> bool {
        self.file.headers().is_hidden(field)
    }

    fn wheel_version(&self) -> Option<Finding> {
        let version = match self.file.wheel_version() {
            Some(Ok(version)) => version,
            Some(Err(error)) => {
                return Some(self.at_field(Rule::WheelInvalid, WHEEL_VERSION, error));
            }
            None => return Some(self.absence(Rule::WheelInvalid, WHEEL_VERSION)),
        };
        if version == FormatVersion::new(1, 0) {
            return None;
        }
        let rule = if version.major() <= 1 {
            Rule::WheelNonconforming
        } else {
            Rule::WheelInvalid
        };
        let fault = format!("Wheel-Version is {version}, and only 1.0 is specified");
        Some(self.at_field(rule, WHEEL_VERSION, fault))
    }

    fn root_is_purelib(&self) -> Option<Finding> {
        match self.file.root_is_purelib() {
            Some(Ok(_)) => None,
            Some(Err(error)) => {
                Some(self.at_field(Rule::WheelNonconforming, ROOT_IS_PURELIB, error))
            }
            None if self.is_hidden(ROOT_IS_PURELIB) => None,
            None => Some(self.absence(Rule::WheelNonconforming, ROOT_IS_PURELIB)),
        }
    }

    fn repetition(&self, field: &str) -> Option<Finding> {
        let second = self.file.headers().get_all(field).nth(1)?;
        let fault = format!("repeats {field}");
        Some(self.at_header(Rule::WheelNonconforming, second, fault))
    }

    fn dotted_tag(&self) -> Option<Finding> {
        let mut tags = self.file.headers().get_all(TAG);
        let dotted = tags.find(|header| header.value().contains('.'))?;
        let fault = format!(
            "the Tag {} combines several tags with dots; each tag needs its own Tag line",
            quote(dotted.value().trim())
        );
        Some(self.at_header(Rule::WheelNonconforming, dotted, fault))
    }

    fn build(&self) -> Option<Finding> {
        let named = self.file_name?.build();
        let declared = self.file.build();
        if named == declared || self.is_hidden(BUILD) {
            return None;
        }
        let fault = "Build does not match the build tag in the file name";
        let finding = self.at_field(Rule::WheelNonconforming, BUILD, fault);
        Some(finding.with_values(named.unwrap_or("none"), declared.unwrap_or("none")))
    }

    fn tags(&self) -> Option<Finding> {
        let declared = match self.file.tags() {
            Ok(tags) => tags,
            Err(error) => {
                return Some(match error.limit() {
                    Some(limit) => self
                        .at_field(Rule::LimitExceeded, TAG, error)
                        .with_limit(limit),
                    None => self.at_field(Rule::TagMismatch, TAG, error),
                });
            }
        };
        let named = self.file_name?.tags();
        if declared == *named || self.is_hidden(TAG) {
            return None;
        }
        let listed = if declared.is_empty() {
            "none".to_owned()
        } else {
            some_of(declared.iter())
        };
        let fault = "the Tag lines do not match the tags in the file name";
        let finding = self.at_field(Rule::TagMismatch, TAG, fault);
        Some(finding.with_values(named.dotted(), listed))
    }
}
