//! Taking several messages through a few lanes, in which they are compressed side by side.

use super::standard::{Block, INITIAL_STATE, State, Tail, digest_of};
use crate::digest::hash::Sha256;
use std::cmp::Reverse;

/// Blocks of one message that lie together, and the state to compress them into.
pub(super) struct Run<'a> {
    pub state: &'a mut State,
    pub blocks: &'a [Block],
}

/// The digests of the messages in their order.
///
/// `compress` gets a run for each lane that has a message. It compresses the same number of blocks
/// of each, at least one, and gives that number.
#[inline]
pub(super) fn in_lanes<const LANES: usize>(
    messages: &[&[u8]],
    compress: impl Fn([Option<Run<'_>>; LANES]) -> usize,
) -> Vec<Sha256> {
    // With the longest first, little is left to be hashed alone at the end.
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

/// A message on its way through a lane.
struct Lane<'a> {
    /// Its place among the messages.
    index: usize,
    state: State,
    /// The whole blocks that are left.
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
