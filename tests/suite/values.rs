//! The parsers of single values. tests/differential compares them with Python on far more input.

use crate::seeded;
use proptest::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::fmt::Debug;
use std::str::FromStr;
use truewheel::format::{
    FormatVersion, ImportName, LicenseExpression, MarkerError, Operator, PackageName, ParseError,
    ProjectUrl, Specifier, Tag, TagSet,
};
use truewheel::{
    Field, Limit, Limits, Marker, MarkerEnvironment, MarkerVariable, Requirement, Rule, Specifiers,
    SupportedTags, Version, WheelName,
};

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

#[test]
fn versions_sort_as_pep_440_says() {
    let ascending = "1.dev0 1a1.dev1 1a1 1a1.post0 1b1 1rc1 1 1+a 1+a.1 1+1 1.post0.dev0 1-1 1.0.0.0.1 1.0.1 1.65535 1.65536 18446744073709551616 1!0";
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
            && "cp39-abi3-x.y".parse::<Tag>().is_err()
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

#[test]
fn a_version_has_parts() {
    let version = version("v2!1.02-RC.3.post4.dev5+Ubuntu_01");
    assert_eq!((version.epoch(), version.release()), (2, vec![1, 2]));
    assert_eq!(
        [version.major(), version.minor(), version.micro()],
        [1, 2, 0]
    );
    assert_eq!(version.pre().unwrap().to_string(), "rc3");
    assert_eq!((version.post(), version.dev()), (Some(4), Some(5)));
    assert_eq!(version.local().as_deref(), Some("ubuntu.1"));
    assert_eq!(version.public().normalized(), "2!1.2rc3.post4.dev5");
    assert_eq!(version.base().normalized(), "2!1.2");
}

#[test]
fn specifiers_give_their_clauses_as_written() {
    let specifiers: Specifiers = "<2, != 1.5.*,===odd,".parse().unwrap();
    let [less, wildcard, arbitrary] = &Vec::from_iter(&specifiers)[..] else {
        panic!("{specifiers} has three clauses");
    };
    assert_eq!(less.operator(), Operator::Less);
    assert_eq!(wildcard.version_text(), "1.5.*");
    assert_eq!(wildcard.version(), Some(&version("1.5")));
    assert_eq!(arbitrary.version(), None);
}

#[test]
fn needless_parentheses_and_repeats_do_not_change_an_expression() {
    let license = |text: &str| text.parse::<LicenseExpression>().unwrap();
    let flat = license("0BSD AND ISC AND MIT");
    assert_eq!(license("((MIT AND (ISC AND MIT)) AND 0BSD)"), flat);
    assert_eq!(license("(MIT AND ISC OR ISC AND MIT) AND 0BSD"), flat);
    assert_ne!(license("(MIT OR ISC) AND 0BSD"), flat);
}

fn linux() -> MarkerEnvironment {
    MarkerEnvironment::new()
        .with(MarkerVariable::PythonVersion, "3.10")
        .with(MarkerVariable::PythonFullVersion, "3.10.0+")
        .with(MarkerVariable::SysPlatform, "linux")
        .with_extra("A_b".parse().unwrap())
        .with_dependency_group("dev".parse().unwrap())
}

fn evaluate(marker: &str) -> Result<bool, MarkerError> {
    marker.parse::<Marker>().unwrap().evaluate(&linux())
}

#[test]
fn markers_compare_versions_as_versions_and_the_rest_as_text() {
    for (marker, holds) in [
        ("python_version > '3.9'", true),
        ("'3.9' > python_version", false),
        ("python_full_version == '3.10.*'", true),
        ("python_version in '3.100'", true),
        ("sys_platform > 'a'", false),
        ("'lin' in sys_platform", true),
        ("extra == 'a.B' and 'DEV' in dependency_groups", true),
        ("extra == 'c' and extra == 'd' or 'a-b' in extras", true),
        ("extra == 'c' and (extra == 'd' or 'a-b' in extras)", false),
    ] {
        assert_eq!(evaluate(marker), Ok(holds), "{marker}");
    }
}

#[test]
fn a_marker_without_a_value_is_an_error_and_never_false() {
    let error = evaluate("sys_platform == 'linux' or os_name == 'nt'").unwrap_err();
    assert_eq!(error.missing_variable(), Some(MarkerVariable::OsName));
    for marker in [
        "sys_platform ~= 'linux'",
        "'a' == 'a'",
        r"sys_platform == '\x6cinux'",
    ] {
        assert_eq!(evaluate(marker).unwrap_err().missing_variable(), None);
    }
}

#[test]
fn a_set_of_tags_ranks_as_its_best_tag() {
    let supported = SupportedTags::cpython(3, 12, ["new", "old"]).unwrap();
    let rank = |tags: &str| supported.rank(&tags.parse().unwrap());
    let best_first = [
        "cp312-cp312-new.other",
        "cp312-cp312-old",
        "cp312-abi3-old",
        "cp38-abi3-new",
        "py3-none-old",
        "py2.py3-none-any",
    ];
    assert!(
        best_first
            .map(|tags| rank(tags).unwrap())
            .is_sorted_by(|a, b| a < b)
    );
    for tags in ["cp313-abi3-new", "cp312-cp312t-new", "py2-none-any"] {
        assert_eq!(rank(tags), None, "{tags}");
    }
    assert!(SupportedTags::cpython(3, 12, ["linux-x86_64"]).is_err());
}

/// Tags that no dotted form stands for.
fn uneven_tags() -> TagSet {
    let tags = ["py3-none-any", "cp39-abi3-win32"].map(|tag| tag.parse().unwrap());
    TagSet::from_iter(tags)
}

#[test]
fn tags_without_a_dotted_form_display_as_a_list() {
    assert_eq!(uneven_tags().to_string(), "cp39-abi3-win32, py3-none-any");
}

#[track_caller]
fn assert_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, json: Value) {
    assert_eq!(serde_json::to_value(&value).unwrap(), json);
    assert_eq!(serde_json::from_value::<T>(json).unwrap(), value);
}

