//! The text of `explain`.

use super::options::{BOLD, Options, group_style, level_style};
use crate::diff::{AlertFilter, AlertKind};
use crate::report::{Help, Rule};
use std::io::{self, Write};

/// Writes what a rule means and what to do about it.
pub fn rule_text(out: &mut dyn Write, rule: Rule, options: &Options) -> io::Result<()> {
    let level = rule.level();
    let title = format!("{level}[{rule}]");
    writeln!(out, "{}", options.paint(level_style(level), title))?;
    writeln!(out, "  {}", rule.meaning())?;
    let help = options.help(Help::OfRule(rule));
    writeln!(out, "  {}", options.help_line(help))
}

/// Writes every rule on a line, under its topic.
pub fn rules_text(out: &mut dyn Write, options: &Options) -> io::Result<()> {
    let topics = Rule::ALL.chunk_by(|a, b| a.topic() == b.topic());
    for (index, rules) in topics.enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        writeln!(out, "{}", options.paint(BOLD, rules[0].topic()))?;
        for rule in rules {
            let level = options.paint(level_style(rule.level()), format!("{:7}", rule.level()));
            writeln!(out, "  {rule:24} {level} {}", rule.meaning())?;
        }
    }
    Ok(())
}

/// Writes what an alert means and what to do about it. For a group or `any`, lists the matching alerts instead.
pub fn alerts_text(out: &mut dyn Write, filter: AlertFilter, options: &Options) -> io::Result<()> {
    if let AlertFilter::Kind(kind) = filter {
        let title = format!("{}[{kind}]", kind.group());
        writeln!(out, "{}", options.paint(group_style(kind.group()), title))?;
        writeln!(out, "  {}", kind.meaning())?;
        return writeln!(out, "  {}", options.help_line(kind.help()));
    }
    writeln!(out, "{}", options.paint(BOLD, "Alerts of diff and review"))?;
    for kind in AlertKind::ALL.iter().filter(|kind| filter.matches(**kind)) {
        let group = options.paint(group_style(kind.group()), format!("{:8}", kind.group()));
        writeln!(out, "  {kind:26} {group} {}", kind.meaning())?;
    }
    Ok(())
}
