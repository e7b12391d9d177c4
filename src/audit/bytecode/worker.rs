//! One process of the trusted interpreter, which runs compare.py.

use super::pyc::CachedModule;
use crate::engine::Interruption;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::Version;
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

const SCRIPT: &str = include_str!("compare.py");
/// With these flags, Python ignores `PYTHON*` variables and the user site, skips `site` and writes no `.pyc`.
const FLAGS: [&str; 4] = ["-I", "-S", "-B", "-c"];
/// Even in isolated mode, these tell Python to act as if it were another executable.
const REDIRECTING_VARIABLES: [&str; 2] = ["__PYVENV_LAUNCHER__", "PYTHONEXECUTABLE"];

/// How often a wait checks for cancellation and the deadline.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const START_TIMEOUT: Duration = Duration::from_secs(20);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_IDENTITY_BYTES: usize = 64;

/// An interpreter, with what it says about itself when it starts.
pub(super) struct Python {
    /// Symlinks are resolved, since Python would obey the pyvenv.cfg beside a link that started it.
    pub real_path: PathBuf,
    /// The tag in the names of its `.pyc` files, such as `cpython-312`.
    pub cache_tag: String,
    pub magic: [u8; 4],
    /// The full version, such as 3.12.4.
    pub release: Version,
}

/// How a `.pyc` file compares with its source.
pub(super) enum Comparison {
    /// No Python would load the file.
    Stale,
    /// The header fits the source, and has the magic number of another release of Python.
    OtherMagic,
    Same,
    /// How the file differs, worded to follow its path in a finding.
    Differs(&'static str),
}

pub(super) struct Worker {
    child: Child,
    /// The process's output. A thread reads it, so that waiting for it can be cancelled.
    output: Receiver<u8>,
}

impl Worker {
    pub fn start(python: &Path, interruption: &Interruption) -> Result<(Self, Python)> {
        let mut command = Command::new(python);
        command.args(FLAGS).arg(SCRIPT);
        for variable in REDIRECTING_VARIABLES {
            command.env_remove(variable);
        }
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped());
        command.stderr(Stdio::null());

        let (sender, output) = mpsc::sync_channel(MAX_IDENTITY_BYTES);
        let child = command.spawn().at(python)?;
        let mut worker = Self { child, output };
        if let Some(stdout) = worker.child.stdout.take() {
            let forward = move || forward(stdout, &sender);
            std::thread::Builder::new().spawn(forward).at(python)?;
        }

        let identity = worker.read_identity(python, interruption);
        interruption.check(python)?;
        let cause = "this program does not behave like Python 3.7 or later";
        let identity = identity.ok_or_else(|| Error::new(ErrorKind::Interpreter, python, cause))?;
        Ok((worker, identity))
    }

    fn read_identity(&self, python: &Path, interruption: &Interruption) -> Option<Python> {
        let bytes = std::iter::from_fn(|| self.next_byte(START_TIMEOUT, interruption));
        let line = bytes
            .take(MAX_IDENTITY_BYTES)
            .take_while(|byte| *byte != b'\n');
        let line = String::from_utf8(line.collect()).ok()?;
        let [cache_tag, magic_in_hex, release] = Vec::from_iter(line.split(' '))[..] else {
            return None;
        };
        let mut magic = [0; 4];
        hex::decode_to_slice(magic_in_hex, &mut magic).ok()?;
        Some(Python {
            real_path: python.to_owned(),
            cache_tag: cache_tag.to_owned(),
            magic,
            release: release.parse().ok()?,
        })
    }

    /// Compares one file. Do not reuse the worker after an error or any result but `Same` and
    /// `Stale`, since crafted bytecode may have corrupted the process.
    pub fn compare(
        &mut self,
        module: &CachedModule<'_>,
        source: &[u8],
        bytecode: &[u8],
        interruption: &Interruption,
    ) -> Result<Comparison> {
        let next = |worker: &Self| worker.next_byte(ANSWER_TIMEOUT, interruption);
        let sent = self.send(module.optimization, source, bytecode);
        let first = sent.and_then(|()| next(self));
        let answer = match first {
            Some(b's') => Some(Comparison::Stale),
            Some(b'x') => Some(Comparison::Differs("its source does not compile")),
            Some(b'c') => match next(self) {
                Some(b'=') => Some(Comparison::Same),
                Some(_) => Some(Comparison::Differs("does not match its compiled source")),
                None => Some(Comparison::Differs(
                    "crashes or hangs Python when it is read",
                )),
            },
            _ => None,
        };
        interruption.check(module.path)?;
        let cause = "the interpreter failed while it compiled the source";
        answer.ok_or_else(|| Error::new(ErrorKind::Interpreter, module.path, cause))
    }

    /// Returns `None` if the process has ended.
    fn send(&mut self, optimization: u8, source: &[u8], bytecode: &[u8]) -> Option<()> {
        let input = self.child.stdin.as_mut()?;
        let line = format!("{optimization} {} {}\n", source.len(), bytecode.len());
        let message = [line.as_bytes(), source, bytecode].concat();
        input.write_all(&message).ok()
    }

    /// Returns `None` if the process has ended, the timeout has passed or the audit is interrupted.
    fn next_byte(&self, timeout: Duration, interruption: &Interruption) -> Option<u8> {
        let start = Instant::now();
        while start.elapsed() < timeout && !interruption.is_due() {
            match self.output.recv_timeout(POLL_INTERVAL) {
                Ok(byte) => return Some(byte),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        None
    }
}

fn forward(stdout: ChildStdout, sender: &mpsc::SyncSender<u8>) {
    for byte in BufReader::new(stdout).bytes().map_while(Result::ok) {
        if sender.send(byte).is_err() {
            return;
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // The process may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
