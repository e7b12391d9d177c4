//! Which modules the files in site-packages make, by their paths alone.

use crate::format::field_grammar::is_identifier;
use crate::format::layout::module_name;
use foldhash::HashMap;

/// No file system takes a longer path, and each folder in one costs a copy of it.
const LONGEST_PATH: usize = 1024;

/// A module that has Python source. `Place` is whatever its owner needs to read it.
#[derive(Clone)]
pub(crate) struct Source<Place> {
    /// Dotted.
    pub name: String,
    pub is_package: bool,
    /// It is a `.pyi` file that stands for an extension module.
    pub is_stub: bool,
    pub place: Place,
}

impl<Place> Source<Place> {
    /// The package that its relative imports start from.
    pub(super) fn package(&self) -> &str {
        if self.is_package {
            return &self.name;
        }
        self.name.rsplit_once('.').map_or("", |(parent, _)| parent)
    }
}

pub(super) enum Entry<Place> {
    /// A folder without `__init__`, to which other distributions may add.
    Namespace,
    Source(Source<Place>),
    /// An extension module, or bytecode without its source.
    Compiled {
        is_package: bool,
        is_native: bool,
    },
}

/// Of several files that make one name, Python takes the one that comes last in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Namespace,
    Bytecode,
    Source,
    Native,
}

impl<Place> Entry<Place> {
    fn precedence(&self) -> (bool, Form) {
        match *self {
            Self::Namespace => (false, Form::Namespace),
            Self::Source(Source { is_package, .. }) => (is_package, Form::Source),
            Self::Compiled {
                is_package,
                is_native: true,
            } => (is_package, Form::Native),
            Self::Compiled { is_package, .. } => (is_package, Form::Bytecode),
        }
    }
}

/// The files may come from any number of wheels.
pub(crate) struct ModuleIndex<Place> {
    entries: HashMap<String, Entry<Place>>,
}

impl<Place> ModuleIndex<Place> {
    pub fn new() -> Self {
        Self {
            entries: HashMap::default(),
        }
    }

    /// `path` is relative to site-packages.
    pub fn add(&mut self, path: &str, place: Place) {
        if path.len() > LONGEST_PATH {
            return;
        }
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        // No import can name a folder with a dot in it.
        let importable = folder.find('.').map_or(folder, |dot| {
            folder[..dot]
                .rsplit_once('/')
                .map_or("", |(above, _)| above)
        });
        let package = importable.replace('/', ".");
        self.add_namespaces(&package);
        let Some(stem) = module_name(file).filter(|_| importable == folder) else {
            return;
        };

        let is_package = stem == "__init__" && !package.is_empty();
        let name = if is_package {
            package
        } else if package.is_empty() {
            stem.to_owned()
        } else {
            format!("{package}.{stem}")
        };
        let entry = if file.ends_with(".py") {
            let name = name.clone();
            Entry::Source(Source {
                name,
                is_package,
                is_stub: false,
                place,
            })
        } else {
            let is_native = !file.ends_with(".pyc") && !file.ends_with(".pyw");
            Entry::Compiled {
                is_package,
                is_native,
            }
        };
        let known = self.entries.get(&name);
        if known.is_none_or(|known| known.precedence() <= entry.precedence()) {
            self.entries.insert(name, entry);
        }
    }

    /// Lets a `.pyi` file stand for the extension module of its name, if that has been added.
    pub fn add_stub(&mut self, path: &str, place: Place) {
        let Some(stem) = path.strip_suffix(".pyi") else {
            return;
        };
        let name = stem.trim_end_matches("/__init__").replace('/', ".");
        if let Some(entry) = self.entries.get_mut(&name)
            && let Entry::Compiled { is_package, .. } = *entry
        {
            *entry = Entry::Source(Source {
                name,
                is_package,
                is_stub: true,
                place,
            });
        }
    }

    fn add_namespaces(&mut self, mut name: &str) {
        while !name.is_empty() && !self.entries.contains_key(name) {
            self.entries.insert(name.to_owned(), Entry::Namespace);
            name = name.rsplit_once('.').map_or("", |(parent, _)| parent);
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&Entry<Place>> {
        self.entries.get(name)
    }

    pub fn source(&self, name: &str) -> Option<&Source<Place>> {
        match self.entries.get(name)? {
            Entry::Source(source) => Some(source),
            _ => None,
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// The modules that have a file, in no order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let entries = self.entries.iter();
        let with_files = entries.filter(|(_, entry)| !matches!(entry, Entry::Namespace));
        with_files.map(|(name, _)| name.as_str())
    }

    /// Sorted.
    pub fn top_level_names(&self) -> Vec<&str> {
        let names = self.entries.keys().map(String::as_str);
        let mut names: Vec<&str> = names.filter(|name| is_identifier(name)).collect();
        names.sort_unstable();
        names
    }
}

/// `a`, `a.b` and `a.b.c` for the last of these.
pub(crate) fn with_parents(name: &str) -> impl Iterator<Item = &str> {
    let parents = name.match_indices('.').map(|(dot, _)| &name[..dot]);
    parents.chain([name])
}
