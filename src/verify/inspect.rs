use crate::error::{Error, ErrorKind, Result};
use crate::examine::documents::{self, Documents, Layout};
use crate::format::{EntryPoints, Metadata, Record, WheelFile, WheelName};
use crate::report::Rule;
use crate::source::{Contents, Engine, Wheel};
use std::path::{Path, PathBuf};

/// What a wheel says of itself. None of it is verified.
#[derive(Clone, Debug)]
pub struct Inspection {
    target: PathBuf,
    file_name: Option<WheelName>,
    metadata: Metadata,
    wheel_file: Option<WheelFile>,
    record: Option<Record>,
    entry_points: EntryPoints,
    files: Vec<ListedFile>,
}

/// A file as the wheel's directory lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedFile {
    path: String,
    size: u64,
    executable: bool,
}

impl Wheel {
    /// Reads the metadata and the list of files, without verifying them.
    ///
    /// It is an error if the wheel has no METADATA, or one of its metadata files cannot be read.
    pub fn inspect(&self) -> Result<Inspection> {
        inspect(self, &Engine::default())
    }
}

pub(super) fn inspect(wheel: &Wheel, engine: &Engine) -> Result<Inspection> {
    let path = wheel.path();
    let contents = Contents::list(wheel, engine, &mut Vec::new())?
        .map_err(|fatal| documents::unusable(path, &fatal))?;
    let file_name = wheel.file_name().and_then(|name| name.parse().ok());
    let (documents, scanned) = Documents::read(
        &contents,
        &Layout::of(&contents.members, file_name.as_ref()),
    )?;
    for document in &scanned {
        let stops = |finding: &&crate::Finding| {
            document.sha256.is_none() || finding.rule() == Rule::LimitExceeded
        };
        if let Some(finding) = document.findings.iter().rfind(stops) {
            return Err(documents::unusable(path, finding));
        }
    }
    let metadata = documents.metadata.ok_or_else(|| {
        Error::new(
            ErrorKind::NotAWheel,
            path,
            "there is no readable `*.dist-info/METADATA`",
        )
    })?;
    let files = contents.members.iter().filter(|member| !member.is_folder());
    Ok(Inspection {
        target: path.to_owned(),
        file_name,
        metadata,
        wheel_file: documents.wheel_file,
        record: documents.record,
        entry_points: documents.entry_points.unwrap_or_default(),
        files: files
            .map(|file| ListedFile {
                path: file.name.to_string(),
                size: file.size,
                executable: file.is_executable(),
            })
            .collect(),
    })
}

impl Inspection {
    /// The wheel's path or name.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// The file name, unless it is invalid or the wheel is unpacked.
    pub fn file_name(&self) -> Option<&WheelName> {
        self.file_name.as_ref()
    }

    /// METADATA.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// WHEEL.
    pub fn wheel_file(&self) -> Option<&WheelFile> {
        self.wheel_file.as_ref()
    }

    /// RECORD.
    pub fn record(&self) -> Option<&Record> {
        self.record.as_ref()
    }

    /// entry_points.txt, which is empty if the wheel has none.
    pub fn entry_points(&self) -> &EntryPoints {
        &self.entry_points
    }

    /// The files, in the wheel's order.
    pub fn files(&self) -> &[ListedFile] {
        &self.files
    }
}

impl ListedFile {
    /// Its path in the wheel.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its declared size, uncompressed.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether it has an executable bit.
    pub fn is_executable(&self) -> bool {
        self.executable
    }
}
