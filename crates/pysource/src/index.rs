//! Which modules the files in site-packages make, going by their paths alone.

use crate::budget::Budget;
use crate::module::{Module, Parsed};
use crate::syntax::LONGEST_NAME;
use foldhash::HashMap;
use std::sync::Arc;

/// Longer paths are ignored: no file system takes them, and the index copies a path for each folder.
const LONGEST_PATH: usize = 1024;

/// A module's stub is in the index under the module's name with this ending, which no import can spell.
const STUB: &str = ":stub";

/// The number by which the owner of some [`Sources`] knows a file.
pub type FileId = usize;

/// A set of files whose modules are parsed when they are first needed.
pub trait Sources {
    fn index(&self) -> &ModuleIndex;

    /// The budget for parsing these files and for following their names.
    fn budget(&self) -> &Budget;

    /// Parses those of the files that are not parsed yet. One call for many files lets the owner
    /// work in parallel.
    fn load(&self, files: &[FileId]);

    /// Parses the file if it is not parsed yet.
    fn parsed(&self, file: FileId) -> &Parsed;

    /// The module of this dotted name, if it has source that can be parsed.
    fn module(&self, name: &str) -> Option<&Module> {
        self.parsed(self.index().file(name)?).as_deref().ok()
    }

    /// Parses the modules of these dotted names, and the packages above them.
    fn load_modules(&self, names: &mut dyn Iterator<Item = &str>) {
        let index = self.index();
        let present = names.flat_map(|name| index.existing_prefixes(name));
        self.load(&Vec::from_iter(present.filter_map(|name| index.file(name))));
    }
}

/// A module's name and kind. The same bytes mean something else under another name, since relative
/// imports start from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The dotted name. The default is a script, which has none.
    pub(crate) name: String,
    pub(crate) is_package: bool,
    pub(crate) is_stub: bool,
}

impl Identity {
    /// The identity of the file at a path in site-packages. A file that no import can name is taken
    /// for a script.
    pub fn of_path(path: &str) -> Self {
        let (stem, suffix) = path.split_once('.').unwrap_or((path, ""));
        if suffix.contains('/') || suffix.is_empty() || path.len() > LONGEST_PATH {
            return Self::default();
        }
        let package = stem.strip_suffix("/__init__");
        Self {
            name: package.unwrap_or(stem).replace('/', "."),
            is_package: package.is_some(),
            is_stub: suffix == "pyi",
        }
    }

    pub(crate) fn is_script(&self) -> bool {
        self.name.is_empty()
    }

    /// The absolute name of a module that is imported here after `dots` leading dots. There is none
    /// if the dots lead above the top, or if no real module has so long a name.
    pub(crate) fn absolute(&self, dots: usize, module: &str) -> Option<String> {
        if module.len() > LONGEST_NAME {
            return None;
        }
        if dots == 0 {
            return Some(module.to_owned());
        }
        let mut package = &*self.name;
        for _ in usize::from(self.is_package)..dots {
            (package, _) = package.rsplit_once('.')?;
        }
        Some(match module {
            "" => package.to_owned(),
            _ => format!("{package}.{module}"),
        })
    }
}

/// Of several files that make one name, Python takes the last in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    /// A folder without `__init__`, to which other distributions may add.
    Namespace,
    /// Bytecode, or a `.pyw` file, which only Windows imports.
    Opaque,
    Source,
    Extension,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub is_package: bool,
    pub form: Form,
    /// The module's source, or the source or stub that stands for it.
    pub file: Option<FileId>,
    pub is_stub: bool,
}

impl Entry {
    fn of_source(file: FileId, is_stub: bool) -> Self {
        Self {
            is_package: false,
            form: Form::Source,
            file: Some(file),
            is_stub,
        }
    }
}

/// The modules of any number of distributions, by their dotted names.
#[derive(Default)]
pub struct ModuleIndex {
    entries: HashMap<String, Entry>,
    /// The modules that show where this index has no file of their name.
    below: Option<Arc<ModuleIndex>>,
}

impl ModuleIndex {
    /// An empty index that lies over another, as a folder does that comes earlier in `sys.path`.
    pub fn over(below: Arc<Self>) -> Self {
        Self {
            entries: HashMap::default(),
            below: Some(below),
        }
    }

    /// Adds the modules of another index, whose files are numbered from `first_file` here.
    pub fn merge(&mut self, other: &Self, first_file: FileId) {
        for (name, entry) in &other.entries {
            let file = entry.file.map(|file| first_file + file);
            self.insert(name.clone(), Entry { file, ..*entry });
        }
    }

    fn insert(&mut self, name: String, entry: Entry) {
        let known = self.entries.entry(name).or_insert(entry);
        if (known.is_package, known.form) <= (entry.is_package, entry.form) {
            *known = entry;
        }
    }

    /// Adds a file that nothing can import, under a name that must have a character such as `/` in it.
    pub fn add_script(&mut self, name: String, file: FileId) {
        self.insert(name, Entry::of_source(file, false));
    }

