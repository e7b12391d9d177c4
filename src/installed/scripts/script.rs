//! An installed script, taken apart once.

use super::commands::Callable;
use super::header::Header;
use super::interpreter::Interpreter;
use crate::digest::{Algorithm, Hash, Hasher};

/// The usual first lines in a wheel. pip 22.0 replaces one, and keeps the wheel's row.
const SHIPPED_LINES: [&str; 4] = ["#!python\n", "#!python\r\n", "#!pythonw\n", "#!python3\n"];
/// pipx adds this to the first line, after RECORD is written.
const PIPX_ENDING: &str = " -E\n";

/// A script whose header only names an interpreter. Its hashes are SHA-256.
pub(crate) struct Script {
    pub interpreter: Interpreter,
    /// Of what follows the header.
    pub body_hash: Hash,
    /// What it calls, if it has the form of a generated command.
    pub callable: Option<Callable>,
    /// Of what it may have been before a tool rewrote its header and left RECORD as it was.
    pub earlier_hashes: Vec<Hash>,
}

impl Script {
    pub fn parse(content: &[u8]) -> Option<Self> {
        let header = Header::of(content)?;
        let body = &content[header.text.len()..];
        let mut earlier_hashes = Vec::from(SHIPPED_LINES.map(|line| hash_under(line, body)));
        if let Some(line) = header.text.strip_suffix(PIPX_ENDING) {
            earlier_hashes.push(hash_under(&format!("{line}\n"), body));
        }
        Some(Self {
            interpreter: header.interpreter,
            body_hash: Hash::of_bytes(Algorithm::Sha256, body),
            callable: Callable::of_body(body),
            earlier_hashes,
        })
    }
}

fn hash_under(header: &str, body: &[u8]) -> Hash {
    let mut hasher = Hasher::new(Algorithm::Sha256);
    hasher.update(header.as_bytes());
    hasher.update(body);
    hasher.finish()
}
