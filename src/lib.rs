//! Parsers and digests for Python wheels.
#![allow(dead_code)]

mod diff;
mod digest;
mod error;
mod format;
mod limits;
pub mod render;
mod report;
mod source;
mod text;
mod threads;
mod verify;

pub use diff::{
    Alert, AlertKind, Change, Comparison, Delta, Differ, Direction, EntryPointDelta, FieldDelta, FileDelta,
    FileState, Hunk, Line, LineKind, MetadataDelta, RepeatedEdit, RequirementDelta, RequirementPart, diff,
    diff_metadata, diff_records, diff_text,
};
pub use digest::{Algorithm, Hash, Hasher, Misspelling};
pub use error::{Error, ErrorKind, ParseError, Result};
pub use format::{
    Defect, DefectKind, EntryPoint, EntryPoints, Field, FormatVersion, Header, Headers, ImportName,
    LicenseExpression, Marker, Metadata, PackageName, ProjectUrl, Record, RecordEntry, RecordWriter,
    Requirement, Specifiers, Tag, TagSet, Version, WheelFile, WheelName,
};
pub use limits::{Limit, Limits};
pub use report::{Finding, Glob, Level, Outcome, Report, Rule, Summary};
pub use source::{Lock, Progress, Wheel};
pub use verify::{Inspection, ListedFile, Verifier, verify};
