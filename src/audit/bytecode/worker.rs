//! One process of the trusted interpreter, which runs compare.py.

use crate::cancel::Interruption;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::Version;
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

const SCRIPT: &str = include_str!("compare.py");
/// Isolated from the user's variables and folders, without `site`, and writing no bytecode.
const FLAGS: [&str; 4] = ["-I", "-S", "-B", "-c"];
/// Even in isolated mode, these tell Python to act as if it were another executable.
const REDIRECTING_VARIABLES: [&str; 2] = ["__PYVENV_LAUNCHER__", "PYTHONEXECUTABLE"];

/// How often a wait looks whether the run is to end.
const TICK: Duration = Duration::from_millis(20);
const LONGEST_START: Duration = Duration::from_secs(20);
const LONGEST_ANSWER: Duration = Duration::from_secs(300);
const LONGEST_IDENTITY: usize = 64;

/// What marks the bytecode of one version of Python.
pub(super) struct Identity {
    /// As in `cpython-312`.
    pub cache_tag: String,
    pub magic: [u8; 4],
    /// As in 3.12.4.
    pub release: Version,
}

pub(super) struct Request<'a> {
    /// For errors.
    pub path: &'a Path,
    pub optimization: u8,
    pub source: &'a [u8],
    pub bytecode: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    /// Its header has the hash of another source.
    Stale,
    Same,
    Different,
    SourceDoesNotCompile,
    CrashesReader,
}

pub(super) struct Worker {
    child: Child,
    /// The bytes of its output. A thread reads them, so that a wait can end early.
    output: Receiver<u8>,
}

impl Worker {
    pub fn start(python: &Path, interruption: &Interruption) -> Result<(Self, Identity)> {
        let mut command = Command::new(python);
        command.args(FLAGS).arg(SCRIPT);
        for variable in REDIRECTING_VARIABLES {
            command.env_remove(variable);
        }
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped());
        command.stderr(Stdio::null());

        let (sender, output) = mpsc::sync_channel(LONGEST_IDENTITY);
        let child = command.spawn().at(python)?;
        let mut worker = Self { child, output };
        if let Some(stdout) = worker.child.stdout.take() {
            let forward = move || forward(stdout, &sender);
            std::thread::Builder::new().spawn(forward).at(python)?;
        }

        let identity = worker.read_identity(interruption);
        interruption.check(python)?;
        let cause = "this does not answer as Python 3.7 or later does";
        let identity = identity.ok_or_else(|| Error::new(ErrorKind::Interpreter, python, cause))?;
        Ok((worker, identity))
    }

    fn read_identity(&self, interruption: &Interruption) -> Option<Identity> {
        let bytes = std::iter::from_fn(|| self.next_byte(LONGEST_START, interruption));
        let line = bytes
            .take(LONGEST_IDENTITY)
            .take_while(|byte| *byte != b'\n');
        let line = String::from_utf8(line.collect()).ok()?;
        let [cache_tag, magic_in_hex, release] = Vec::from_iter(line.split(' '))[..] else {
            return None;
        };
        let mut magic = [0; 4];
        hex::decode_to_slice(magic_in_hex, &mut magic).ok()?;
        Some(Identity {
            cache_tag: cache_tag.to_owned(),
            magic,
            release: release.parse().ok()?,
        })
    }

    /// After any answer but `Same` and `Stale`, and after an error, the worker is not to be asked
    /// again: what it has read may have harmed it.
    pub fn ask(&mut self, request: &Request<'_>, interruption: &Interruption) -> Result<Answer> {
        let next = |worker: &Self| worker.next_byte(LONGEST_ANSWER, interruption);
        let first = self.send(request).and_then(|()| next(self));
        let answer = match first {
            Some(b's') => Some(Answer::Stale),
            Some(b'x') => Some(Answer::SourceDoesNotCompile),
            Some(b'c') => match next(self) {
                Some(b'=') => Some(Answer::Same),
                Some(_) => Some(Answer::Different),
                None => Some(Answer::CrashesReader),
            },
            _ => None,
        };
        interruption.check(request.path)?;
        let cause = "the interpreter failed while it compiled the source";
        answer.ok_or_else(|| Error::new(ErrorKind::Interpreter, request.path, cause))
    }

    /// `None` if the process has ended.
    fn send(&mut self, request: &Request<'_>) -> Option<()> {
        let input = self.child.stdin.as_mut()?;
        let line = format!(
            "{} {} {}\n",
            request.optimization,
            request.source.len(),
            request.bytecode.len()
        );
        let message = [line.as_bytes(), request.source, request.bytecode].concat();
        input.write_all(&message).ok()
    }

    /// `None` if the process has ended or takes too long, or if the run is to end.
    fn next_byte(&self, patience: Duration, interruption: &Interruption) -> Option<u8> {
        let start = Instant::now();
        while start.elapsed() < patience && !interruption.is_due() {
            match self.output.recv_timeout(TICK) {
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
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
