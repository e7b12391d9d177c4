//! SHA-256 with the fastest implementation that the processor can run.

use super::hash::Sha256;
#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Avx2Stream, ShaExtensions};
use sha2::Digest;

/// Hashes several messages, a few at a time if the processor can. The digests keep their order.
pub(crate) fn sha256_side_by_side(messages: &[&[u8]]) -> Vec<Sha256> {
    Implementation::fastest().sha256_each(messages)
}

/// How many messages [`sha256_side_by_side`] hashes at a time.
pub(crate) fn sha256_lanes() -> usize {
    match Implementation::fastest() {
        Implementation::Sha2Crate => 1,
        #[cfg(target_arch = "x86_64")]
        Implementation::ShaExtensions(_) => ShaExtensions::LANES,
        #[cfg(target_arch = "x86_64")]
        Implementation::Avx2(_) => Avx2::LANES,
    }
}

#[derive(Clone, Copy, Debug)]
enum Implementation {
    Sha2Crate,
    #[cfg(target_arch = "x86_64")]
    ShaExtensions(ShaExtensions),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
}

impl Implementation {
    fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        match (ShaExtensions::detect(), Avx2::detect()) {
            (Some(extensions), _) => return Self::ShaExtensions(extensions),
            // Without optimization, the AVX2 code is slower than the sha2 crate.
            (None, Some(avx2)) if !cfg!(debug_assertions) => return Self::Avx2(avx2),
            _ => {}
        }
        Self::Sha2Crate
    }

    fn sha256_each(self, messages: &[&[u8]]) -> Vec<Sha256> {
        match self {
            Self::Sha2Crate => messages.iter().map(|message| sha256(message)).collect(),
            #[cfg(target_arch = "x86_64")]
            Self::ShaExtensions(extensions) => extensions.sha256_each(messages),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.sha256_each(messages),
        }
    }

    fn stream(self) -> Sha256Stream {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => Sha256Stream::Avx2(Avx2Stream::new(avx2)),
            // For a single message, the sha2 crate uses the SHA extensions itself.
            _ => Sha256Stream::Sha2Crate(sha2::Sha256::new()),
        }
    }
}

fn sha256(bytes: &[u8]) -> Sha256 {
    sha2::Sha256::digest(bytes).into()
}

/// Hashes a message that comes in pieces.
pub(crate) enum Sha256Stream {
    Sha2Crate(sha2::Sha256),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2Stream),
}

impl Sha256Stream {
    pub fn new() -> Self {
        Implementation::fastest().stream()
    }

    pub fn update(&mut self, piece: &[u8]) {
        match self {
            Self::Sha2Crate(hasher) => hasher.update(piece),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(hasher) => hasher.update(piece),
        }
    }

    pub fn finish(self) -> Sha256 {
        match self {
            Self::Sha2Crate(hasher) => hasher.finalize().into(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(hasher) => hasher.finish(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Implementation, sha256};
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// Every implementation that this processor can run, and not only the fastest.
    fn implementations() -> Vec<Implementation> {
        let available = [
            Some(Implementation::Sha2Crate),
            #[cfg(target_arch = "x86_64")]
            super::ShaExtensions::detect().map(Implementation::ShaExtensions),
            #[cfg(target_arch = "x86_64")]
            super::Avx2::detect().map(Implementation::Avx2),
        ];
        available.into_iter().flatten().collect()
    }

    /// Hashes the slices as separate messages in lanes, and as the pieces of one stream.
    fn assert_like_sha2(slices: &[&[u8]]) {
        let lengths: Vec<_> = slices.iter().map(|slice| slice.len()).collect();
        let separate: Vec<_> = slices.iter().map(|slice| sha256(slice)).collect();
        let joined = sha256(&slices.concat());
        for implementation in implementations() {
            let in_lanes = implementation.sha256_each(slices);
            assert_eq!(in_lanes, separate, "{implementation:?} lanes, {lengths:?}");

            let mut stream = implementation.stream();
            slices.iter().for_each(|piece| stream.update(piece));
            let streamed = stream.finish();
            assert_eq!(streamed, joined, "{implementation:?} stream, {lengths:?}");
        }
    }

    fn seeded_bytes(length: usize) -> Vec<u8> {
        let chunks = (0..length).map(|seed| sha256(&seed.to_le_bytes()));
        chunks.flatten().take(length).collect()
    }

    #[test]
    fn every_pair_of_lengths_up_to_three_blocks() {
        let bytes = seeded_bytes(400);
        for first in 0..=194 {
            for second in 0..=first {
                assert_like_sha2(&[&bytes[..first], &bytes[200..200 + second]]);
            }
        }
    }

    /// Padding takes a second block from 56 bytes on. AVX2 takes one message eight blocks at a
    /// time, and uses its eight lanes from three messages on.
    #[test]
    fn lengths_around_block_boundaries_in_any_number_of_lanes() {
        let bytes = seeded_bytes(1200);
        for blocks in [0, 1, 7, 8, 15, 16] {
            for rest in [0, 1, 55, 56, 63] {
                for count in [1, 2, 3, 8, 9] {
                    let message = |start: usize| &bytes[start..start + 64 * blocks + rest];
                    assert_like_sha2(&Vec::from_iter((0..count).map(message)));
                }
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
        fn any_number_of_messages(messages in vec(vec(any::<u8>(), 0..1400), 0..20)) {
            let messages: Vec<&[u8]> = messages.iter().map(Vec::as_slice).collect();
            assert_like_sha2(&messages);
        }
    }
}
