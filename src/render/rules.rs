//! The text of `explain`.

use super::options::{BOLD, Options, level_style};
use crate::report::Rule;
use std::io::{self, Write};

/// Writes what a rule means and what to do about it.
pub fn rule_text(out: &mut dyn Write, rule: Rule, options: &Options) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        options.paint(
            level_style(rule.level()),
            format!("{}[{rule}]", rule.level())
        )
    )?;
    writeln!(out, "  {}", rule.meaning())?;
    writeln!(out, "  {} {}", options.paint(BOLD, "help:"), rule.help())
}

/// Writes every rule on a line, under its topic.
pub fn rules_text(out: &mut dyn Write, options: &Options) -> io::Result<()> {
    for (index, rules) in Rule::ALL
        .chunk_by(|a, b| a.topic() == b.topic())
        .enumerate()
    {
        writeln!(
            out,
            "{}{}",
            if index > 0 { "\n" } else { "" },
            options.paint(BOLD, rules[0].topic())
        )?;
        for rule in rules {
            let level = options.paint(level_style(rule.level()), format!("{:7}", rule.level()));
            writeln!(out, "  {rule:24} {level} {}", rule.meaning())?;
        }
    }
    Ok(())
}
