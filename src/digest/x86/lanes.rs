//! What both x86 implementations share: the constants and padding of SHA-256, and the scheduling of
//! messages into lanes. A lane holds one message, and all lanes are compressed at once.

use crate::digest::hash::Sha256;
use std::cmp::Reverse;

pub(super) type Block = [u8; 64];
pub(super) type State = [u32; 8];

/// The initial hash value, from FIPS 180-4, section 5.3.3.
pub(super) const INITIAL_STATE: State = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];

/// The constant of each round, from FIPS 180-4, section 4.2.2.
pub(super) const ROUND_CONSTANTS: [u32; 64] = [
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

/// The last bytes of a message with their padding.
pub(super) struct Tail {
    /// A tail that fits in one block uses only the second.
    blocks: [Block; 2],
    next: usize,
}

impl Tail {
    /// `rest` is what follows the last whole block, and `length` is that of the whole message.
    pub fn new(rest: &[u8], length: u64) -> Self {
        let next = if rest.len() < LENGTH_OFFSET { 1 } else { 0 };
        let mut blocks = [[0; 64]; 2];
        let padded = blocks[next..].as_flattened_mut();
        padded[..rest.len()].copy_from_slice(rest);
        padded[rest.len()] = 0x80;
        blocks[1][LENGTH_OFFSET..].copy_from_slice(&length.wrapping_mul(8).to_be_bytes());
        Self { blocks, next }
    }

    pub fn blocks_left(&self) -> &[Block] {
        &self.blocks[self.next..]
    }

    pub fn advance(&mut self, blocks: usize) {
        self.next += blocks;
    }
}

pub(super) fn digest_of(state: State) -> Sha256 {
    let mut digest = [0; 32];
    digest.copy_from_slice(state.map(u32::to_be_bytes).as_flattened());
    digest
}

/// Consecutive blocks of one message, and the state to compress them into.
pub(super) struct Run<'a> {
    pub state: &'a mut State,
    pub blocks: &'a [Block],
}

/// Hashes up to `LANES` messages at a time, and returns the digests in the order of the messages.
///
/// `compress` gets a run for each lane that has a message. It must compress the same number of
/// blocks of each run, at least one, and return that number.
#[inline]
pub(super) fn in_lanes<const LANES: usize>(
    messages: &[&[u8]],
    compress: impl Fn([Option<Run<'_>>; LANES]) -> usize,
) -> Vec<Sha256> {
    // Longest first, so that few blocks are left to hash with idle lanes at the end.
    let mut order: Vec<usize> = (0..messages.len()).collect();
    order.sort_unstable_by_key(|index| Reverse(messages[*index].len()));
    let mut waiting = order
        .into_iter()
        .map(|index| Lane::new(index, messages[index]));

    let mut lanes: [Option<Lane<'_>>; LANES] = std::array::from_fn(|_| waiting.next());
    let mut digests = vec![[0; 32]; messages.len()];
    while lanes.iter().any(Option::is_some) {
        let runs = lanes
            .each_mut()
            .map(|lane| lane.as_mut().map(Lane::next_run));
        let blocks_done = compress(runs);
        for slot in &mut lanes {
            let Some(lane) = slot else { continue };
            lane.advance(blocks_done);
            if lane.tail.blocks_left().is_empty() {
                digests[lane.index] = digest_of(lane.state);
                *slot = waiting.next();
            }
        }
    }
    digests
}

/// A message that is being hashed.
struct Lane<'a> {
    /// The index of the message.
    index: usize,
    state: State,
    /// The whole blocks that are not compressed yet.
    body: &'a [Block],
    tail: Tail,
}

impl<'a> Lane<'a> {
    fn new(index: usize, message: &'a [u8]) -> Self {
        let (body, rest) = message.as_chunks();
        Self {
            index,
            state: INITIAL_STATE,
            body,
            tail: Tail::new(rest, message.len() as u64),
        }
    }

    fn next_run(&mut self) -> Run<'_> {
        let blocks = if self.body.is_empty() {
            self.tail.blocks_left()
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
            self.tail.advance(blocks);
        } else {
            self.body = &self.body[blocks..];
        }
    }
}
