//! Syntax that an allowed Python lacks, and a Requires-Python that allows none.

use super::wheel_model::Reached;
use crate::check::subject::Subject;
use crate::format::Field;
use crate::python::Unparsed;
use crate::report::{Finding, Findings, Rule};
use crate::text::{quote, shorten};

const LONGEST_MESSAGE: usize = 160;

pub(super) fn check(reached: &[Reached<'_>], subject: &Subject<'_>, findings: &mut Findings) {
    findings.extend(no_python_fits(subject));
    let oldest_minor = subject.pythons.oldest_minor();
    for module in reached {
        if let Err(cause) = module.parsed {
            findings.extend(unparsed(module, cause, oldest_minor.is_some()));
        }
    }
    findings.extend(oldest_minor.and_then(|minor| newest_syntax(reached, minor)));
}

fn no_python_fits(subject: &Subject<'_>) -> Option<Finding> {
    let header = subject
        .report
        .metadata()?
        .all(Field::RequiresPython)
        .next()?;
    let value = quote(header.value().trim());
    let fault = if subject.pythons.required.is_empty() {
        format!("no version of Python meets {value}")
    } else if subject.pythons.allowed.is_empty() {
        format!("{value} excludes every Python that the wheel's tags name")
    } else {
        return None;
    };
    let path = subject.wheel.layout.path("METADATA");
    Some(Finding::inside(
        Rule::PythonTooNew,
        &path,
        header.line(),
        fault,
    ))
}

fn unparsed(module: &Reached<'_>, cause: &Unparsed, is_for_python_3: bool) -> Option<Finding> {
    let passed_over = |why: &str| Finding::about(Rule::NotExamined, module.path, why);
    Some(match cause {
        Unparsed::Damaged | Unparsed::PastAllowance => return None,
        Unparsed::NotUtf8 => passed_over("is not UTF-8"),
        Unparsed::PastLimit(excess) => passed_over(&excess.to_string()).with_limit(excess.limit),
        Unparsed::Syntax { message, line } if is_for_python_3 => {
            let message = shorten(message, LONGEST_MESSAGE);
            let fault = format!("no Python 3 accepts this: {message}");
            module.finding(Rule::PythonTooNew, *line, fault)
        }
        Unparsed::Syntax { .. } => passed_over("is not in the syntax of Python 3.7 or later"),
    })
}

/// One finding, since one line of metadata mends them all.
fn newest_syntax(reached: &[Reached<'_>], oldest_minor: u8) -> Option<Finding> {
    let mut uses = Vec::new();
    for module in reached {
        if let Ok(parsed) = module.parsed {
            uses.extend(parsed.new_syntax.as_ref().map(|syntax| (module, syntax)));
        }
    }
    let (module, syntax) = uses
        .iter()
        .rev()
        .max_by_key(|(_, syntax)| syntax.since_minor)?;
    let fault = format!(
        "Python 3.{oldest_minor} is allowed, but this came with 3.{}: {}",
        syntax.since_minor,
        shorten(&syntax.what, LONGEST_MESSAGE)
    );
    let finding = module.finding(Rule::PythonTooNew, syntax.line, fault);
    Some(finding.likewise(uses.len() - 1, "module"))
}
