//! Ways to SHA-256 on x86-64 that sha2 lacks.

mod extensions;
mod lanes;
mod processor;
mod standard;
mod stream;
mod vectors;

pub(super) use processor::{Avx2, ShaExtensions};
pub(super) use stream::Avx2Stream;
