//! The files of a crate, and which of them import which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::visit::Visit;
use syn::{Item, UseTree, Visibility};

/// The names that lead from the crate's root to a module or an item.
pub type ModulePath = Vec<String>;

pub struct SourceFile {
    pub path: PathBuf,
    pub syntax: syn::File,
    /// What each name from a `use` stands for, as it is written.
    bindings: BTreeMap<String, ModulePath>,
    /// The paths that the file's own code depends on. A re-export is none.
    used_paths: Vec<ModulePath>,
}

pub struct Sources {
    pub files: BTreeMap<ModulePath, SourceFile>,
}

impl Sources {
    /// Reads `root`, such as src/lib.rs, and every module that it declares.
    pub fn read(root: &str) -> Self {
        let mut sources = Self {
            files: BTreeMap::new(),
        };
        sources.add(Vec::new(), Path::new(root));
        sources
    }

    fn add(&mut self, module: ModulePath, path: &Path) {
        let syntax = syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap();
        for item in &syntax.items {
            if let Item::Mod(child) = item
                && child.content.is_none()
            {
                let name = child.ident.to_string();
                let mut child_path = path.with_file_name(format!("{name}.rs"));
                if !child_path.exists() {
                    child_path = path.with_file_name(&name).join("mod.rs");
                }
                self.add([module.clone(), vec![name]].concat(), &child_path);
            }
        }
        let mut paths = PathCollector::default();
        paths.visit_file(&syntax);
        let file = SourceFile {
            path: path.to_owned(),
            syntax,
            bindings: paths.bindings,
            used_paths: paths.used,
        };
        self.files.insert(module, file);
    }

    /// The other files that define what `module` uses, seen through any re-exports.
    pub fn imports(&self, module: &ModulePath) -> BTreeSet<ModulePath> {
        let paths = self.files[module].used_paths.iter();
        paths
            .filter_map(|path| self.defining_module(module, path))
            .filter(|found| found != module)
            .collect()
    }

    /// `None` if the path leads to another crate, or only to a module.
    pub fn defining_module(&self, from: &ModulePath, path: &[String]) -> Option<ModulePath> {
        let (first, rest) = path.split_first()?;
        if first == "crate" {
            return self.defining_module(&Vec::new(), rest);
        }
        if first == "super" {
            return self.defining_module(&from[..from.len() - 1].to_vec(), rest);
        }
        if first == "self" {
            return self.defining_module(from, rest);
        }
        let child = [from.clone(), vec![first.clone()]].concat();
        if self.files.contains_key(&child) && !rest.is_empty() {
            return self.defining_module(&child, rest);
        }
        match self.files[from].bindings.get(first) {
            Some(target) if target == path => None,
            Some(target) if self.starts_in_crate(from, target) => {
                self.defining_module(from, &[target, rest].concat())
            }
            Some(_) => None,
            None if self.files.contains_key(&child) => None,
            None => Some(from.clone()),
        }
    }

    fn starts_in_crate(&self, from: &ModulePath, path: &ModulePath) -> bool {
        let child = [from.clone(), vec![path[0].clone()]].concat();
        matches!(&*path[0], "crate" | "super" | "self") || self.files.contains_key(&child)
    }
}

#[derive(Default)]
struct PathCollector {
    bindings: BTreeMap<String, ModulePath>,
    used: Vec<ModulePath>,
}

impl PathCollector {
    fn add_tree(&mut self, mut path: ModulePath, tree: &UseTree, is_export: bool) {
        let (original, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_tree(path, &step.tree, is_export);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_tree(path.clone(), tree, is_export);
                }
                return;
            }
            UseTree::Glob(_) => panic!("{}::* hides what is imported", path.join("::")),
            UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        let mut name = name.to_string();
        if original != "self" {
            path.push(original.to_string());
        } else if name == "self" {
            name = path.last().unwrap().clone();
        }
        if !is_export {
            self.used.push(path.clone());
        }
        self.bindings.insert(name, path);
    }
}

impl Visit<'_> for PathCollector {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_export = !matches!(item.vis, Visibility::Inherited);
        self.add_tree(Vec::new(), &item.tree, is_export);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let names = path
                .segments
                .iter()
                .map(|segment| segment.ident.to_string());
            self.used.push(names.collect());
        }
        syn::visit::visit_path(self, path);
    }

    /// `pub(in crate::diff)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}

    /// Modules that are written inline hold unit tests, or a file's own helpers.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}
