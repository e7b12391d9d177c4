//! Builds wheels byte by byte, so that any part of one can be made wrong. Tests, benchmarks and fuzz targets share it.
#![allow(dead_code, reason = "each user takes only a part")]

pub mod bytecode;
pub mod deflate;
pub mod environment;
pub mod fixtures;
pub mod native;
pub mod server;
pub mod uv_lock;
pub mod zip;

pub use zip::Entry;

use base64::Engine;
use sha2::Digest;
use std::path::{Path, PathBuf};
use truewheel::{Report, Verifier, Wheel};

pub const CORE: &str = "demo/core.py";
pub const CORE_TEXT: &str = "def answer():\n    return 41\n";
pub const CHANGED_TEXT: &str = "def answer():\n    return 42\n";
pub const WHEEL: &str =
    "Wheel-Version: 1.0\nGenerator: builder\nRoot-Is-Purelib: true\nTag: py3-none-any\n";

/// A RECORD hash that is computed without the crate under test.
pub fn record_hash(content: impl AsRef<[u8]>) -> String {
    format!(
        "sha256={}",
        base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(sha2::Sha256::digest(content))
    )
}

/// The files of a wheel, before RECORD is written.
#[derive(Clone)]
pub struct Project {
    stem: String,
    files: Vec<(String, Vec<u8>)>,
}

/// A valid project with two modules.
pub fn project(name: &str, version: &str) -> Project {
    Project {
        stem: format!("{name}-{version}"),
        files: Vec::new(),
    }
    .file(&format!("{name}/__init__.py"), "")
    .file(&format!("{name}/core.py"), CORE_TEXT)
    .info(
        "METADATA",
        format!("Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n"),
    )
    .info("WHEEL", WHEEL)
}

pub fn demo() -> Project {
    project("demo", "1.0")
}

impl Project {
    /// Adds or replaces a file.
    pub fn file(mut self, path: &str, content: impl AsRef<[u8]>) -> Self {
        match self.files.iter_mut().find(|(name, _)| name == path) {
            Some((_, old)) => *old = content.as_ref().to_vec(),
            None => self
                .files
                .push((path.to_owned(), content.as_ref().to_vec())),
        }
        self
    }

    /// Adds many new files.
    pub fn files(mut self, files: impl IntoIterator<Item = (String, impl Into<Vec<u8>>)>) -> Self {
        self.files.extend(
            files
                .into_iter()
                .map(|(path, content)| (path, content.into())),
        );
        self
    }

    /// Adds or replaces a file in dist-info.
    pub fn info(self, file: &str, content: impl AsRef<[u8]>) -> Self {
        let path = format!("{}.dist-info/{file}", self.stem);
        self.file(&path, content)
    }

    /// Appends to METADATA.
    pub fn fields(mut self, lines: impl AsRef<[u8]>) -> Self {
        self.files
            .iter_mut()
            .find(|(name, _)| name.ends_with("/METADATA"))
            .unwrap()
            .1
            .extend(lines.as_ref());
        self
    }

    pub fn without(mut self, ending: &str) -> Self {
        self.files.retain(|(name, _)| !name.ends_with(ending));
        self
    }

    /// Writes a right RECORD.
    pub fn build(mut self) -> Built {
        self.files
            .sort_by_key(|(name, _)| name.contains(".dist-info/"));
        let row = |(name, content): &(String, Vec<u8>)| {
            let path = if name.contains([',', '"', '\n', '\r']) {
                format!("\"{}\"", name.replace('"', "\"\""))
            } else {
                name.clone()
            };
            format!("{path},{},{}\n", record_hash(content), content.len())
        };
        let own = format!("{}.dist-info/RECORD", self.stem);
        let record = self.files.iter().map(row).collect::<String>() + &own + ",,\n";
        let entries = self
            .files
            .into_iter()
            .chain([(own, record.into_bytes())])
            .map(|(name, content)| Entry::new(name, content));
        Built {
            file_name: format!("{}-py3-none-any.whl", self.stem),
            entries: entries.collect(),
            rewrite: |_| (),
        }
    }
}

/// A wheel whose RECORD is written. Changes from here on leave it as it is.
#[derive(Clone)]
pub struct Built {
    pub file_name: String,
    pub entries: Vec<Entry>,
    rewrite: fn(&mut Vec<u8>),
}

impl From<Project> for Built {
    fn from(project: Project) -> Self {
        project.build()
    }
}

