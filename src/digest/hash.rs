//! A digest with its algorithm: computing it, and reading and writing its spellings.

use super::algorithm::Algorithm;
use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig, URL_SAFE_NO_PAD};
use sha2::Digest;
use sha2::digest::DynDigest;
use std::fmt;
use std::io::{self, Read};
use std::str::FromStr;

/// A bare SHA-256 digest. One is kept for every member, and takes half the memory of a
/// [`Hash`](struct@Hash).
pub(crate) type Sha256 = [u8; 32];

/// The length of the longest digest, in bytes.
const MAX_DIGEST_LEN: usize = 64;

/// A base64 decoder that accepts padding and stray bits, as Python's does.
const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A digest with its algorithm. It displays as RECORD spells it: `sha256=` and urlsafe base64
/// without padding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hash {
    algorithm: Algorithm,
    bytes: [u8; MAX_DIGEST_LEN],
}

/// A hash encoding that is unambiguous, but not the one that RECORD must use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misspelling {
    /// Hexadecimal digits.
    Hex,
    /// Base64 that ends in `=`.
    Padded,
    /// Base64 with `+` and `/`.
    StandardAlphabet,
    /// Base64 whose last character has unused bits set.
    TrailingBits,
    /// An algorithm name such as `SHA256`.
    UpperCaseAlgorithm,
}

impl Hash {
    fn new(algorithm: Algorithm, digest: &[u8]) -> Self {
        let mut bytes = [0; MAX_DIGEST_LEN];
        bytes[..digest.len()].copy_from_slice(digest);
        Self { algorithm, bytes }
    }

    pub(crate) fn from_sha256(digest: &Sha256) -> Self {
        Self::new(Algorithm::Sha256, digest)
    }

    /// Hashes bytes in memory.
    pub fn of_bytes(algorithm: Algorithm, bytes: &[u8]) -> Self {
        let mut hasher = Hasher::new(algorithm);
        hasher.update(bytes);
        hasher.finish()
    }

    /// The SHA-256 of the wanted lines of a text, with LF for each CRLF.
    pub(crate) fn of_lines(text: &[u8], is_wanted: impl Fn(&[u8]) -> bool) -> Self {
        let mut hasher = Hasher::new(Algorithm::Sha256);
        let lines = text.split_inclusive(|byte| *byte == b'\n');
        for line in lines.filter(|line| is_wanted(line)) {
            match line.strip_suffix(b"\r\n") {
                Some(start) => {
                    hasher.update(start);
                    hasher.update(b"\n");
                }
                None => hasher.update(line),
            }
        }
        hasher.finish()
    }

    /// Hashes a stream to its end in constant memory, and counts its bytes.
    ///
    /// A slice or a [`BufReader`](io::BufReader) is hashed without a copy. Other readers are read 8
    /// KiB at a time.
    pub fn of_reader(algorithm: Algorithm, mut reader: impl Read) -> io::Result<(Self, u64)> {
        let mut hasher = Hasher::new(algorithm);
        let size = io::copy(&mut reader, &mut hasher)?;
        Ok((hasher.finish(), size))
    }

    /// Reads a hexadecimal digest, as indexes and lock files write them.
    pub fn from_hex(algorithm: Algorithm, text: &str) -> Result<Self, ParseError> {
        let mut bytes = [0; MAX_DIGEST_LEN];
        if hex::decode_to_slice(text, &mut bytes[..algorithm.digest_len()]).is_err() {
            let digits = 2 * algorithm.digest_len();
            let reason = format!("{algorithm} takes {digits} hexadecimal digits");
            return Err(ParseError::new("digest", text, reason));
        }
        Ok(Self { algorithm, bytes })
    }

    /// Reads a hash from RECORD: `algorithm=digest`, in any spelling that real wheels use. The
    /// second value says how the spelling differs from the specified one.
    pub fn parse(text: &str) -> Result<(Self, Option<Misspelling>), ParseError> {
        let (hash, misspelling) = Self::parse_any(text)?;
        if !hash.algorithm.is_for_record() {
            let reason = "RECORD may not use its algorithm";
            return Err(ParseError::new("hash", text, reason));
        }
        Ok((hash, misspelling))
    }

    fn parse_any(text: &str) -> Result<(Self, Option<Misspelling>), ParseError> {
        let invalid = |reason: &str| ParseError::new("hash", text, reason);
        let Some((name, encoded)) = text.split_once('=') else {
            return Err(invalid("it has no `algorithm=` prefix"));
        };
        let algorithm: Algorithm = name.parse()?;
        let Some((hash, mut misspelling)) = Self::decode(algorithm, encoded) else {
            let length = algorithm.digest_len();
            return Err(invalid(&format!("it does not decode to {length} bytes")));
        };
        if misspelling.is_none() && name != algorithm.name() {
            misspelling = Some(Misspelling::UpperCaseAlgorithm);
        }
        Ok((hash, misspelling))
    }

    fn decode(algorithm: Algorithm, encoded: &str) -> Option<(Self, Option<Misspelling>)> {
        // Hex is also valid base64, so the length decides.
        if encoded.len() == 2 * algorithm.digest_len() {
            let hash = Self::from_hex(algorithm, encoded).ok()?;
            return Some((hash, Some(Misspelling::Hex)));
        }
        if let Some(hash) = Self::from_base64(algorithm, &URL_SAFE_NO_PAD, encoded) {
            return Some((hash, None));
        }
        let url_safe = encoded.replace('+', "-").replace('/', "_");
        let hash = Self::from_base64(algorithm, &LENIENT, &url_safe)?;
        let misspelling = if url_safe != encoded {
            Misspelling::StandardAlphabet
        } else if encoded.ends_with('=') {
            Misspelling::Padded
        } else {
            Misspelling::TrailingBits
        };
        Some((hash, Some(misspelling)))
    }

    fn from_base64(algorithm: Algorithm, engine: &GeneralPurpose, encoded: &str) -> Option<Self> {
        // The decoder needs room for whole groups of three bytes.
        let mut buffer = [0; MAX_DIGEST_LEN.next_multiple_of(3)];
        let length = engine.decode_slice(encoded, &mut buffer).ok()?;
        if length != algorithm.digest_len() {
            return None;
        }
        Some(Self::new(algorithm, &buffer[..length]))
    }

    /// The algorithm that made the digest.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The digest's bytes.
    pub fn digest(&self) -> &[u8] {
        &self.bytes[..self.algorithm.digest_len()]
    }

    /// The digest in lower-case hexadecimal, as indexes and lock files write it.
    pub fn to_hex(&self) -> String {
        hex::encode(self.digest())
    }
}

impl FromStr for Hash {
    type Err = ParseError;

    /// Accepts every spelling and algorithm. For RECORD, use [`Hash::parse`].
    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse_any(text).map(|(hash, _)| hash)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let encoded = URL_SAFE_NO_PAD.encode(self.digest());
        write!(f, "{}={encoded}", self.algorithm)
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Misspelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hex => "hexadecimal digits",
            Self::Padded => "`=` padding",
            Self::StandardAlphabet => "the `+/` alphabet",
            Self::TrailingBits => "stray bits in its last character",
            Self::UpperCaseAlgorithm => "an upper-case algorithm name",
        })
    }
}

serde_as_text!(Hash);

/// Computes a [`Hash`](struct@Hash) from data that comes in pieces. It is also an [`io::Write`].
pub struct Hasher {
    algorithm: Algorithm,
    state: State,
}

enum State {
    /// SHA-256 is the usual algorithm, so its state is not boxed.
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
