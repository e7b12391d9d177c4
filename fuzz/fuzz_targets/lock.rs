//! A lock is read, or refused with a line, and never vouches for a digest that it does not spell
//! out.
#![no_main]

use truewheel::{Finding, Lock, Rule, Verifier, Wheel};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let lock = match Lock::from_bytes("lock", bytes) {
        Ok(lock) => lock,
        Err(error) => return assert!(error.line().is_some()),
    };
    for package in &lock {
        assert!(lock.entries(package.name()).contains(package));
        if let Some(version) = package.version() {
            assert!(package.admits(version));
        }
    }

    // The wheel's bytes are the lock's, and no text holds its own digest.
    let wheel = Wheel::from_bytes("demo-1.0-py3-none-any.whl", bytes.to_vec()).unwrap();
    let report = Verifier::new().jobs(1).lock(lock).verify(&wheel).unwrap();
    let mut rules = report.findings().iter().map(Finding::rule);
    assert!(rules.any(|rule| matches!(rule, Rule::LockMismatch | Rule::LockUnlisted)));
});
