//! SHA-256 of two messages at once, with the x86 SHA extensions.
//!
//! Each round of one message waits for the round before it, which leaves the SHA unit idle half of the time.
//! A second message fills those gaps. This is the crate's only `unsafe`.

use super::Sha256;
use std::arch::x86_64::{
    __m128i, _mm_add_epi32, _mm_alignr_epi8, _mm_extract_epi32, _mm_set_epi32, _mm_set_epi64x,
    _mm_sha256msg1_epu32, _mm_sha256msg2_epu32, _mm_sha256rnds2_epu32, _mm_shuffle_epi8,
    _mm_shuffle_epi32,
};

type Block = [u8; 64];
type State = [u32; 8];

/// FIPS 180-4 takes its constants from the fractional parts of the square and cube roots of the first primes.
const fn root_fractions<const N: usize>(degree: u32) -> [u32; N] {
    let (mut fractions, mut found, mut candidate) = ([0; N], 0, 2u128);
    while found < N {
        let mut divisor = 2;
        while candidate % divisor != 0 {
            divisor += 1;
        }
        if divisor == candidate {
            let (mut root, mut bit) = (0u128, 1 << 35);
            while bit > 0 {
                root |= if (root | bit).pow(degree) <= candidate << (32 * degree) {
                    bit
                } else {
                    0
                };
                bit >>= 1;
            }
            fractions[found] = root as u32;
            found += 1;
        }
        candidate += 1;
    }
    fractions
}

const INITIAL: State = root_fractions(2);
const ROUND_CONSTANTS: [u32; 64] = root_fractions(3);

/// The digests of the messages in their order, or `None` if the processor lacks the instructions.
pub(super) fn sha256_each(messages: &[&[u8]]) -> Option<Vec<Sha256>> {
    let supported = is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1");
    #[allow(unsafe_code)]
    // SAFETY: the processor has just been found to have every feature that the function enables.
    supported.then(|| unsafe { in_two_lanes(messages) })
}

/// A message on its way through a lane.
struct Lane<'a> {
    index: usize,
    state: State,
    body: &'a [Block],
    /// The last bytes with their padding, in the final blocks of this array.
    tail: [Block; 2],
    tail_done: usize,
}

impl<'a> Lane<'a> {
    fn new(index: usize, message: &'a [u8]) -> Self {
        let (body, rest) = message.as_chunks();
        let (mut tail, tail_done) = ([[0; 64]; 2], usize::from(rest.len() < 56));
        let padded = tail[tail_done..].as_flattened_mut();
        padded[..rest.len()].copy_from_slice(rest);
        padded[rest.len()] = 0x80;
        tail[1][56..].copy_from_slice(&(8 * message.len() as u64).to_be_bytes());
        Self {
            index,
            state: INITIAL,
            body,
            tail,
            tail_done,
        }
    }

    /// The state, and the next blocks that lie together. There are none once the message is done.
    fn pending(&mut self) -> (&mut State, &[Block]) {
        (
            &mut self.state,
            if self.body.is_empty() {
                &self.tail[self.tail_done..]
            } else {
                self.body
            },
        )
    }

    fn advance(&mut self, blocks: usize) {
        match self.body {
            [] => self.tail_done += blocks,
            body => self.body = &body[blocks..],
        }
    }
}

#[target_feature(enable = "sha,sse4.1")]
fn in_two_lanes(messages: &[&[u8]]) -> Vec<Sha256> {
    // With the longest first, little is left to be hashed alone at the end.
    let mut order = Vec::from_iter(0..messages.len());
    order.sort_unstable_by_key(|index| std::cmp::Reverse(messages[*index].len()));
    let mut waiting = order
        .into_iter()
        .map(|index| Lane::new(index, messages[index]));
    let mut lanes = [waiting.next(), waiting.next()];
    let mut digests = vec![[0; 32]; messages.len()];
    loop {
        let done = match &mut lanes {
            [Some(first), Some(second)] => compress_both([first.pending(), second.pending()]),
            [Some(only), None] | [None, Some(only)] => {
                let (state, blocks) = only.pending();
                sha2::block_api::compress256(state, blocks);
                blocks.len()
            }
            [None, None] => return digests,
        };
        for slot in &mut lanes {
            let Some(lane) = slot else { continue };
            lane.advance(done);
            if lane.pending().1.is_empty() {
                digests[lane.index]
                    .copy_from_slice(lane.state.map(u32::to_be_bytes).as_flattened());
                *slot = waiting.next();
            }
        }
    }
}

