use super::{Algorithm, Hasher, Sha256};
use crate::error::ParseError;
use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig, URL_SAFE_NO_PAD};
use std::fmt;
use std::io::{self, Read};
use std::str::FromStr;

/// What Python's decoder takes beyond the specified form.
const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// An algorithm and a digest. It displays as RECORD spells it: `sha256=` and urlsafe base64 without padding.
///
/// ```
/// use truewheel::{Algorithm, Hash};
///
/// let (hash, size) = Hash::of_reader(Algorithm::Sha256, &b""[..])?;
/// assert_eq!(format!("{hash},{size}"), "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hash {
    algorithm: Algorithm,
    bytes: [u8; 64],
}

/// A way of writing a hash that is clear, but not the one that RECORD must use.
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
    pub(super) fn new(algorithm: Algorithm, digest: &[u8]) -> Self {
        let mut bytes = [0; 64];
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

    /// Hashes a stream to its end in constant memory, and counts its bytes.
    ///
    /// A slice or a [`BufReader`](io::BufReader) is hashed without a copy. Other readers are read 8 KiB at a time.
    pub fn of_reader(algorithm: Algorithm, mut reader: impl Read) -> io::Result<(Self, u64)> {
        let mut hasher = Hasher::new(algorithm);
        let size = io::copy(&mut reader, &mut hasher)?;
        Ok((hasher.finish(), size))
    }

    /// Reads a hexadecimal digest, as indexes and lock files write them.
    pub fn from_hex(algorithm: Algorithm, text: &str) -> Result<Self, ParseError> {
        let mut bytes = [0; 64];
        match hex::decode_to_slice(text, &mut bytes[..algorithm.digest_len()]) {
            Ok(()) => Ok(Self { algorithm, bytes }),
            Err(_) => {
                let reason = format!(
                    "{algorithm} takes {} hexadecimal digits",
                    2 * algorithm.digest_len()
                );
                Err(ParseError::new("digest", text, reason))
            }
        }
    }

    /// Reads `algorithm=digest` in any spelling found in real wheels, and tells if it is not the specified one.
    pub fn parse(text: &str) -> Result<(Self, Option<Misspelling>), ParseError> {
        let invalid = |reason: &str| ParseError::new("hash", text, reason);
        let (name, encoded) = text
            .split_once('=')
            .ok_or_else(|| invalid("it has no `algorithm=` prefix"))?;
        let algorithm: Algorithm = name.parse()?;
        let (hash, misspelling) = Self::decode(algorithm, encoded).ok_or_else(|| {
            invalid(&format!(
                "it does not decode to {} bytes",
                algorithm.digest_len()
            ))
        })?;
        Ok((
            hash,
            misspelling.or((name != algorithm.name()).then_some(Misspelling::UpperCaseAlgorithm)),
        ))
    }

    fn decode(algorithm: Algorithm, encoded: &str) -> Option<(Self, Option<Misspelling>)> {
        // Hex is also valid base64, so the length decides.
        if encoded.len() == 2 * algorithm.digest_len() {
            return Some((
                Self::from_hex(algorithm, encoded).ok()?,
                Some(Misspelling::Hex),
            ));
        }
        let with = |engine: &GeneralPurpose, encoded: &str| {
            let mut buffer = [0; 66];
            let length = engine.decode_slice(encoded, &mut buffer).ok()?;
            (length == algorithm.digest_len()).then(|| Self::new(algorithm, &buffer[..length]))
        };
        if let Some(hash) = with(&URL_SAFE_NO_PAD, encoded) {
            return Some((hash, None));
        }
        let misspelling = if encoded.contains(['+', '/']) {
            Misspelling::StandardAlphabet
        } else if encoded.ends_with('=') {
            Misspelling::Padded
        } else {
            Misspelling::TrailingBits
        };
        Some((
            with(&LENIENT, &encoded.replace('+', "-").replace('/', "_"))?,
            Some(misspelling),
        ))
    }

    /// The algorithm.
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

    /// Accepts every spelling; [`Hash::parse`] also tells which it was.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text).map(|(hash, _)| hash)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}={}",
            self.algorithm,
            URL_SAFE_NO_PAD.encode(self.digest())
        )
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

crate::serde_text::serde_as_text!(Hash);
