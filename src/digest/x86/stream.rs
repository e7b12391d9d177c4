//! SHA-256 with AVX2 of a message that comes in pieces.

use super::processor::Avx2;
use super::standard::{INITIAL_STATE, State, Tail, digest_of};
use crate::digest::hash::Sha256;

pub(in crate::digest) struct Avx2Stream {
    avx2: Avx2,
    state: State,
    length: u64,
    /// Less than a block.
    rest: Vec<u8>,
}

impl Avx2Stream {
    pub fn new(avx2: Avx2) -> Self {
        Self {
            avx2,
            state: INITIAL_STATE,
            length: 0,
            rest: Vec::with_capacity(64),
        }
    }

    pub fn update(&mut self, piece: &[u8]) {
        self.length += piece.len() as u64;
        let lacking = (64 - self.rest.len()) % 64;
        let (filling, piece) = piece.split_at(lacking.min(piece.len()));
        self.rest.extend_from_slice(filling);
        if let ([block], _) = self.rest.as_chunks() {
            self.avx2.compress(&mut self.state, &[*block]);
            self.rest.clear();
        }
        let (blocks, rest) = piece.as_chunks();
        self.avx2.compress(&mut self.state, blocks);
        self.rest.extend_from_slice(rest);
    }

    pub fn finish(mut self) -> Sha256 {
        let tail = Tail::new(&self.rest, self.length);
        self.avx2.compress(&mut self.state, tail.blocks_left());
        digest_of(self.state)
    }
}
