//! The imports in the project's own source.

use super::importer::FileImports;
use super::modules::parse_imports;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limit;
use crate::python::Source;
use crate::source::{Engine, ProjectFiles, files};
use crate::text::{counted, some_of};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Any of its files may be run, so the imports of all count.
#[derive(Default)]
pub(in crate::review) struct OwnCode {
    pub(super) files: Vec<FileImports>,
    unparsed: Vec<String>,
}

impl OwnCode {
    pub fn read(folders: &[PathBuf], engine: &Engine) -> Result<Self> {
        let mut code = Self::default();
        for folder in folders {
            code.add(folder, engine)?;
        }
        Ok(code)
    }

    fn add(&mut self, folder: &Path, engine: &Engine) -> Result<()> {
        let ProjectFiles { root, mut paths } = ProjectFiles::find(folder, engine)?;
        // A link may lead out of a pull request, to a file whose lines are not for a public comment.
        paths.retain(|path| path.ends_with(".py") && !root.join(path).is_symlink());
        if paths.is_empty() {
            let kind = ErrorKind::Io(std::io::ErrorKind::NotFound);
            return Err(Error::new(
                kind,
                folder,
                "there is no Python source in this folder",
            ));
        }
        let local = LocalModules::of(&paths);
        let found = engine.threads.try_map_with(&paths, |(): &mut (), path| {
            engine.interruption.check(folder)?;
            let shown = files::tidy(&folder.join(path))
                .to_string_lossy()
                .into_owned();
            let bytes = match files::read(&root.join(path), Limit::SourceSize, &engine.limits) {
                Err(error) if error.limit().is_some() => return Ok(Err(shown)),
                bytes => bytes?,
            };
            // At the top, so that its relative imports lead nowhere.
            let source = Source {
                name: "__main__".to_owned(),
                is_package: false,
                is_stub: false,
                place: (),
            };
            Ok(match parse_imports(&source, &bytes, engine) {
                Ok(module) => Ok(FileImports::of(&shown, &module, |name| {
                    local.serve(name, path)
                })),
                Err(_) => Err(shown),
            })
        })?;
        for file in found {
            match file {
                Ok(imports) => self.files.push(imports),
                Err(path) => self.unparsed.push(path),
            }
        }
        Ok(())
    }

    pub(super) fn note(&self) -> Option<String> {
        if self.unparsed.is_empty() {
            return None;
        }
        let files = counted(self.unparsed.len(), "file");
        Some(format!(
            "the imports of {files} that cannot be parsed are not checked: {}",
            some_of(&self.unparsed)
        ))
    }
}

/// The paths of modules and packages, without `.py`.
struct LocalModules<'a> {
    paths: HashSet<&'a str>,
    packages: HashSet<&'a str>,
}

impl<'a> LocalModules<'a> {
    fn of(files: &'a [String]) -> Self {
        let stems = files.iter().filter_map(|path| path.strip_suffix(".py"));
        let packages: HashSet<&str> = stems
            .clone()
            .filter_map(|stem| stem.strip_suffix("/__init__"))
            .collect();
        let mut paths: HashSet<&str> = stems.collect();
        paths.extend(&packages);
        Self { paths, packages }
    }

    /// Whether the project may have the top of this module itself, in a folder above the importer or in `src`.
    fn serve(&self, module: &str, importer: &str) -> bool {
        let top = module.split('.').next().unwrap_or_default();
        let above = importer
            .match_indices('/')
            .map(|(slash, _)| &importer[..slash]);
        let mut search_path = above
            .filter(|folder| !self.packages.contains(folder))
            .chain(["src"]);
        self.paths.contains(top)
            || search_path.any(|folder| self.paths.contains(&*format!("{folder}/{top}")))
    }
}
