//! SHA-256 of bytes in memory, by the fastest way that the processor has.

use super::hash::Sha256;
use sha2::Digest;

pub(crate) fn sha256(bytes: &[u8]) -> Sha256 {
    sha2::Sha256::digest(bytes).into()
}

/// The digests of several messages in their order, two at a time where the processor can.
pub(crate) fn sha256_side_by_side(messages: &[&[u8]]) -> Vec<Sha256> {
    #[cfg(target_arch = "x86_64")]
    if let Some(digests) = super::lanes::sha256_each(messages) {
        return digests;
    }
    messages.iter().map(|message| sha256(message)).collect()
}

#[cfg(test)]
mod tests {
    use super::{sha256, sha256_side_by_side};
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn assert_like_sha2(messages: &[&[u8]]) {
        let expected: Vec<_> = messages.iter().map(|message| sha256(message)).collect();
        let lengths: Vec<_> = messages.iter().map(|message| message.len()).collect();
        assert_eq!(
            sha256_side_by_side(messages),
            expected,
            "lengths {lengths:?}"
        );
    }

    #[test]
    fn every_pair_of_lengths_up_to_three_blocks() {
        let bytes: Vec<u8> = (0..400u32).map(|n| (n * n % 251) as u8).collect();
        for first in 0..=194 {
            for second in 0..=first {
                assert_like_sha2(&[&bytes[..first], &bytes[200..200 + second]]);
            }
        }
    }

    fn seeded() -> ProptestConfig {
        ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(128)
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_number_of_messages(messages in vec(vec(any::<u8>(), 0..700), 0..9)) {
            let messages: Vec<&[u8]> = messages.iter().map(Vec::as_slice).collect();
            assert_like_sha2(&messages);
        }
    }
}
