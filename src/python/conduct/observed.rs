//! The capabilities and the hidden code of one module.

use crate::digest::{Algorithm, Hash};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Conduct {
    pub capabilities: BTreeMap<Capability, FirstCall>,
    pub hidden: Vec<HiddenCode>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Capability {
    Processes,
    Network,
    DynamicCode,
    NativeLibraries,
}

pub(crate) struct FirstCall {
    /// Its full name, whatever it was imported as.
    pub function: String,
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hiding {
    /// Decoded or decompressed data is run.
    Encoded,
    BehindBlanks,
    BehindBidirectionalControl,
}

pub(crate) struct HiddenCode {
    pub hiding: Hiding,
    pub line: usize,
    /// Of its text, by which it is known in another version.
    pub digest: Hash,
}

impl HiddenCode {
    pub(super) fn new(hiding: Hiding, line: usize, text: &str) -> Self {
        Self {
            hiding,
            line,
            digest: Hash::of_bytes(Algorithm::Sha256, text.trim().as_bytes()),
        }
    }
}
