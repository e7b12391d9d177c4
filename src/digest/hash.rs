//! A digest with its algorithm, and the ways in which it is spelled.

use super::algorithm::Algorithm;
use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig, URL_SAFE_NO_PAD};
use std::fmt;
use std::str::FromStr;

/// A bare SHA-256 digest: half the size of a [`Hash`](struct@Hash), and kept for every member.
pub(crate) type Sha256 = [u8; 32];

/// The bytes in the longest digest.
const LONGEST: usize = 64;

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
    bytes: [u8; LONGEST],
}

/// A way of writing a hash that is clear, but not the one that RECORD must use.
///
/// ```
/// use truewheel::digest::Misspelling;
/// use truewheel::Hash;
///
/// let (hash, misspelling) = Hash::parse("md5=d41d8cd98f00b204e9800998ecf8427e")?;
/// assert_eq!(misspelling, Some(Misspelling::Hex));
/// assert_eq!(hash.to_string(), "md5=1B2M2Y8AsgTpgAmY7PhCfg");
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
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
        let mut bytes = [0; LONGEST];
        bytes[..digest.len()].copy_from_slice(digest);
        Self { algorithm, bytes }
    }

    pub(crate) fn from_sha256(digest: &Sha256) -> Self {
        Self::new(Algorithm::Sha256, digest)
    }

    /// Reads a hexadecimal digest, as indexes and lock files write them.
    pub fn from_hex(algorithm: Algorithm, text: &str) -> Result<Self, ParseError> {
        let mut bytes = [0; LONGEST];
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
        let (hash, misspelling) = Self::parse_any(text)?;
        if !hash.algorithm.is_for_record() {
            return Err(ParseError::new(
                "hash",
                text,
                "RECORD may not use its algorithm",
            ));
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
        // The decoder wants room for whole groups of three bytes.
        let mut buffer = [0; LONGEST.next_multiple_of(3)];
        let length = engine.decode_slice(encoded, &mut buffer).ok()?;
        if length != algorithm.digest_len() {
            return None;
        }
        Some(Self::new(algorithm, &buffer[..length]))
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

    /// Accepts every spelling and algorithm. [`Hash::parse`] is for RECORD, and tells the spelling.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse_any(text).map(|(hash, _)| hash)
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

serde_as_text!(Hash);
