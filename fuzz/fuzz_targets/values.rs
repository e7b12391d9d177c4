//! Every single-value grammar parses without a panic, and a value's own text parses to an equal value.
#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;
use truewheel::{
    Hash, ImportName, LicenseExpression, Marker, PackageName, ProjectUrl, Requirement, Specifiers,
    TagSet, Version, WheelName,
};

fn round_trip<T: FromStr + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let value: T = text.parse().ok()?;
    assert_eq!(value.to_string().parse().ok().as_ref(), Some(&value));
    Some(value)
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, other) = input.split_once('\0').unwrap_or((input, "1.0"));
    round_trip::<Hash>(text);
    round_trip::<LicenseExpression>(text);
    round_trip::<Marker>(text).map(|marker| marker.needs_extra());
    round_trip::<PackageName>(text);
    round_trip::<Requirement>(text);
    round_trip::<WheelName>(text);
    let _ = (
        text.parse::<TagSet>(),
        text.parse::<ImportName>(),
        text.parse::<ProjectUrl>(),
    );
    if let Some(version) = round_trip::<Version>(other) {
        assert_eq!(version.normalized().parse().as_ref(), Ok(&version));
        round_trip::<Specifiers>(text).map(|specifiers| specifiers.contains(&version));
    }
});
