//! The modules that are sure to be imported when some others are.

use crate::index::Sources;
use crate::module::Import;
use crate::resolve::Resolver;
use foldhash::HashMap;

/// Reached modules, in an order in which each has a shortest chain of imports from a root.
pub struct Reach<'m> {
    /// The minor version of the Python 3 that does the importing.
    minor: u8,
    modules: Vec<&'m str>,
    /// The module that first imports each one. A root has none.
    importers: HashMap<&'m str, Option<&'m str>>,
}

impl<'m> Reach<'m> {
    pub fn new(minor: u8) -> Self {
        Self {
            minor,
            modules: Vec::new(),
            importers: HashMap::default(),
        }
    }

    /// Adds modules with all that they lead to, and parses these.
    pub fn add_roots(&mut self, roots: &[&str], resolver: &mut Resolver<'m>) {
        let sources = resolver.sources;
        let mut done = self.modules.len();
        for root in roots {
            self.add(root, None, sources);
        }
        while done < self.modules.len() {
            let layer = self.modules[done..].to_vec();
            done = self.modules.len();
            sources.load_modules(&mut layer.iter().copied());
            // `follow` needs the imported modules, which are parsed faster together.
            let minor = self.minor;
            let imports_of = |name| {
                let imports = sources.module(name).into_iter().flat_map(|it| &it.imports);
                imports.filter(move |import| import.is_sure_in(minor))
            };
            let imports = layer.iter().copied().flat_map(imports_of);
            sources.load_modules(&mut imports.map(|import| &*import.module));
            for importer in layer {
                for import in imports_of(importer) {
                    self.follow(import, importer, resolver);
                }
            }
        }
    }

    fn follow(&mut self, import: &Import, importer: &'m str, resolver: &mut Resolver<'m>) {
        let sources = resolver.sources;
        self.add(&import.module, Some(importer), sources);
        for submodule in resolver.submodules_in(import) {
            // Python looks for a module only if the package has no such name.
            let name = &submodule[import.module.len() + 1..];
            if !resolver.namespace(&import.module).binds(name) {
                self.add(submodule, Some(importer), sources);
            }
        }
    }

    fn add(&mut self, module: &str, importer: Option<&'m str>, sources: &'m dyn Sources) {
        for name in sources.index().existing_prefixes(module) {
            if !self.importers.contains_key(name) {
                self.importers.insert(name, importer);
                self.modules.push(name);
            }
        }
    }

    pub fn modules(&self) -> &[&'m str] {
        &self.modules
    }

    /// The modules from a root to this one, each of which imports the next.
    pub fn chain(&self, module: &'m str) -> Vec<&'m str> {
        let importer = |name: &&'m str| *self.importers.get(name)?;
        let mut chain = Vec::from_iter(std::iter::successors(Some(module), importer));
        chain.reverse();
        chain
    }
}
