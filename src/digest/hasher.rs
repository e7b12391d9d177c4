//! Computing a hash with any algorithm.

use super::algorithm::Algorithm;
use super::hash::Hash;
use sha2::Digest;
use sha2::digest::DynDigest;
use std::fmt;
use std::io::{self, Read};

/// Computes a [`Hash`](struct@Hash) from data that comes in pieces. It is also an [`io::Write`].
///
/// ```
/// use truewheel::{Algorithm, Hash, Hasher};
///
/// let mut hasher = Hasher::new(Algorithm::Sha256);
/// hasher.update(b"import ");
/// hasher.update(b"demo");
/// assert_eq!(hasher.finish(), Hash::of_bytes(Algorithm::Sha256, b"import demo"));
/// ```
pub struct Hasher {
    algorithm: Algorithm,
    state: State,
}

enum State {
    /// The usual algorithm needs no allocation.
    Sha256(sha2::Sha256),
    Other(Box<dyn DynDigest + Send + Sync>),
}

impl Hasher {
    /// Starts a digest.
    pub fn new(algorithm: Algorithm) -> Self {
        fn other<D: DynDigest + Default + Send + Sync + 'static>() -> State {
            State::Other(Box::<D>::default())
        }
        let state = match algorithm {
            Algorithm::Sha256 => State::Sha256(sha2::Sha256::new()),
            Algorithm::Sha384 => other::<sha2::Sha384>(),
            Algorithm::Sha512 => other::<sha2::Sha512>(),
            Algorithm::Sha224 => other::<sha2::Sha224>(),
            Algorithm::Sha3_224 => other::<sha3::Sha3_224>(),
            Algorithm::Sha3_256 => other::<sha3::Sha3_256>(),
            Algorithm::Sha3_384 => other::<sha3::Sha3_384>(),
            Algorithm::Sha3_512 => other::<sha3::Sha3_512>(),
            Algorithm::Blake2b => other::<blake2::Blake2b512>(),
            Algorithm::Blake2b256 => other::<blake2::Blake2b256>(),
            Algorithm::Blake2s => other::<blake2::Blake2s256>(),
            Algorithm::Md5 => other::<md5::Md5>(),
            Algorithm::Sha1 => other::<sha1::Sha1>(),
        };
        Self { algorithm, state }
    }

    /// Adds the next piece.
    pub fn update(&mut self, bytes: &[u8]) {
        match &mut self.state {
            State::Sha256(state) => Digest::update(state, bytes),
            State::Other(state) => state.update(bytes),
        }
    }

    /// The hash of all the pieces.
    pub fn finish(self) -> Hash {
        match self.state {
            State::Sha256(state) => Hash::new(self.algorithm, &state.finalize()),
            State::Other(state) => Hash::new(self.algorithm, &state.finalize()),
        }
    }
}

impl Hash {
    /// Hashes bytes in memory.
    pub fn of_bytes(algorithm: Algorithm, bytes: &[u8]) -> Self {
        let mut hasher = Hasher::new(algorithm);
        hasher.update(bytes);
        hasher.finish()
    }

    /// Hashes a stream to its end in constant memory, and counts its bytes.
    ///
    /// A slice or a [`BufReader`](io::BufReader) is hashed without a copy. Other readers are read 8 KiB at a time.
    pub fn of_reader(algorithm: Algorithm, mut reader: impl Read) -> io::Result<(Self, u64)> {
        let mut hasher = Hasher::new(algorithm);
        let size = io::copy(&mut reader, &mut hasher)?;
        Ok((hasher.finish(), size))
    }
}

impl io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for Hasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Hasher").field(&self.algorithm).finish()
    }
}
