//! Reading what a wheel says of itself, without verifying it.

use super::inspection::Inspection;
use super::listed_file::ListedFile;
use super::verifier::Verifier;
use crate::error::{Error, ErrorKind, Result};
use crate::examine::{Documents, Layout, passed_limit};
use crate::format::{Defect, EntryPoints, Metadata, Record, WheelFile};
use crate::report::{Finding, Findings, Rule};
use crate::source::scan::NoVisitor;
use crate::source::{Contents, Wheel};

impl Wheel {
    /// Reads the metadata and the list of files, without verifying them.
    ///
    /// It is an error if the wheel has no METADATA, or one of its metadata files cannot be read.
    pub fn inspect(&self) -> Result<Inspection> {
        Verifier::new().inspect(self)
    }
}

impl Verifier {
    /// Reads a wheel's metadata and list of files under this verifier's limits, without verifying
    /// them.
    pub fn inspect(&self, wheel: &Wheel) -> Result<Inspection> {
        let path = wheel.path();
        let limits = &self.engine.limits;
        let contents = Contents::list(wheel, &self.engine, &mut Findings::new(limits))
            .map_err(|failure| failure.into_error(path))?;
        let file_name = wheel.file_name().and_then(|name| name.parse().ok());
        let layout = Layout::of(&contents.members, file_name.as_ref(), limits)
            .map_err(|finding| finding.to_error(path))?;
        let documents = Documents::read(&contents, &layout, &NoVisitor)?;
        if let Some(finding) = unread_because(&documents, &layout) {
            return Err(finding.to_error(path));
        }
        let Some(metadata) = documents.metadata else {
            let cause = "there is no readable `*.dist-info/METADATA`";
            return Err(Error::new(ErrorKind::NotAWheel, path, cause));
        };
        let files = contents.members.iter().filter(|member| !member.is_folder());
        Ok(Inspection {
            target: path.to_owned(),
            file_name,
            metadata,
            wheel_file: documents.wheel_file,
            record: documents.record,
            entry_points: documents.entry_points.unwrap_or_default(),
            files: files.map(ListedFile::of).collect(),
        })
    }
}

/// The fault or the limit that kept a document, or some of one, from being read.
fn unread_because(documents: &Documents, layout: &Layout) -> Option<Finding> {
    for member in &documents.scanned {
        if member.sha256.is_none()
            && let Some(finding) = member.findings.last()
        {
            return Some(finding.clone());
        }
    }
    let defects: [(&str, Option<&[Defect]>); 4] = [
        ("RECORD", documents.record.as_ref().map(Record::defects)),
        (
            "METADATA",
            documents.metadata.as_ref().map(Metadata::defects),
        ),
        (
            "WHEEL",
            documents.wheel_file.as_ref().map(WheelFile::defects),
        ),
        (
            "entry_points.txt",
            documents.entry_points.as_ref().map(EntryPoints::defects),
        ),
    ];
    for (file, defects) in defects {
        if let Some(defect) = passed_limit(defects.unwrap_or_default()) {
            return Some(Finding::from_defect(
                Rule::LimitExceeded,
                &layout.path(file),
                defect,
            ));
        }
    }
    None
}
