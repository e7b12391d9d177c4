//! The project's own code: finding its files, naming its modules, and parsing them once.

use crate::diff::{Purpose, Unexamined};
use crate::engine::Engine;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::limits::Limit;
use crate::lock::Lock;
use crate::python::{Code, Loader, Notebook, ProjectFile, Skipped, folders_above, may_be_python};
use crate::review::environment::Wheels;
use crate::sides::Side;
use crate::source::{ProjectFiles, files};
use pysource::{FileId, Sources, SyntaxError, top_level_name};
use serde::Deserialize;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use toml::Spanned;

const NOTEBOOK: &str = ".ipynb";
const PYPROJECT: &str = "pyproject.toml";

/// Where a review looks for the project's own code.
#[derive(Clone, Debug)]
pub(in crate::review) enum ProjectSearch {
    BesideTheLock,
    /// With no folder, nothing is searched.
    Folders(Vec<PathBuf>),
}

/// The Python files of a project.
pub(in crate::review) struct Project {
    folders: Vec<Folder>,
}

struct Folder {
    /// The folder as the user named it.
    given: PathBuf,
    files: ProjectFiles,
    has_pyproject: bool,
}

impl Project {
    /// A folder that the caller named must have source. If the lock's folder cannot be listed, a note
    /// says so, and the removals stay breaking.
    pub fn find(
        search: &ProjectSearch,
        lock: Option<&Lock>,
        engine: &Engine,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let mut folders = Vec::new();
        match search {
            ProjectSearch::BesideTheLock => {
                let given = lock.filter(|it| it.is_on_disk).map(Lock::folder);
                match given.map(|it| Folder::list(&it, engine)).transpose() {
                    Ok(folder) => folders.extend(folder.filter(|it| !it.files.paths.is_empty())),
                    Err(error) => notes.push(format!(
                        "the code in the lock file's directory was not searched: {error}"
                    )),
                }
            }
            ProjectSearch::Folders(named) => {
                for given in named {
                    let folder = Folder::list(given, engine)?;
                    if folder.files.paths.is_empty() {
                        let kind = ErrorKind::Io(std::io::ErrorKind::NotFound);
                        return Err(Error::new(
                            kind,
                            given,
                            "there is no Python source in this directory",
                        ));
                    }
                    folders.push(folder);
                }
            }
        }
        // A file in two of the folders is searched once.
        let mut seen = HashSet::new();
        for Folder { files, .. } in &mut folders {
            files
                .paths
                .retain(|path| seen.insert(files.root.join(path)));
        }
        Ok((!folders.is_empty()).then_some(Self { folders }))
    }

    pub fn file_count(&self) -> usize {
        self.folders.iter().map(|it| it.files.paths.len()).sum()
    }
}

impl Folder {
    fn list(given: &Path, engine: &Engine) -> Result<Self> {
        let mut files = ProjectFiles::find(given, engine)?;
        let is_source = |path: &str| {
            let suffix = Path::new(path).extension().unwrap_or_default();
            ["py", "pyw", "ipynb"]
                .iter()
                .any(|it| suffix.eq_ignore_ascii_case(it))
        };
        // A link may lead out of a pull request, to a file whose lines are not for a public comment.
        files.paths.retain(|path| {
            (is_source(path) || path == PYPROJECT)
                && files
                    .root
                    .join(path)
                    .symlink_metadata()
                    .is_ok_and(|it| it.is_file())
        });
        let has_pyproject = files.paths.iter().any(|path| path == PYPROJECT);
        files.paths.retain(|path| path != PYPROJECT);
        let given = given.to_owned();
        Ok(Self {
            given,
            files,
            has_pyproject,
        })
    }

    fn shown(&self, path: &str) -> String {
        let path = files::tidy(&self.given.join(path));
        path.strip_prefix(".")
            .unwrap_or(&path)
            .to_string_lossy()
            .into_owned()
    }
}

/// The project's files with the paths under which they are imported.
pub(super) struct NamedFiles<'a> {
    files: Vec<ProjectFile>,
    /// For each file, its folder's layout and its path in that folder.
    places: Vec<(usize, &'a str)>,
    layouts: Vec<Layout<'a>>,
    unreadable_notebooks: Vec<Unexamined>,
    entry_points: Vec<EntryPoint>,
}

/// A command or a plugin in pyproject.toml.
pub(super) struct EntryPoint {
    pub path: String,
    pub line: usize,
    pub source: String,
    pub value: String,
}

