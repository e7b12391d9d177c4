//! Reading an HTML page without a browser. tests/browser has the checks that need one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

/// The page without its style and script, and with its compressed parts as text.
pub fn unpacked(page: &str) -> String {
    let (_, body) = page.split_once("</style>").unwrap();
    inflated(body.split("<script>").next().unwrap())
}

fn inflated(html: &str) -> String {
    let mut parts = html.split(" data-deflated=\"");
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (packed, rest) = part.split_once("\">").unwrap();
        let bytes = miniz_oxide::inflate::decompress_to_vec(&BASE64.decode(packed).unwrap());
        text += &format!(
            ">{}{rest}",
            inflated(str::from_utf8(&bytes.unwrap()).unwrap())
        );
    }
    text
}

/// Asserts that each link leads to one element, or to a line of one file. Returns their targets.
#[cfg(feature = "code")]
pub fn link_targets(page: &str) -> Vec<String> {
    let page = unpacked(page);
    let after = |sign| {
        let rests = page.split(sign).skip(1);
        Vec::from_iter(rests.filter_map(|rest: &str| rest.split([' ', '>', '"']).next()))
    };
    let (ids, targets) = (after(" id="), after("href=\"#"));
    for target in &targets {
        let element = target.split(['L', 'R']).next().unwrap();
        assert_eq!(
            ids.iter().filter(|id| **id == element).count(),
            1,
            "{target}"
        );
    }
    targets.into_iter().map(str::to_owned).collect()
}