    /// Adds a `.pyi` file beside its module, as evidence of names that the source does not show.
    pub fn add_stub(&mut self, path: &str, file: FileId) {
        let name = Identity::of_path(path).name + STUB;
        self.insert(name, Entry::of_source(file, true));
    }

    /// The name under which a module's stub was added.
    pub(crate) fn stub_of(&self, module: &str) -> Option<&str> {
        Some(self.entry(&[module, STUB].concat())?.0)
    }

    /// The module that a name is the stub of, or else the name itself.
    pub(crate) fn module_of_stub<'n>(&self, name: &'n str) -> &'n str {
        name.strip_suffix(STUB).unwrap_or(name)
    }

    /// Adds any file by its path in site-packages.
    pub fn add(&mut self, path: &str, file: FileId) {
        if path.len() > LONGEST_PATH {
            return;
        }
        // No import can name a folder with a dot in it.
        let (stem, suffix) = path.split_once('.').unwrap_or((path, ""));
        let (folder, _) = stem.rsplit_once('/').unwrap_or_default();
        self.add_namespaces(&folder.replace('/', "."));

        let form = match (suffix, suffix.rsplit('.').next()) {
            _ if suffix.contains('/') => return,
            ("py", _) => Form::Source,
            ("pyc" | "pyw", _) => Form::Opaque,
            // An extension may have a tag before its suffix.
            (_, Some("so" | "pyd")) => Form::Extension,
            _ => return,
        };
        let identity = Identity::of_path(path);
        let entry = Entry {
            is_package: identity.is_package,
            form,
            file: (form == Form::Source).then_some(file),
            is_stub: false,
        };
        self.insert(identity.name, entry);
    }

    fn add_namespaces(&mut self, mut name: &str) {
        let namespace = Entry {
            is_package: false,
            form: Form::Namespace,
            file: None,
            is_stub: false,
        };
        while !name.is_empty() && !self.entries.contains_key(name) {
            self.entries.insert(name.to_owned(), namespace);
            (name, _) = name.rsplit_once('.').unwrap_or_default();
        }
    }

    /// Lets a `.py` or `.pyi` file stand for the compiled module of its name, if that was added and
    /// nothing stands for it yet. mypyc and Cython ship a module's source beside its extension.
    pub fn add_stand_in(&mut self, path: &str, file: FileId) {
        let identity = Identity::of_path(path);
        if let Some(entry) = self.entries.get_mut(&identity.name)
            && (entry.file, entry.is_package) == (None, identity.is_package)
            && entry.form != Form::Namespace
        {
            entry.file = Some(file);
            entry.is_stub = identity.is_stub;
        }
    }

    /// The entry with the index's own copy of its name.
    pub(crate) fn entry(&self, name: &str) -> Option<(&str, Entry)> {
        let own = self.entries.get_key_value(name);
        let own = own.map(|(name, entry)| (name.as_str(), *entry));
        match (&self.below, own) {
            (
                Some(below),
                None
                | Some((
                    _,
                    Entry {
                        form: Form::Namespace,
                        ..
                    },
                )),
            ) => below.entry(name).or(own),
            _ => own,
        }
    }

    pub(crate) fn form(&self, name: &str) -> Option<Form> {
        Some(self.entry(name)?.1.form)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    /// The file from which a module's names are read.
    pub fn file(&self, name: &str) -> Option<FileId> {
        self.entry(name)?.1.file
    }

    /// Whether the module has an `__init__`.
    pub fn is_package(&self, name: &str) -> bool {
        self.entry(name).is_some_and(|(_, it)| it.is_package)
    }

    /// Whether the module is a folder without `__init__`.
    pub fn is_namespace(&self, name: &str) -> bool {
        self.form(name) == Some(Form::Namespace)
    }

    pub fn is_stub(&self, name: &str) -> bool {
        self.entry(name).is_some_and(|(_, it)| it.is_stub)
    }

    /// The names of all modules but the namespaces and those of an index below, sorted.
    pub fn names(&self) -> Vec<&str> {
        let entries = self.entries.iter();
        let with_files = entries.filter(|(_, entry)| entry.form != Form::Namespace);
        let mut names = Vec::from_iter(with_files.map(|(name, _)| name.as_str()));
        names.sort_unstable();
        names
    }

    /// A module's packages and then the module itself, as far as they are in the index.
    pub fn existing_prefixes<'i>(&'i self, name: &str) -> impl Iterator<Item = &'i str> {
        with_parents(name).map_while(|name| Some(self.entry(name)?.0))
    }
}

/// For `a.b.c`, the names `a`, `a.b` and `a.b.c`.
pub fn with_parents(name: &str) -> impl Iterator<Item = &str> {
    let parents = name.match_indices('.').map(|(dot, _)| &name[..dot]);
    parents.chain([name])
}

/// Whether no part of a dotted name starts with an underscore.
pub fn is_public_module(name: &str) -> bool {
    !name.split('.').any(|part| part.starts_with('_'))
}