impl<'a> NamedFiles<'a> {
    pub fn of(project: &'a Project, wheels: &Wheels<'_>, engine: &Engine) -> Result<Self> {
        let is_installed = |top: &str| wheels.all().any(|(_, _, code)| code.index().contains(top));
        let (mut places, mut layouts, mut entry_points) = (Vec::new(), Vec::new(), Vec::new());
        for (number, folder) in project.folders.iter().enumerate() {
            places.extend(
                folder
                    .files
                    .paths
                    .iter()
                    .map(|path| (number, path.as_str())),
            );
            layouts.push(Layout::of(&folder.files, is_installed));
            entry_points.extend(read_entry_points(folder, engine).unwrap_or_default());
        }
        let results = engine
            .threads
            .try_map_with(&places, |(): &mut (), &(number, path)| {
                let folder = &project.folders[number];
                read(folder, path, layouts[number].import_path(path), engine)
            })?;
        let (files, faults): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let unreadable_notebooks = faults.into_iter().flatten().collect();
        Ok(Self {
            files,
            places,
            layouts,
            unreadable_notebooks,
            entry_points,
        })
    }
}

/// Describes one file. A notebook is read now, and if it is none, the second value says so.
fn read(
    folder: &Folder,
    path: &str,
    import_path: String,
    engine: &Engine,
) -> Result<(ProjectFile, Option<Unexamined>)> {
    let on_disk = folder.files.root.join(path);
    let mut file = ProjectFile {
        size: on_disk.metadata().at(&on_disk)?.len(),
        shown: folder.shown(path),
        notebook: None,
        import_path,
        on_disk,
    };
    if !path.to_ascii_lowercase().ends_with(NOTEBOOK)
        || file.size > engine.limits.get(Limit::SourceSize)
    {
        return Ok((file, None));
    }
    engine.interruption.check(&file.on_disk)?;
    let bytes = files::read(&file.on_disk, Limit::SourceSize, &engine.limits)?;
    let notebook = Notebook::parse(&bytes, |cell| may_be_python(cell, engine));
    let fault = notebook.as_ref().err().map(|error| {
        let (message, line) = (String::new(), error.line());
        let skipped = Skipped {
            reason: format!("is not valid notebook JSON, at line {line}"),
            syntax_error: Some(SyntaxError { message, line }),
            limit: None,
        };
        Unexamined::new(Side::New, &file.shown, skipped)
    });
    let notebook = notebook.unwrap_or_default();
    file.size = notebook.source.len() as u64;
    file.notebook = Some(notebook);
    Ok((file, fault))
}

/// The entry points in a folder's pyproject.toml. The file is no source, so a fault in it is left to
/// the build.
fn read_entry_points(folder: &Folder, engine: &Engine) -> Option<Vec<EntryPoint>> {
    type Group = BTreeMap<String, Spanned<String>>;
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "kebab-case")]
    struct Table {
        scripts: Group,
        gui_scripts: Group,
        entry_points: BTreeMap<String, Group>,
    }
    #[derive(Deserialize)]
    struct Document {
        project: Table,
    }

    let path = folder
        .has_pyproject
        .then(|| folder.files.root.join(PYPROJECT))?;
    let text =
        String::from_utf8(files::read(&path, Limit::MetadataSize, &engine.limits).ok()?).ok()?;
    let Document { project } = toml::from_str(&text).ok()?;
    let groups = [project.scripts, project.gui_scripts]
        .into_iter()
        .chain(project.entry_points.into_values());
    let line_starts = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end + 1));
    let entries = groups.flat_map(BTreeMap::into_values).map(|value| {
        let before = line_starts.partition_point(|start| *start <= value.span().start);
        let start = before.checked_sub(1).map_or(0, |line| line_starts[line]);
        EntryPoint {
            path: folder.shown(PYPROJECT),
            line: before + 1,
            source: text[start..value.span().end].to_owned(),
            value: value.into_inner(),
        }
    });
    Some(entries.collect())
}

/// Where the packages of one folder start.
struct Layout<'a> {
    /// The paths of the modules and packages, without `.py`.
    modules: HashSet<&'a str>,
    packages: HashSet<&'a str>,
    /// The packages in a subfolder that are imported by their own names, as `backend/shop` is `shop`.
    roots: HashSet<&'a str>,
    /// The folder's own name, if it is a package itself.
    own_name: Option<String>,
}