#[track_caller]
fn assert_serialized_as_written<T>(text: &str)
where
    T: FromStr<Err = ParseError> + Serialize + DeserializeOwned + PartialEq + Debug,
{
    assert_round_trip(text.parse::<T>().unwrap(), json!(text));
    assert!(serde_json::from_value::<T>(json!("/")).is_err());
}

#[test]
fn values_are_serialized_as_their_text_and_checked_when_read() {
    assert_serialized_as_written::<Field>("Requires-Dist");
    assert_serialized_as_written::<FormatVersion>("2.4");
    assert_serialized_as_written::<ImportName>("a.b; private");
    assert_serialized_as_written::<LicenseExpression>("mit OR 0bsd");
    assert_serialized_as_written::<Marker>("os.name=='nt'");
    assert_serialized_as_written::<MarkerVariable>("sys_platform");
    assert_serialized_as_written::<Operator>("~=");
    assert_serialized_as_written::<PackageName>("Zope.X");
    assert_serialized_as_written::<ProjectUrl>("Home, https://example.org");
    assert_serialized_as_written::<Requirement>("A[x] (>=1) ; extra == 'y'");
    assert_serialized_as_written::<Specifier>("!= 1.*");
    assert_serialized_as_written::<Specifiers>("<2, >=1");
    assert_serialized_as_written::<Tag>("py3-none-any");
    assert_serialized_as_written::<Version>("v1.0-RC.1");
    assert_serialized_as_written::<WheelName>("A-1-2-py2.py3-none-any.whl");
}

#[test]
fn values_with_parts_are_serialized_as_those() {
    let tags = json!(["cp39-abi3-win32", "py3-none-any"]);
    assert_round_trip(uneven_tags(), tags.clone());
    assert_round_trip(
        SupportedTags::from_iter(uneven_tags().iter().cloned()),
        tags,
    );
    assert_round_trip(version("1b2").pre(), json!({"kind": "b", "number": 2}));
    let environment = json!({
        "python_version": "3.10", "python_full_version": "3.10.0+", "sys_platform": "linux",
        "extras": ["A_b"], "dependency_groups": ["dev"],
    });
    assert_round_trip(linux(), environment);
}

#[test]
fn a_value_that_needed_higher_limits_is_still_read_back() {
    let text = format!("a{}", ">1,".repeat(30_000));
    let error = text.parse::<Requirement>().unwrap_err();
    assert_eq!(error.limit(), Some(Limit::ValueSize));
    let limits = Limits::new().with(Limit::ValueSize, 1 << 20);
    assert_round_trip(
        Requirement::parse_with(&text, &limits).unwrap(),
        json!(text),
    );
}
