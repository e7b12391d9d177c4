//! SHA-256 of two messages at once, with the x86 SHA extensions.
//!
//! Each round of one message waits for the round before it, which leaves the SHA unit idle half of the time.
//! A second message fills those gaps. This is the crate's only `unsafe`.

use super::hash::Sha256;
use std::arch::x86_64::{
    __m128i, _mm_add_epi32, _mm_alignr_epi8, _mm_extract_epi32, _mm_set_epi32, _mm_set_epi64x,
    _mm_setzero_si128, _mm_sha256msg1_epu32, _mm_sha256msg2_epu32, _mm_sha256rnds2_epu32,
    _mm_shuffle_epi8, _mm_shuffle_epi32,
};
use std::cmp::Reverse;

type Block = [u8; 64];
type State = [u32; 8];

/// FIPS 180-4, section 5.3.3.
const INITIAL_STATE: State = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];

/// FIPS 180-4, section 4.2.2.
const ROUND_CONSTANTS: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

/// Where the message's length starts in its last block.
const LENGTH_OFFSET: usize = 56;

/// The digests of the messages in their order, or `None` if the processor lacks the instructions.
#[allow(unsafe_code)]
pub(super) fn sha256_each(messages: &[&[u8]]) -> Option<Vec<Sha256>> {
    if !is_x86_feature_detected!("sha") || !is_x86_feature_detected!("sse4.1") {
        return None;
    }
    // SAFETY: the processor has just been found to have every feature that the function enables.
    Some(unsafe { in_two_lanes(messages) })
}

/// A message on its way through a lane.
struct Lane<'a> {
    /// Its place among the messages.
    index: usize,
    state: State,
    /// The whole blocks that are left.
    body: &'a [Block],
    /// The last bytes with their padding. If one block holds them, it is the second.
    tail: [Block; 2],
    next_of_tail: usize,
}

/// Blocks of one message that lie together, and the state to compress them into.
struct Run<'a> {
    state: &'a mut State,
    blocks: &'a [Block],
}

impl<'a> Lane<'a> {
    fn new(index: usize, message: &'a [u8]) -> Self {
        let (body, rest) = message.as_chunks();
        let next_of_tail = if rest.len() < LENGTH_OFFSET { 1 } else { 0 };
        let mut tail = [[0; 64]; 2];
        let padded = tail[next_of_tail..].as_flattened_mut();
        padded[..rest.len()].copy_from_slice(rest);
        padded[rest.len()] = 0x80;
        let bits = 8 * message.len() as u64;
        tail[1][LENGTH_OFFSET..].copy_from_slice(&bits.to_be_bytes());
        Self {
            index,
            state: INITIAL_STATE,
            body,
            tail,
            next_of_tail,
        }
    }

    fn next_run(&mut self) -> Run<'_> {
        let blocks = if self.body.is_empty() {
            &self.tail[self.next_of_tail..]
        } else {
            self.body
        };
        Run {
            state: &mut self.state,
            blocks,
        }
    }

    fn advance(&mut self, blocks: usize) {
        if self.body.is_empty() {
            self.next_of_tail += blocks;
        } else {
            self.body = &self.body[blocks..];
        }
    }

    fn is_done(&self) -> bool {
        self.next_of_tail == self.tail.len()
    }

    fn digest(&self) -> Sha256 {
        let mut digest = [0; 32];
        digest.copy_from_slice(self.state.map(u32::to_be_bytes).as_flattened());
        digest
    }
}

#[target_feature(enable = "sha,sse4.1")]
fn in_two_lanes(messages: &[&[u8]]) -> Vec<Sha256> {
    // With the longest first, little is left to be hashed alone at the end.
    let mut order: Vec<usize> = (0..messages.len()).collect();
    order.sort_unstable_by_key(|index| Reverse(messages[*index].len()));
    let mut waiting = order
        .into_iter()
        .map(|index| Lane::new(index, messages[index]));

    let mut lanes = [waiting.next(), waiting.next()];
    let mut digests = vec![[0; 32]; messages.len()];
    loop {
        let blocks_done = match &mut lanes {
            [Some(first), Some(second)] => compress_both(first.next_run(), second.next_run()),
            [Some(only), None] | [None, Some(only)] => {
                let run = only.next_run();
                sha2::block_api::compress256(run.state, run.blocks);
                run.blocks.len()
            }
            [None, None] => return digests,
        };
        for slot in &mut lanes {
            let Some(lane) = slot else { continue };
            lane.advance(blocks_done);
            if lane.is_done() {
                digests[lane.index] = lane.digest();
                *slot = waiting.next();
            }
        }
    }
}

/// Compresses as many blocks as both runs have, and gives that number.
#[target_feature(enable = "sha,sse4.1")]
fn compress_both(first: Run<'_>, second: Run<'_>) -> usize {
    let mut first_variables = Variables::load(first.state);
    let mut second_variables = Variables::load(second.state);
    for (first_block, second_block) in first.blocks.iter().zip(second.blocks) {
        let first_before = first_variables;
        let second_before = second_variables;
        let mut first_schedule = Schedule::new(first_block);
        let mut second_schedule = Schedule::new(second_block);
        // The steps are written out so that every index is a constant, and the schedules stay in registers.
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

/// The first word becomes the highest.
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