impl<'a> Layout<'a> {
    fn of(files: &'a ProjectFiles, is_installed: impl Fn(&str) -> bool) -> Self {
        let stems = Vec::from_iter(
            files
                .paths
                .iter()
                .filter_map(|path| path.strip_suffix(".py")),
        );
        let sorted = Vec::from_iter(stems.iter().filter_map(|it| it.strip_suffix("/__init__")));
        let packages = HashSet::<&str>::from_iter(sorted.iter().copied());
        let modules = HashSet::<&str>::from_iter(stems.iter().chain(&sorted).copied());

        // A copy of a package among tests or examples must not hide the real one from all other files.
        let mut names = HashSet::new();
        let is_root = |package: &&str| {
            let Some((parent, name)) = package.rsplit_once('/') else {
                return false;
            };
            !folders_above(package).any(|above| packages.contains(above))
                && (parent == "src" || !is_installed(name))
                && !modules.contains(name)
                && names.insert(name.to_owned())
        };
        Self {
            roots: sorted.iter().copied().filter(is_root).collect(),
            own_name: modules
                .contains("__init__")
                .then(|| files::name_of(&files.root).into_owned()),
            modules,
            packages,
        }
    }

    fn import_path(&self, path: &str) -> String {
        let root = folders_above(path).find(|folder| self.roots.contains(folder));
        match (&self.own_name, root.and_then(|root| root.rfind('/'))) {
            (Some(name), _) if !name.contains(['-', '.']) => format!("{name}/{path}"),
            (_, Some(slash)) => path[slash + 1..].to_owned(),
            _ if self.packages.contains("src") => path.to_owned(),
            _ => path.strip_prefix("src/").unwrap_or(path).to_owned(),
        }
    }

    /// Whether a file may find a top-level module of the project's own, in `src` or in a folder above it.
    fn may_have(&self, top: &str, importer: &str) -> bool {
        let above = folders_above(importer).filter(|folder| !self.packages.contains(folder));
        let mut search_path = above.chain(["src"]);
        (self.own_name.is_none() && self.modules.contains(top))
            || search_path.any(|folder| self.modules.contains(&*format!("{folder}/{top}")))
    }
}

/// The project's code, and what it does to the packages that it uses.
pub(super) struct ParsedProject<'a> {
    pub code: Code<'a>,
    named: &'a NamedFiles<'a>,
    /// The dotted names that the project sets on other modules, as a shim does.
    pub assigned: HashSet<String>,
    /// The dotted names that the project imports.
    pub imported: HashSet<String>,
}

impl<'a> ParsedProject<'a> {
    pub fn of(named: &'a NamedFiles<'a>, loader: Loader<'a>) -> Result<Self> {
        let code = Code::of_project(&named.files, loader);
        code.load(&Vec::from_iter(code.files()));
        code.check()?;
        let (mut assigned, mut imported) = (HashSet::new(), HashSet::new());
        for module in code.files().flat_map(|file| code.parsed(file)) {
            for assignment in &module.assignments {
                assigned.extend(
                    assignment
                        .name
                        .as_ref()
                        .map(|name| format!("{}.{name}", assignment.owner)),
                );
            }
            for (module, name) in module.uses.imported_names() {
                imported.insert(
                    name.map_or(module.replace(':', "."), |name| format!("{module}.{name}")),
                );
            }
        }
        Ok(Self {
            code,
            named,
            assigned,
            imported,
        })
    }

    /// The files that could not be parsed. One that only Python's compiler refuses is searched all the same.
    pub fn unexamined(&self) -> Vec<Unexamined> {
        let unparsed = self
            .code
            .files()
            .filter(|file| self.code.parsed(*file).is_err());
        let mut all = Unexamined::among(unparsed, &self.code, Side::New);
        all.extend_from_slice(&self.named.unreadable_notebooks);
        all.iter_mut()
            .for_each(|module| module.purpose = Purpose::BrokenUses);
        all
    }

    pub fn entry_points(&self) -> &'a [EntryPoint] {
        &self.named.entry_points
    }

    /// Whether a dotted name may be the project's own in one of its files.
    pub fn may_have(&self, name: &str, file: FileId) -> bool {
        let (folder, path) = self.named.places[file];
        self.named.layouts[folder].may_have(top_level_name(name), path)
    }
}
