//! Proof that the processor has some instructions, and calls that use them. This is the crate's
//! only `unsafe`.
#![allow(unsafe_code)]

use super::standard::{Block, State};
use super::{extensions, vectors};
use crate::digest::hash::Sha256;

#[derive(Clone, Copy)]
pub(in crate::digest) struct ShaExtensions(());

impl ShaExtensions {
    pub const LANES: usize = extensions::LANES;

    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1");
        has_all.then_some(Self(()))
    }

    pub fn sha256_each(self, messages: &[&[u8]]) -> Vec<Sha256> {
        // SAFETY: `detect` has found every feature that the function enables.
        unsafe { extensions::sha256_each(messages) }
    }
}

#[derive(Clone, Copy)]
pub(in crate::digest) struct Avx2(());

impl Avx2 {
    pub const LANES: usize = vectors::LANES;

    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2");
        has_all.then_some(Self(()))
    }

    /// Unless sha2 is faster, as it is with the SHA extensions or without optimization.
    pub fn if_fastest() -> Option<Self> {
        if cfg!(debug_assertions) || ShaExtensions::detect().is_some() {
            return None;
        }
        Self::detect()
    }

    pub fn sha256_each(self, messages: &[&[u8]]) -> Vec<Sha256> {
        // SAFETY: `detect` has found every feature that the function enables.
        unsafe { vectors::sha256_each(messages) }
    }

    pub(super) fn compress(self, state: &mut State, blocks: &[Block]) {
        // SAFETY: as above.
        unsafe { vectors::compress(state, blocks) }
    }
}
