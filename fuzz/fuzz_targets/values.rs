//! Every single-value grammar parses without a panic, and a value's own text parses to an equal
//! value.
#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;
use truewheel::format::{ImportName, LicenseExpression, PackageName, ProjectUrl, TagSet};
use truewheel::{
    Hash, Marker, MarkerEnvironment, MarkerVariable, Requirement, Specifiers, Version, WheelName,
};

fn round_trip<T: FromStr + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let value: T = text.parse().ok()?;
    assert_eq!(value.to_string().parse().ok().as_ref(), Some(&value));
    Some(value)
}

/// A marker lacks no variable where all of them have a value, however odd.
fn evaluate(marker: &Marker, value: &str) {
    let mut environment = MarkerEnvironment::new();
    for &variable in MarkerVariable::ALL {
        environment = environment.with(variable, value);
    }
    match marker.evaluate(&environment) {
        Ok(holds) => assert!(!(holds && marker.needs_extra())),
        Err(error) => assert_eq!(error.missing_variable(), None),
    }
}

fn compare(version: &Version, specifiers: &str) {
    assert_eq!(version.normalized().parse().as_ref(), Ok(version));
    assert_eq!(version.public().as_str().parse(), Ok(version.public()));
    assert_eq!(version.base().release(), version.release());
    if let Some(specifiers) = round_trip::<Specifiers>(specifiers) {
        let each_admits = specifiers.iter().all(|clause| clause.contains(version));
        assert_eq!(specifiers.contains(version), each_admits);
        assert_eq!(specifiers.iter().count(), specifiers.len());
    }
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, other) = input.split_once('\0').unwrap_or((input, "1.0"));
    round_trip::<Hash>(text);
    round_trip::<ImportName>(text);
    round_trip::<LicenseExpression>(text);
    round_trip::<PackageName>(text);
    round_trip::<ProjectUrl>(text);
    round_trip::<Requirement>(text);
    round_trip::<TagSet>(text);
    round_trip::<WheelName>(text);
    if let Some(marker) = round_trip::<Marker>(text) {
        evaluate(&marker, other);
    }
    if let Some(version) = round_trip::<Version>(other) {
        compare(&version, text);
    }
});