#[inline]
#[target_feature(enable = "sse2")]
fn vector(high_first: [u32; 4]) -> __m128i {
    _mm_set_epi32(
        high_first[0] as i32,
        high_first[1] as i32,
        high_first[2] as i32,
        high_first[3] as i32,
    )
}

/// Compresses as many blocks as both lanes have, and gives that number.
#[target_feature(enable = "sha,sse4.1")]
fn compress_both(lanes: [(&mut State, &[Block]); 2]) -> usize {
    let big_endian = _mm_set_epi64x(0x0c0d_0e0f_0809_0a0b, 0x0405_0607_0001_0203);
    // The instructions keep the working variables as (a, b, e, f) and (c, d, g, h).
    let mut states = lanes.each_ref().map(|(s, _)| {
        [
            vector([s[0], s[1], s[4], s[5]]),
            vector([s[2], s[3], s[6], s[7]]),
        ]
    });
    for (first, second) in lanes[0].1.iter().zip(lanes[1].1) {
        let before = states;
        let mut schedules = [[big_endian; 4]; 2];
        // Four rounds for each lane. The steps are written out so that every index is a constant.
        macro_rules! steps {
            ($($step:literal)*) => {$(
                let k = &ROUND_CONSTANTS[4 * $step..];
                for (lane, block) in [first, second].into_iter().enumerate() {
                    let ([abef, cdgh], w) = (&mut states[lane], &mut schedules[lane]);
                    w[$step % 4] = if $step < 4 {
                        let bytes = u128::from_le_bytes(block.as_chunks().0[$step % 4]);
                        _mm_shuffle_epi8(_mm_set_epi64x((bytes >> 64) as i64, bytes as i64), big_endian)
                    } else {
                        let sum = _mm_sha256msg1_epu32(w[$step % 4], w[($step + 1) % 4]);
                        let sum = _mm_add_epi32(sum, _mm_alignr_epi8(w[($step + 3) % 4], w[($step + 2) % 4], 4));
                        _mm_sha256msg2_epu32(sum, w[($step + 3) % 4])
                    };
                    let input = _mm_add_epi32(w[$step % 4], vector([k[3], k[2], k[1], k[0]]));
                    *cdgh = _mm_sha256rnds2_epu32(*cdgh, *abef, input);
                    *abef = _mm_sha256rnds2_epu32(*abef, *cdgh, _mm_shuffle_epi32(input, 0x0e));
                }
            )*};
        }
        steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        for (half, earlier) in states
            .as_flattened_mut()
            .iter_mut()
            .zip(before.as_flattened())
        {
            *half = _mm_add_epi32(*half, *earlier);
        }
    }
    let count = lanes[0].1.len().min(lanes[1].1.len());
    for ((state, _), halves) in lanes.into_iter().zip(states) {
        let [[a, b, e, f], [c, d, g, h]] = halves.map(|v| {
            [
                _mm_extract_epi32(v, 3),
                _mm_extract_epi32(v, 2),
                _mm_extract_epi32(v, 1),
                _mm_extract_epi32(v, 0),
            ]
        });
        *state = [a, b, c, d, e, f, g, h].map(|word| word as u32);
    }
    count
}

#[cfg(test)]
mod tests {
    use crate::digest::{sha256, sha256_side_by_side};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn assert_like_sha2(messages: &[&[u8]]) {
        let expected = Vec::from_iter(messages.iter().map(|message| sha256(message)));
        assert_eq!(
            sha256_side_by_side(messages),
            expected,
            "lengths {:?}",
            Vec::from_iter(messages.iter().map(|m| m.len()))
        );
    }

    #[test]
    fn every_pair_of_lengths_up_to_three_blocks() {
        let bytes = Vec::from_iter((0..400u32).map(|n| (n * n % 251) as u8));
        for (first, second) in
            (0..=194).flat_map(|first| (0..=first).map(move |second| (first, second)))
        {
            assert_like_sha2(&[&bytes[..first], &bytes[200..200 + second]]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(128) })]

        #[test]
        fn any_number_of_messages(messages in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..700), 0..9)) {
            assert_like_sha2(&Vec::from_iter(messages.iter().map(Vec::as_slice)));
        }
    }
}
