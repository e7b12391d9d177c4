//! A lock is read, or refused with a line, and never vouches for a digest that it does not spell out.
#![no_main]

use truewheel::{Lock, Rule, Verifier, Wheel};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match Lock::from_bytes("lock", bytes) {
    Err(error) => assert!(error.line().is_some()),
    Ok(lock) => {
        let wheel = Wheel::from_bytes("demo-1.0-py3-none-any.whl", bytes.to_vec()).unwrap();
        let report = Verifier::new().jobs(1).lock(lock).verify(&wheel).unwrap();
        // The wheel's bytes are the lock's, and no text holds its own digest.
        assert!(
            report
                .findings()
                .iter()
                .any(|finding| matches!(finding.rule(), Rule::LockMismatch | Rule::LockUnlisted))
        );
    }
});
