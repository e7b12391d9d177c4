//! Small sources that would be costly without the budget.

use crate::package::{Package, parse_in};
use crate::source::parse;
use pysource::{Budget, Detail, Lookup, Sources, Unparsed};

#[test]
fn a_docstring_costs_no_more_than_a_token() {
    let source = format!("'''{}'''", "Text. ".repeat(100_000));
    assert!(
        parse_in(
            Detail::Definitions,
            "m.py",
            source.as_bytes(),
            &Budget::new(100)
        )
        .is_ok()
    );
}

#[test]
fn what_is_kept_or_gone_over_again_is_charged_beside_the_tokens() {
    let many = |part: &str| part.repeat(2_000);
    for source in [
        format!("import a{}", many(",a")),
        format!("def f[a{}](): pass", many(",a")),
        format!("[a for a{} in b {}]", many(",a"), "if a ".repeat(300)),
        format!(
            "class A:\n def f(a{}): pass\n{}",
            many(",a"),
            (0..500).map(|n| format!(" g{n} = f\n")).collect::<String>()
        ),
        format!("class A:\n {}[{}]", "__slots__ = ".repeat(300), many("0,")),
        format!("{}[{}]", "lambda: ".repeat(300), many("f(),")),
        format!("{}{}", "from os import *\n".repeat(300), many("f()\n")),
        format!("{}'{}'{}", "f'{".repeat(100), many("\\a"), "}'".repeat(100)),
    ] {
        let found = parse_in(
            Detail::Definitions,
            "m.py",
            source.as_bytes(),
            &Budget::new(20_000),
        );
        assert_eq!(found.unwrap_err(), Unparsed::OverBudget, "{source:.30}");
    }
}

#[test]
fn a_long_table_of_lambdas_is_not_deep() {
    assert!(parse(format!("[{}]", "lambda a, b: a + b, ".repeat(2_000))).is_ok());
    let chain = format!("{}1", "lambda a, b: ".repeat(2_000));
    assert_eq!(parse(chain).unwrap_err(), Unparsed::TooDeep);
}

#[test]
fn aliases_of_nested_classes_do_not_multiply() {
    let mut source = "class N:\n x = 1\n".to_owned();
    for _ in 0..40 {
        let body: String = source.lines().map(|line| format!(" {line}\n")).collect();
        source = format!("class N:\n{body} a = N\n b = N\n c = N\n");
    }
    let (first, second) = (parse(&source).unwrap(), parse(&source).unwrap());
    assert!(first.definitions == second.definitions);
}

#[test]
fn a_chain_behind_an_unclosed_f_string_does_not_overflow_the_stack() {
    let source = format!("f'''{{a'''\n{}1", "1+".repeat(100_000));
    assert!(matches!(parse(source), Err(Unparsed::Syntax(_))));
}

#[test]
fn nothing_is_absent_once_the_budget_is_spent() {
    let names: String = (0..1_000).map(|n| format!("n{n} = 1\n")).collect();
    let stars = "from names import *\n".repeat(100);
    for (budget, is_enough) in [(1_000_000, true), (100_000, false)] {
        let package = Package::new(&[("names.py", &names), ("hub.py", &stars)], budget);
        let found = package.resolver().find_name("hub", "gone");
        assert_eq!(matches!(found, Lookup::Absent(_)), is_enough);
        assert_eq!(package.budget().is_spent(), !is_enough);
    }
}
