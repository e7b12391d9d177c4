use super::{Algorithm, Hash};
use sha2::Digest;
use sha2::digest::DynDigest;
use std::{fmt, io};

/// Computes a [`Hash`](struct@Hash) from data that comes in pieces. It is also an [`io::Write`].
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
