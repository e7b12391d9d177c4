//! SHA-256 with AVX2, for x86 processors that lack the SHA extensions.
//!
//! The code is plain arithmetic on arrays of eight words, which the compiler turns into vectors.

use super::lanes::{Block, ROUND_CONSTANTS, Run, State, in_lanes};
use crate::digest::hash::Sha256;
use std::array::from_fn;

pub(super) const LANES: usize = 8;
/// With fewer messages than this, hashing one after the other is faster.
const MIN_BUSY_LANES: usize = 3;

/// One word for each lane.
type Words = [u32; LANES];

#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(super) fn sha256_each(messages: &[&[u8]]) -> Vec<Sha256> {
    in_lanes::<LANES>(messages, |mut runs| {
        let lengths = runs.iter().flatten().map(|run| run.blocks.len());
        let length = lengths.min().unwrap_or(0);
        if runs.iter().flatten().count() >= MIN_BUSY_LANES {
            compress_side_by_side(&mut runs, length);
        } else {
            for run in runs.into_iter().flatten() {
                compress(run.state, &run.blocks[..length]);
            }
        }
        length
    })
}

/// Compresses blocks of one message. Each round depends on the last, but the message schedules of
/// eight blocks can be computed at once.
#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(super) fn compress(state: &mut State, blocks: &[Block]) {
    let (groups, rest) = blocks.as_chunks::<LANES>();
    for group in groups {
        let inputs = schedules(group.each_ref());
        for lane in 0..LANES {
            let mut variables = *state;
            // After eight rounds each variable is back in its register.
            for eight in inputs.as_chunks::<8>().0 {
                for input in eight {
                    variables = round(variables, input[lane]);
                }
            }
            *state = from_fn(|index| state[index].wrapping_add(variables[index]));
        }
    }
    sha2::block_api::compress256(state, rest);
}

#[target_feature(enable = "avx2,bmi1,bmi2")]
fn compress_side_by_side(runs: &mut [Option<Run<'_>>; LANES], length: usize) {
    let mut states: [Words; 8] =
        from_fn(|index| from_fn(|lane| runs[lane].as_ref().map_or(0, |run| run.state[index])));
    for block in 0..length {
        let blocks = from_fn(|lane| {
            runs[lane]
                .as_ref()
                .map_or(&[0; 64], |run| &run.blocks[block])
        });
        let mut variables = states;
        for input in &schedules(blocks) {
            variables = round_of_each(&variables, input);
        }
        for (state, words) in states.iter_mut().zip(variables) {
            *state = from_fn(|lane| state[lane].wrapping_add(words[lane]));
        }
    }
    for (lane, run) in runs.iter_mut().enumerate() {
        if let Some(run) = run {
            *run.state = from_fn(|index| states[index][lane]);
        }
    }
}

/// The message schedule of each block, with the round constants added (FIPS 180-4, section 6.2.2).
/// This uses loops because a closure would not be inlined into both callers, and so would not
/// become vector code.
#[inline(always)]
fn schedules(blocks: [&Block; LANES]) -> [Words; 64] {
    let mut words = [[0; LANES]; 64];
    for (lane, block) in blocks.into_iter().enumerate() {
        for (index, bytes) in block.as_chunks().0.iter().enumerate() {
            words[index][lane] = u32::from_be_bytes(*bytes);
        }
    }
    for index in 16..64 {
        let mut next = [0; LANES];
        for (lane, word) in next.iter_mut().enumerate() {
            let early = words[index - 15][lane];
            let late = words[index - 2][lane];
            *word = words[index - 16][lane]
                .wrapping_add(early.rotate_right(7) ^ early.rotate_right(18) ^ (early >> 3))
                .wrapping_add(words[index - 7][lane])
                .wrapping_add(late.rotate_right(17) ^ late.rotate_right(19) ^ (late >> 10));
        }
        words[index] = next;
    }
    for (words, constant) in words.iter_mut().zip(ROUND_CONSTANTS) {
        for word in words {
            *word = word.wrapping_add(constant);
        }
    }
    words
}

#[inline(always)]
fn round_of_each(variables: &[Words; 8], input: &Words) -> [Words; 8] {
    let mut next = [[0; LANES]; 8];
    for lane in 0..LANES {
        let after = round(from_fn(|index| variables[index][lane]), input[lane]);
        for (words, word) in next.iter_mut().zip(after) {
            words[lane] = word;
        }
    }
    next
}

#[inline(always)]
fn round([a, b, c, d, e, f, g, h]: State, input: u32) -> State {
    let choice = g ^ (e & (f ^ g));
    let majority = b ^ ((a ^ b) & (b ^ c));
    let first = h
        .wrapping_add(input)
        .wrapping_add(choice)
        .wrapping_add(e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25));
    let second = majority.wrapping_add(a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22));
    [
        first.wrapping_add(second),
        a,
        b,
        c,
        d.wrapping_add(first),
        e,
        f,
        g,
    ]
}