impl Built {
    pub fn named(self, file_name: &str) -> Self {
        Self {
            file_name: file_name.to_owned(),
            ..self
        }
    }

    /// Changes every entry whose name has this ending.
    pub fn edit(mut self, ending: &str, change: impl Fn(&mut Entry)) -> Self {
        let chosen = self
            .entries
            .iter_mut()
            .filter(|entry| entry.name.ends_with(ending.as_bytes()));
        assert!(chosen.map(change).count() > 0, "no entry ends in {ending}");
        self
    }

    pub fn tampered(self) -> Self {
        self.edit("/core.py", |entry| entry.content = CHANGED_TEXT.into())
    }

    /// Makes each deflated member that has content, outside dist-info, too large to be read in one
    /// piece. Empty blocks do that, and leave the content as it is.
    pub fn streamed(mut self) -> Self {
        const EMPTY_BLOCK: [u8; 5] = [0, 0, 0, 0xff, 0xff];
        // They end just before 2.5 MiB, so that the real blocks span two reads of the archive.
        const BLOCKS: usize = (512 << 10) - 1;
        for entry in &mut self.entries {
            let is_in_dist_info = String::from_utf8_lossy(&entry.name).contains(".dist-info/");
            if entry.deflated && !entry.content.is_empty() && !is_in_dist_info {
                let stream = entry.stream.take();
                let stream = stream.unwrap_or_else(|| zip::deflate(&entry.content));
                entry.stream = Some([EMPTY_BLOCK.repeat(BLOCKS), stream].concat());
            }
        }
        self
    }

    /// Puts an entry first.
    pub fn with(mut self, entry: Entry) -> Self {
        self.entries.insert(0, entry);
        self
    }

    pub fn without(mut self, ending: &str) -> Self {
        self.entries
            .retain(|entry| !entry.name.ends_with(ending.as_bytes()));
        self
    }

    pub fn in_record(self, old: &str, new: &str) -> Self {
        self.edit(".dist-info/RECORD", |entry| {
            let text = String::from_utf8_lossy(&entry.content);
            assert!(text.contains(old), "RECORD has no {old}");
            entry.content = text.replace(old, new).into_bytes();
        })
    }

    /// Changes the bytes of the finished archive.
    pub fn rewritten(self, rewrite: fn(&mut Vec<u8>)) -> Self {
        Self { rewrite, ..self }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = zip::pack(&self.entries);
        (self.rewrite)(&mut bytes);
        bytes
    }

    pub fn wheel(&self) -> Wheel {
        Wheel::from_bytes(&self.file_name, self.bytes()).unwrap()
    }

    pub fn verify(&self) -> Report {
        Verifier::new().verify(&self.wheel()).unwrap()
    }

    pub fn write(&self, folder: &Path) -> PathBuf {
        put(folder, &self.file_name, self.bytes())
    }

    pub fn unpack(&self, folder: &Path) {
        for entry in &self.entries {
            put(folder, str::from_utf8(&entry.name).unwrap(), &entry.content);
        }
    }
}

/// Writes a file, and the folders above it.
pub fn put(folder: &Path, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, content).unwrap();
    path
}

/// Text that compresses about as well as source code, the same for the same seed.
pub fn source_like(seed: u64, length: usize) -> Vec<u8> {
    let words = Vec::from_iter(
        "self return value def import None name if in for = ( ) : . , options result path"
            .split(' '),
    );
    let (mut state, mut text) = (seed, Vec::with_capacity(length + 32));
    while text.len() < length {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        text.extend(words[(state >> 40) as usize % words.len()].bytes());
        text.extend(
            match state >> 60 {
                0 | 1 => "\n    ".to_owned(),
                2 => format!("_{} ", state >> 20 & 0xff),
                _ => " ".to_owned(),
            }
            .bytes(),
        );
    }
    text.truncate(length);
    text
}

pub fn tagged(version: &str, tag: &str) -> Built {
    let wheel = project("demo", version).info("WHEEL", WHEEL.replace("py3-none-any", tag));
    wheel.build().named(&format!("demo-{version}-{tag}.whl"))
}

pub fn release(version: &str) -> Built {
    project("demo", version).build()
}

pub fn package(name: &str, version: &str, code: &str) -> Project {
    project(name, version).file(&format!("{name}/__init__.py"), code)
}

pub fn plain(name: &str, version: &str) -> Built {
    project(name, version).build()
}

pub fn sha256(wheel: &Built) -> String {
    hex::encode(sha2::Sha256::digest(wheel.bytes()))
}
