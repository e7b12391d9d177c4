//! The scripts that installers write into the scripts folder, split into shebang and body.

mod commands;
mod shebang;

pub(crate) use commands::{Command, Commands};
pub(crate) use shebang::{PLACEHOLDER, shipped_body};

use crate::digest::{Algorithm, Hash, Hasher};
use shebang::Interpreter;

/// The usual first lines of a script in a wheel. pip 22.0 replaces the line and keeps the old row.
const SHIPPED_LINES: [&str; 4] = ["#!python\n", "#!python\r\n", "#!pythonw\n", "#!python3\n"];
/// pipx adds this to the first line, after RECORD is written.
const PIPX_ENDING: &str = " -E\n";

/// An installed script whose shebang does nothing but name an interpreter.
pub(crate) struct Script {
    pub interpreter: Interpreter,
    /// The SHA-256 of what follows the shebang.
    pub body_hash: Hash,
    /// The `module:function` that the script calls, if it has the form of a generated command.
    pub callable: Option<String>,
    /// The SHA-256 digests that the script may have had before a tool rewrote its shebang without
    /// updating RECORD.
    pub earlier_hashes: Vec<Hash>,
}

impl Script {
    pub fn parse(content: &[u8]) -> Option<Self> {
        let (interpreter, shebang) = shebang::parse(content)?;
        let body = &content[shebang.len()..];
        let mut earlier_hashes = Vec::from(SHIPPED_LINES.map(|line| hash_with_shebang(line, body)));
        if let Some(line) = shebang.strip_suffix(PIPX_ENDING) {
            earlier_hashes.push(hash_with_shebang(&format!("{line}\n"), body));
        }
        Some(Self {
            interpreter,
            body_hash: Hash::of_bytes(Algorithm::Sha256, body),
            callable: commands::called_function(body),
            earlier_hashes,
        })
    }
}

fn hash_with_shebang(shebang: &str, body: &[u8]) -> Hash {
    let mut hasher = Hasher::new(Algorithm::Sha256);
    hasher.update(shebang.as_bytes());
    hasher.update(body);
    hasher.finish()
}
