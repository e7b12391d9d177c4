//! The parsers of single values. tests/differential compares them with Python on far more input.

use crate::seeded;
use proptest::prelude::*;
use truewheel::{LicenseExpression, Marker, Requirement, Rule, Specifiers, Version, WheelName};

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

#[test]
fn versions_sort_as_pep_440_says() {
    let ascending = "1.dev0 1a1.dev1 1a1 1a1.post0 1b1 1rc1 1 1+a 1+a.1 1+1 1.post0.dev0 1-1 1.0.1 18446744073709551616 1!0";
    assert!(ascending.split(' ').map(version).is_sorted_by(|a, b| a < b));
    assert_eq!(version(" V01.0.0-Alpha "), version("1a0"));
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn the_normal_form_is_stable(text in r"v?([0-2]!)?[0-9]{1,2}(\.[0-9]){0,2}([-_.]?(a|BETA|c)[0-9]?)?(\.?(post|r)[0-9])?(-dev)?(\+[a-z0-9]{1,2})?") {
        let normal = version(&text).normalized();
        prop_assert_eq!(version(&normal), version(&text));
        prop_assert_eq!(version(&normal).normalized(), normal);
    }
}

#[test]
fn specifiers_admit_what_pep_440_says() {
    let cases = [
        ("~=1.4", "1.9", "2.0"),
        ("==1.0.*", "1", "1.1"),
        ("<2", "1.9rc1", "2.0rc1"),
        (">1", "1.0.1", "1.post1"),
        ("==1", "1.0+cpu", "1.post0"),
        (">=1,!=3,", "2", "3.0"),
    ];
    for (text, inside, outside) in cases {
        let specifiers: Specifiers = text.parse().unwrap();
        assert!(
            specifiers.contains(&version(inside)) && !specifiers.contains(&version(outside)),
            "{text}"
        );
    }
}

#[test]
fn requirements_are_accepted_as_by_packaging() {
    for text in [
        "a ()",
        "a>=1,",
        "a===odd",
        "a[] @ rel/path",
        "a;os.name=='x'or(extra!='y')",
        "a>=18446744073709551616",
    ] {
        assert!(text.parse::<Requirement>().is_ok(), "{text}");
    }
    for text in [
        "",
        "a>=1.*",
        "a~=1",
        "a>=1+x",
        "a,>=1",
        "a===é, <2",
        "a[x,]",
        "a @ u; os_name=='x'",
        "a; os_name",
        "a; nonsense=='x'",
        "a\n>=1",
        r"a; os_name=='\'",
    ] {
        assert!(text.parse::<Requirement>().is_err(), "{text}");
    }
}

#[test]
fn a_url_is_not_expanded() {
    assert_eq!(
        "a @ https://example.org/${HOME}"
            .parse::<Requirement>()
            .unwrap()
            .url(),
        Some("https://example.org/${HOME}")
    );
}

#[test]
fn markers_compare_by_meaning() {
    let marker = |text: &str| text.parse::<Marker>().unwrap();
    assert_eq!(
        marker("(os.name=='a' and extra=='X_y') and 'b'==sys_platform"),
        marker(r#"sys_platform == "b" and extra == "x-y" and os_name == "a""#)
    );
    assert_ne!(
        marker("os_name=='a' or os_name=='b' and extra=='x'"),
        marker("(os_name=='a' or os_name=='b') and extra=='x'")
    );
    assert!(marker("(os_name=='a' or os_name=='b') and extra=='x'").needs_extra());
    assert!(
        !marker("os_name=='a' or extra=='x'").needs_extra() && !marker("extra!='x'").needs_extra()
    );
}

#[test]
fn licence_expressions_follow_pep_639() {
    let parse = str::parse::<LicenseExpression>;
    assert_eq!(
        parse("(mit or GPL-2.0+ with classpath-exception-2.0)").unwrap(),
        parse("GPL-2.0+ WITH Classpath-exception-2.0 OR MIT").unwrap()
    );
    for text in [
        "MIT/Apache-2.0",
        "NOASSERTION",
        "DocumentRef-a:LicenseRef-b",
        "MIT AND",
        "(MIT) WITH LLVM-exception",
    ] {
        assert!(parse(text).is_err(), "{text}");
    }
}

#[test]
fn file_names_have_parts() {
    let name: WheelName = "A.b-1.0-2fix-cp39-abi3-x.y.whl".parse().unwrap();
    assert_eq!(
        (name.name().normalized(), name.build()),
        ("a-b", Some("2fix"))
    );
    assert_eq!(
        Vec::from_iter(name.tags().iter().map(|tag| tag.platform())),
        ["x", "y"]
    );
    assert!(
        name.tags().contains(&"CP39-abi3-y".parse().unwrap())
            && "cp39-abi3-x.y".parse::<truewheel::Tag>().is_err()
    );
    for text in [
        "a-1-py3-none-any.WHL",
        "a-b-1-py3-none-any.whl",
        "a__b-1-py3-none-any.whl",
        "a-1-2\n-py3-none-any.whl",
        "a-1-py3--any.whl",
    ] {
        assert!(text.parse::<WheelName>().is_err(), "{text}");
    }
}

#[test]
fn a_mistyped_rule_gets_a_suggestion() {
    assert_eq!(
        "hash_mismach".parse::<Rule>().unwrap_err().to_string(),
        "unknown rule `hash_mismach`; did you mean `hash-mismatch`?"
    );
}
