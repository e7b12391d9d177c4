//! The text of `explain`.

use super::options::{BOLD, Options, level_style};
use crate::report::{Help, Rule};
use std::io::{self, Write};

/// Writes what a rule means and what to do about it.
pub fn rule_text(out: &mut dyn Write, rule: Rule, options: &Options) -> io::Result<()> {
    let level = rule.level();
    writeln!(
        out,
        "{}",
        options.paint(level_style(level), format!("{level}[{rule}]"))
    )?;
    writeln!(out, "  {}", rule.meaning())?;
    writeln!(
        out,
        "  {} {}",
        options.paint(BOLD, "help:"),
        options.help(Help::OfRule(rule))
    )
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
