//! Giving each file's bytes to the caller during the pass, as an installer needs them.

use super::inspect::ListedFile;
use super::verifier::Verifier;
use crate::digest::{Hash, Sha256};
use crate::error::{Error, ErrorKind, Result};
use crate::examine::Visit;
use crate::report::{Report, Rule};
use crate::source::scan::{MemberSink, MemberVisitor};
use crate::source::{Member, Wheel};
use std::io::{self, Write};
use std::path::Path;

/// Takes the files of a wheel while it is verified. See [`Verifier::verify_with`].
///
/// A visitor is called from several threads at once, and in no particular order. An error ends the
/// run with [`ErrorKind::Visitor`].
///
/// ```
/// use std::collections::HashMap;
/// use std::io;
/// use std::sync::Mutex;
/// use truewheel::{Hash, ListedFile, Verifier, Visitor, Wheel};
///
/// #[derive(Default)]
/// struct Sources(Mutex<HashMap<String, Vec<u8>>>);
///
/// impl Visitor for Sources {
///     type Writer = Vec<u8>;
///
///     fn open(&self, file: &ListedFile) -> io::Result<Option<Vec<u8>>> {
///         Ok(file.path().ends_with(".py").then(Vec::new))
///     }
///
///     fn close(&self, file: &ListedFile, content: Vec<u8>, _: Hash) -> io::Result<()> {
///         self.0.lock().unwrap().insert(file.path().to_owned(), content);
///         Ok(())
///     }
/// }
///
/// let sources = Sources::default();
/// let wheel = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// assert!(Verifier::new().verify_with(&wheel, &sources)?.passed());
/// assert!(sources.0.lock().unwrap().contains_key("demo/core.py"));
/// # Ok::<(), truewheel::Error>(())
/// ```
pub trait Visitor: Sync {
    /// Where the content of one file goes.
    type Writer: Write + Send;

    /// Returns a writer for a file, or `None` to skip it. The file is verified either way.
    fn open(&self, file: &ListedFile) -> io::Result<Option<Self::Writer>>;

    /// Takes back a writer once the whole file is written, with the SHA-256 of the bytes. The
    /// default flushes the writer.
    ///
    /// The file is not yet compared with RECORD. The writer of a corrupt file is dropped instead.
    fn close(&self, file: &ListedFile, mut writer: Self::Writer, sha256: Hash) -> io::Result<()> {
        let _ = (file, sha256);
        writer.flush()
    }
}

impl Verifier {
    /// Verifies one wheel, and gives the very bytes that it hashes to a visitor.
    ///
    /// The visitor gets nothing unless the checks of the archive and its paths pass first. So every
    /// path is relative, has no `..`, and is opened once. Folder entries are left out, and a link
    /// is a file that holds its target's name, as installers write it.
    ///
    /// The verdict comes at the end: write to a temporary location, and discard it unless the
    /// report has [`passed`](Report::passed). If it has, the visitor was offered every file. To
    /// guarantee that, errors that make extraction unsafe or partial, such as [`Rule::PathUnsafe`]
    /// and [`Rule::MemberCorrupt`], stay errors here even if the verifier allows them.
    pub fn verify_with(&self, wheel: &Wheel, visitor: &impl Visitor) -> Result<Report> {
        let mut verifier = self.clone();
        for &rule in Rule::ALL {
            if rule.definition().prevents_extraction {
                verifier = verifier.deny(rule);
            }
        }
        let visit = Visit {
            visitor: &FileVisitor(visitor),
            gate: Some(&verifier.policy),
        };
        let verdict = verifier.verdict_with(wheel, Some(visit))?;
        Ok(verdict.into_report())
    }
}

/// Adapts the caller's [`Visitor`] to the scan.
struct FileVisitor<'a, V>(&'a V);

struct OpenFile<'a, V: Visitor> {
    visitor: &'a V,
    file: ListedFile,
    writer: V::Writer,
}

impl<V: Visitor> MemberVisitor for FileVisitor<'_, V> {
    fn open<'a>(&'a self, member: &Member) -> Result<Option<Box<dyn MemberSink + 'a>>> {
        if member.is_folder() {
            return Ok(None);
        }
        let file = ListedFile::of(member);
        let opened = self.0.open(&file);
        let Some(writer) = opened.map_err(|cause| visitor_error(&file, cause))? else {
            return Ok(None);
        };
        Ok(Some(Box::new(OpenFile {
            visitor: self.0,
            file,
            writer,
        })))
    }
}

impl<V: Visitor> MemberSink for OpenFile<'_, V> {
    fn write(&mut self, piece: &[u8]) -> Result<()> {
        self.writer
            .write_all(piece)
            .map_err(|cause| visitor_error(&self.file, cause))
    }

    fn finish(self: Box<Self>, sha256: &Sha256) -> Result<()> {
        self.visitor
            .close(&self.file, self.writer, Hash::from_sha256(sha256))
            .map_err(|cause| visitor_error(&self.file, cause))
    }
}

fn visitor_error(file: &ListedFile, cause: io::Error) -> Error {
    Error::caused_by(ErrorKind::Visitor, Path::new(file.path()), cause)
}
