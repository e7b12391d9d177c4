//! The findings about an original wheel, as its distribution's report takes them over.

use crate::audit::tally::Tally;
use crate::report::{Finding, Rule};
use foldhash::HashSet;

pub(crate) struct WheelFinding {
    pub finding: Finding,
    /// Where the member that it is about is installed, as other findings would name that file.
    pub installed_label: Option<String>,
}

/// What makes two findings say the same.
#[derive(PartialEq, Eq, Hash)]
struct Statement<'a> {
    rule: Rule,
    label: Option<&'a str>,
    expected: Option<&'a str>,
    actual: Option<&'a str>,
}

impl<'a> Statement<'a> {
    fn of(finding: &'a Finding, label: Option<&'a str>) -> Self {
        Self {
            rule: finding.rule(),
            label,
            expected: finding.expected(),
            actual: finding.actual(),
        }
    }
}

/// Leaves out what an installed file has inherited from the wheel, and is reported for already:
/// a start-up hook, say, or a wrong row that pip has copied.
pub(super) fn not_yet_said(wheel_findings: Vec<WheelFinding>, tally: &Tally) -> Vec<Finding> {
    if wheel_findings.is_empty() {
        return Vec::new();
    }
    let said: HashSet<Statement<'_>> = tally
        .findings
        .iter()
        .map(|finding| Statement::of(finding, finding.path()))
        .collect();
    let mut news = Vec::new();
    for candidate in wheel_findings {
        let label = candidate.installed_label.as_deref();
        if label.is_none() || !said.contains(&Statement::of(&candidate.finding, label)) {
            news.push(candidate.finding);
        }
    }
    news
}
