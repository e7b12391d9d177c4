//! The hash algorithms that RECORD may name.

use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use std::fmt;
use std::str::FromStr;

/// A hash algorithm that a RECORD or a lock may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// SHA-256, which nearly every wheel uses.
    Sha256,
    /// SHA-384.
    Sha384,
    /// SHA-512.
    Sha512,
    /// SHA3-256.
    Sha3_256,
    /// SHA3-384.
    Sha3_384,
    /// SHA3-512.
    Sha3_512,
    /// BLAKE2b with 64 bytes of output.
    Blake2b,
    /// BLAKE2s with 32 bytes of output.
    Blake2s,
    /// MD5, which is weak.
    Md5,
    /// SHA-1, which is weak.
    Sha1,
    /// SHA-224, which is weak.
    Sha224,
    /// SHA3-224, which is weak.
    Sha3_224,
    /// BLAKE2b with 32 bytes of output. Indexes and locks use it, and RECORD may not.
    Blake2b256,
}

impl Algorithm {
    /// Every algorithm that RECORD may name.
    pub const ALL: &'static [Self] = &[
        Self::Sha256,
        Self::Sha384,
        Self::Sha512,
        Self::Sha3_256,
        Self::Sha3_384,
        Self::Sha3_512,
        Self::Blake2b,
        Self::Blake2s,
        Self::Md5,
        Self::Sha1,
        Self::Sha224,
        Self::Sha3_224,
    ];

    /// The name in RECORD and in Python's `hashlib`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sha256 => "sha256",
            Self::Sha384 => "sha384",
            Self::Sha512 => "sha512",
            Self::Sha3_256 => "sha3_256",
            Self::Sha3_384 => "sha3_384",
            Self::Sha3_512 => "sha3_512",
            Self::Blake2b => "blake2b",
            Self::Blake2s => "blake2s",
            Self::Md5 => "md5",
            Self::Sha1 => "sha1",
            Self::Sha224 => "sha224",
            Self::Sha3_224 => "sha3_224",
            Self::Blake2b256 => "blake2b_256",
        }
    }

    /// The length of a digest, in bytes.
    pub const fn digest_len(self) -> usize {
        match self {
            Self::Md5 => 16,
            Self::Sha1 => 20,
            Self::Sha224 | Self::Sha3_224 => 28,
            Self::Sha256 | Self::Sha3_256 | Self::Blake2s | Self::Blake2b256 => 32,
            Self::Sha384 | Self::Sha3_384 => 48,
            Self::Sha512 | Self::Sha3_512 | Self::Blake2b => 64,
        }
    }

    /// Whether the algorithm falls short of the "sha256 or better" that wheels need.
    pub const fn is_weak(self) -> bool {
        self.digest_len() < 32
    }

    pub(crate) fn is_for_record(self) -> bool {
        self != Self::Blake2b256
    }
}

impl FromStr for Algorithm {
    type Err = ParseError;

    /// Reads a name in any letter case.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        for &algorithm in Self::ALL.iter().chain(&[Self::Blake2b256]) {
            if algorithm.name().eq_ignore_ascii_case(text) {
                return Ok(algorithm);
            }
        }
        let reason = "it is none of those that RECORD may use";
        Err(ParseError::new("hash algorithm", text, reason))
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

serde_as_text!(Algorithm);
