//! Any two locks can be reviewed and shown, and a lock is no change from itself.
#![no_main]

use libfuzzer_sys::fuzz_target;
use truewheel::render::{self, Options};
use truewheel::{Lock, Packages, Reviewer};

fuzz_target!(|data: &[u8]| {
    let locks = data
        .split(|byte| *byte == 0xff)
        .map(|text| Lock::from_bytes("lock", text));
    let sides = Vec::from_iter(locks.take(2).flatten().map(Packages::from));
    let [old, new] = &sides[..] else {
        return;
    };
    let reviewer = Reviewer::new();
    assert!(reviewer.review(new, new).unwrap().packages().is_empty());

    let review = reviewer.review(old, new).unwrap();
    for view in [
        render::review_text,
        render::review_markdown,
        render::review_html,
    ] {
        let mut output = Vec::new();
        view(&mut output, &review, &Options::new()).unwrap();
        assert!(!output.contains(&0x1b));
    }
});
