//! Spellings in the file name and in WHEEL that only pip reads.

use crate::format::{WheelFile, WheelName};
use crate::report::{Finding, Rule};
use crate::text::quote;

pub(crate) fn check_file_name(name: &WheelName) -> Option<Finding> {
    let fault = if let Some(build) = name.build()
        && !uv_reads_build_tag(build)
    {
        format!("the build tag {}", quote(build))
    } else if has_upper_case_tags(name) {
        "upper-case tags".to_owned()
    } else {
        return None;
    };
    let message = format!("the file name has {fault}, which pip reads and uv refuses");
    Some(Finding::new(Rule::InstallersDiffer, message))
}

fn uv_reads_build_tag(build: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
    let mut numbers = build.split(|c: char| !c.is_ascii_digit());
    let first_fits = numbers
        .next()
        .is_some_and(|digits| digits.parse::<u64>().is_ok());
    first_fits && build.chars().all(is_allowed)
}

/// uv passes over a tag that it does not know, so each part needs one in lower case.
fn has_upper_case_tags(name: &WheelName) -> bool {
    let has_upper_case = |tag: &str| tag.bytes().any(|byte| byte.is_ascii_uppercase());
    let mut parts = name.as_str().trim_end_matches(".whl").rsplit('-').take(3);
    parts.any(|part| part.split('.').all(has_upper_case))
}

pub(crate) fn check_wheel_file(file: &WheelFile, path: &str) -> Option<Finding> {
    const NAME: &str = "Wheel-Version";
    let header = file.headers().get(NAME)?;
    // Any other version has its own finding.
    if file.wheel_version()?.ok()?.major() != 1 {
        return None;
    }
    let spelling = if header.name() != NAME {
        header.name()
    } else if !header.value().trim().starts_with("1.") {
        header.value().trim()
    } else {
        return None;
    };
    let fault = format!(
        "pip reads the spelling {}, and uv refuses all but `{NAME}: 1.0`",
        quote(spelling)
    );
    let line = header.line();
    Some(Finding::inside(Rule::InstallersDiffer, path, line, fault))
}
