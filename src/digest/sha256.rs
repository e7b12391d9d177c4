//! SHA-256 by the fastest way that the processor has.

use super::hash::Sha256;
#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Avx2Stream, ShaExtensions};
use sha2::Digest;

fn sha256(bytes: &[u8]) -> Sha256 {
    sha2::Sha256::digest(bytes).into()
}

/// The digests of several messages in their order, some at a time where the processor can.
pub(crate) fn sha256_side_by_side(messages: &[&[u8]]) -> Vec<Sha256> {
    #[cfg(target_arch = "x86_64")]
    if let Some(extensions) = ShaExtensions::detect() {
        return extensions.sha256_each(messages);
    } else if let Some(avx2) = Avx2::if_fastest() {
        return avx2.sha256_each(messages);
    }
    messages.iter().map(|message| sha256(message)).collect()
}

/// How many messages [`sha256_side_by_side`] hashes at a time.
pub(crate) fn sha256_lanes() -> usize {
    #[cfg(target_arch = "x86_64")]
    if ShaExtensions::detect().is_some() {
        return ShaExtensions::LANES;
    } else if Avx2::if_fastest().is_some() {
        return Avx2::LANES;
    }
    1
}

/// The digest of a message that comes in pieces.
pub(crate) struct Sha256Stream(Way);

enum Way {
    Sha2(sha2::Sha256),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2Stream),
}

impl Sha256Stream {
    pub fn new() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::if_fastest() {
            return Self(Way::Avx2(Avx2Stream::new(avx2)));
        }
        Self(Way::Sha2(sha2::Sha256::new()))
    }

    pub fn update(&mut self, piece: &[u8]) {
        match &mut self.0 {
            Way::Sha2(hasher) => hasher.update(piece),
            #[cfg(target_arch = "x86_64")]
            Way::Avx2(hasher) => hasher.update(piece),
        }
    }

    pub fn finish(self) -> Sha256 {
        match self.0 {
            Way::Sha2(hasher) => hasher.finalize().into(),
            #[cfg(target_arch = "x86_64")]
            Way::Avx2(hasher) => hasher.finish(),
        }
    }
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

        #[test]
        #[cfg(target_arch = "x86_64")]
        fn avx2_side_by_side_and_in_pieces(messages in vec(vec(any::<u8>(), 0..1400), 0..20)) {
            let Some(avx2) = super::Avx2::detect() else { return Ok(()) };
            let messages: Vec<&[u8]> = messages.iter().map(Vec::as_slice).collect();
            let expected: Vec<_> = messages.iter().map(|message| sha256(message)).collect();
            prop_assert_eq!(avx2.sha256_each(&messages), expected);

            let mut stream = super::Avx2Stream::new(avx2);
            messages.iter().for_each(|piece| stream.update(piece));
            prop_assert_eq!(stream.finish(), sha256(&messages.concat()));
        }
    }
}
