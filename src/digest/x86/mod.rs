//! Implementations of SHA-256 for x86-64 that the sha2 crate lacks.
//!
//! This file has the crate's only `unsafe` code. A value of [`ShaExtensions`] or [`Avx2`] proves
//! that the processor has those instructions, since only `detect` makes one.

mod avx2;
mod lanes;
mod sha_extensions;

use crate::digest::hash::Sha256;
use lanes::{Block, INITIAL_STATE, State, Tail, digest_of};

#[derive(Clone, Copy, Debug)]
pub(crate) struct ShaExtensions(());

#[allow(unsafe_code)]
impl ShaExtensions {
    pub const LANES: usize = sha_extensions::LANES;

    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1");
        has_all.then_some(Self(()))
    }

    pub fn sha256_each(self, messages: &[&[u8]]) -> Vec<Sha256> {
        // SAFETY: `detect` has found every feature that the function enables.
        unsafe { sha_extensions::sha256_each(messages) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

#[allow(unsafe_code)]
impl Avx2 {
    pub const LANES: usize = avx2::LANES;

    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2");
        has_all.then_some(Self(()))
    }

    pub fn sha256_each(self, messages: &[&[u8]]) -> Vec<Sha256> {
        // SAFETY: `detect` has found every feature that the function enables.
        unsafe { avx2::sha256_each(messages) }
    }

    fn compress(self, state: &mut State, blocks: &[Block]) {
        // SAFETY: `detect` has found every feature that the function enables.
        unsafe { avx2::compress(state, blocks) }
    }
}

/// Hashes a message that comes in pieces, with AVX2.
pub(crate) struct Avx2Stream {
    avx2: Avx2,
    state: State,
    length: u64,
    /// The bytes after the last whole block.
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
