//! SHA-256 of two messages at once, with the x86 SHA extensions.
//!
//! Each round of one message waits for the round before it, which leaves the SHA unit idle half of
//! the time. A second message fills those gaps.

use super::lanes::{Block, ROUND_CONSTANTS, Run, State, in_lanes};
use crate::digest::hash::Sha256;
use std::arch::x86_64::{
    __m128i, _mm_add_epi32, _mm_alignr_epi8, _mm_extract_epi32, _mm_set_epi32, _mm_set_epi64x,
    _mm_setzero_si128, _mm_sha256msg1_epu32, _mm_sha256msg2_epu32, _mm_sha256rnds2_epu32,
    _mm_shuffle_epi8, _mm_shuffle_epi32,
};

pub(super) const LANES: usize = 2;

#[target_feature(enable = "sha,sse4.1")]
pub(super) fn sha256_each(messages: &[&[u8]]) -> Vec<Sha256> {
    in_lanes::<LANES>(messages, |runs| match runs {
        [Some(first), Some(second)] => compress_both(first, second),
        [Some(only), None] | [None, Some(only)] => {
            sha2::block_api::compress256(only.state, only.blocks);
            only.blocks.len()
        }
        [None, None] => 0,
    })
}

/// Compresses as many blocks as both runs have, and returns that number.
#[target_feature(enable = "sha,sse4.1")]
fn compress_both(first: Run<'_>, second: Run<'_>) -> usize {
    let mut first_variables = Variables::load(first.state);
    let mut second_variables = Variables::load(second.state);
    for (first_block, second_block) in first.blocks.iter().zip(second.blocks) {
        let first_before = first_variables;
        let second_before = second_variables;
        let mut first_schedule = Schedule::new(first_block);
        let mut second_schedule = Schedule::new(second_block);
        // The steps are written out so that every index is a constant, and the schedules stay in
        // registers.
        macro_rules! steps {
            ($($step:literal)*) => {$(
                first_variables.four_rounds(first_schedule.input::<$step>());
                second_variables.four_rounds(second_schedule.input::<$step>());
            )*};
        }
        steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        first_variables.add(first_before);
        second_variables.add(second_before);
    }
    *first.state = first_variables.to_state();
    *second.state = second_variables.to_state();
    first.blocks.len().min(second.blocks.len())
}

/// The working variables a to h, in the two halves that the instructions take.
#[derive(Clone, Copy)]
struct Variables {
    abef: __m128i,
    cdgh: __m128i,
}

impl Variables {
    #[inline]
    #[target_feature(enable = "sha,sse4.1")]
    fn load(state: &State) -> Self {
        let [a, b, c, d, e, f, g, h] = *state;
        Self {
            abef: to_vector([a, b, e, f]),
            cdgh: to_vector([c, d, g, h]),
        }
    }

    #[inline]
    #[target_feature(enable = "sha,sse4.1")]
    fn four_rounds(&mut self, input: __m128i) {
        let upper_half = _mm_shuffle_epi32(input, 0x0e);
        self.cdgh = _mm_sha256rnds2_epu32(self.cdgh, self.abef, input);
        self.abef = _mm_sha256rnds2_epu32(self.abef, self.cdgh, upper_half);
    }

    #[inline]
    #[target_feature(enable = "sha,sse4.1")]
    fn add(&mut self, other: Self) {
        self.abef = _mm_add_epi32(self.abef, other.abef);
        self.cdgh = _mm_add_epi32(self.cdgh, other.cdgh);
    }

    #[inline]
    #[target_feature(enable = "sha,sse4.1")]
    fn to_state(self) -> State {
        let [a, b, e, f] = from_vector(self.abef);
        let [c, d, g, h] = from_vector(self.cdgh);
        [a, b, c, d, e, f, g, h]
    }
}

/// The last sixteen words of a block's message schedule, as a ring of four groups.
struct Schedule<'a> {
    block: &'a Block,
    groups: [__m128i; 4],
}

impl<'a> Schedule<'a> {
    #[inline]
    #[target_feature(enable = "sha,sse4.1")]
    fn new(block: &'a Block) -> Self {
        Self {
            block,
            groups: [_mm_setzero_si128(); 4],
        }
    }

    /// The next four words, each with its round's constant added.
    #[inline]
    #[target_feature(enable = "sha,sse4.1")]
    fn input<const STEP: usize>(&mut self) -> __m128i {
        let words = if STEP < 4 {
            let (quarters, _) = self.block.as_chunks();
            big_endian_words(quarters[STEP % 4])
        } else {
            let oldest = self.groups[STEP % 4];
            let older = self.groups[(STEP + 1) % 4];
            let newer = self.groups[(STEP + 2) % 4];
            let newest = self.groups[(STEP + 3) % 4];
            let sum = _mm_sha256msg1_epu32(oldest, older);
            let sum = _mm_add_epi32(sum, _mm_alignr_epi8(newest, newer, 4));
            _mm_sha256msg2_epu32(sum, newest)
        };
        self.groups[STEP % 4] = words;
        let constants = &ROUND_CONSTANTS[4 * STEP..];
        _mm_add_epi32(
            words,
            to_vector([constants[3], constants[2], constants[1], constants[0]]),
        )
    }
}

#[inline]
#[target_feature(enable = "sha,sse4.1")]
fn big_endian_words(bytes: [u8; 16]) -> __m128i {
    let bytes = u128::from_le_bytes(bytes);
    let swap_within_words = _mm_set_epi64x(0x0c0d_0e0f_0809_0a0b, 0x0405_0607_0001_0203);
    _mm_shuffle_epi8(
        _mm_set_epi64x((bytes >> 64) as i64, bytes as i64),
        swap_within_words,
    )
}

/// Packs four words into a vector, with the first word in the highest position.
#[inline]
#[target_feature(enable = "sha,sse4.1")]
fn to_vector(words: [u32; 4]) -> __m128i {
    _mm_set_epi32(
        words[0] as i32,
        words[1] as i32,
        words[2] as i32,
        words[3] as i32,
    )
}

#[inline]
#[target_feature(enable = "sha,sse4.1")]
fn from_vector(vector: __m128i) -> [u32; 4] {
    [
        _mm_extract_epi32(vector, 3) as u32,
        _mm_extract_epi32(vector, 2) as u32,
        _mm_extract_epi32(vector, 1) as u32,
        _mm_extract_epi32(vector, 0) as u32,
    ]
}
