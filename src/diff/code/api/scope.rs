//! Which modules and names a comparison has to look at.
//!
//! It starts from the modules whose outlines differ, with their packages. If what changed in them is
//! offered by none of these, as with a private base class, the rest are searched for its name.

use super::word_finder::WordFinder;
use crate::diff::code::parser::{Parser, Request, WheelSource};
use crate::error::Result;
use crate::examine::ExaminedFile;
use crate::limits::Limit;
use crate::python::{
    Binding, Intent, Meaning, Model, Name, Reference, Resolver, is_public_module, with_parents,
};
use crate::sides::{Side, Sides};
use foldhash::HashSet;
use memchr::memmem;
use std::collections::BTreeSet;

/// The longest chain of unchanged modules that is followed from a private change to a public name.
const MOST_SEARCHES: usize = 4;
/// Likewise for aliases and subclasses in the modules that are loaded.
const MOST_LINKS: usize = 20;
/// The work that a comparison may do, for each byte that a module may have. So one setting raises both.
const STEPS_PER_SOURCE_BYTE: u64 = 2;

pub(super) type WheelModel<'m, 'a> = Model<'m, ExaminedFile<'a>>;

pub(super) struct Scope {
    /// The old wheel's modules that are gone or have another outline.
    pub changed: BTreeSet<String>,
    /// Those, and the unchanged ones that may pass a change on.
    pub modules: BTreeSet<String>,
    /// The names, without their modules, that may mean something else now.
    pub touched: HashSet<String>,
    pub most_steps: usize,
    /// There were too many names to find all that are touched.
    pub is_partial: bool,
}

/// What to search the unchanged modules for.
#[derive(Default)]
struct Needles {
    names: HashSet<String>,
    /// The last parts of the names of their modules, which is all that a star import shows.
    modules: HashSet<String>,
}

impl Scope {
    /// Loads the modules that it finds.
    pub fn find<'a>(models: &mut Sides<WheelModel<'_, 'a>>, parser: &Parser<'a>) -> Result<Self> {
        let limits = &parser.wheels.engine().limits;
        let most_steps = STEPS_PER_SOURCE_BYTE * limits.get(Limit::SourceSize).max(1 << 20);
        let mut scope = Self {
            changed: changed_modules(models, parser)?,
            modules: BTreeSet::new(),
            touched: HashSet::default(),
            most_steps: usize::try_from(most_steps).unwrap_or(usize::MAX),
            is_partial: false,
        };
        scope.add(scope.changed.iter().cloned().collect(), models)?;
        scope.touch_changed_names(models);

        let mut searched = HashSet::default();
        scope.touch_dependent_names(&models.old);
        for _ in 0..MOST_SEARCHES {
            let needles = scope.unoffered_names(&models.old, &searched);
            if needles.names.is_empty() {
                break;
            }
            let found = scope.search(&needles, &models.old, parser)?;
            searched.extend(needles.names);
            scope.add(found, models)?;
            scope.touch_dependent_names(&models.old);
        }
        Ok(scope)
    }

    fn add(&mut self, names: Vec<String>, models: &mut Sides<WheelModel<'_, '_>>) -> Result<()> {
        let with_packages = names.iter().flat_map(|name| with_parents(name));
        self.modules.extend(with_packages.map(str::to_owned));
        models.old.load(names.clone())?;
        models.new.load(names)
    }

    fn touch_changed_names(&mut self, models: &Sides<WheelModel<'_, '_>>) {
        let mut resolvers = models.as_ref().map(|it| Resolver::new(it, self.most_steps));
        for module in &self.changed {
            let old = resolvers.old.namespace(module);
            let new = resolvers.new.namespace(module);
            let names = Sides {
                old: &Vec::from_iter(&old.names)[..],
                new: &Vec::from_iter(&new.names)[..],
            };
            for group in names.groups(|(a, _), (b, _)| a.cmp(b)) {
                match (group.old, group.new) {
                    ([(_, old)], [(_, new)]) if is_same(old, new, module) => {}
                    ([(name, _)], _) | (_, [(name, _)]) => {
                        self.touched.insert((**name).to_owned());
                    }
                    _ => {}
                }
            }
        }
        self.is_partial = resolvers.old.is_exhausted() || resolvers.new.is_exhausted();
    }

    /// Adds the aliases and subclasses of what is touched.
    fn touch_dependent_names(&mut self, model: &WheelModel<'_, '_>) {
        for _ in 0..MOST_LINKS {
            let before = self.touched.len();
            for (name, binding) in model.modules().flat_map(|it| &it.outline.bindings) {
                if !self.touched.contains(&**name) && self.depends_on_touched(binding) {
                    self.touched.insert(name.to_string());
                }
            }
            if self.touched.len() == before {
                return;
            }
        }
    }

    fn depends_on_touched(&self, binding: &Binding) -> bool {
        let has_touched = |dotted: &str| dotted.split('.').any(|it| self.touched.contains(it));
        match &binding.meaning {
            Meaning::Reference(Reference::Local(name) | Reference::Imported { name, .. }) => {
                has_touched(name)
            }
            Meaning::Class(class) => class.bases.iter().any(|base| has_touched(base)),
            _ => false,
        }
    }

    /// The touched names that the old wheel defines, and that no module in the scope offers.
    fn unoffered_names(&self, model: &WheelModel<'_, '_>, searched: &HashSet<String>) -> Needles {
        let mut resolver = Resolver::new(model, self.most_steps);
        let mut offered = HashSet::default();
        for module in self.modules.iter().filter(|name| is_public_module(name)) {
            let namespace = resolver.namespace(module);
            let public = namespace.names.iter().filter(|(_, found)| found.is_public);
            offered.extend(public.map(|(name, _)| *name));
        }

        let mut needles = Needles::default();
        for module in &self.modules {
            let bindings = model.module(module).map(|it| &it.outline.bindings);
            for (name, binding) in bindings.into_iter().flatten() {
                let may_be_passed_on = matches!(binding.meaning, Meaning::Class(_))
                    || (binding.intent != Intent::Incidental && !name.starts_with('_'));
                let is_wanted = self.touched.contains(&**name)
                    && !offered.contains(&**name)
                    && !searched.contains(&**name);
                if may_be_passed_on && is_wanted {
                    needles.names.insert(name.to_string());
                    needles
                        .modules
                        .extend(module.rsplit('.').next().map(str::to_owned));
                }
            }
        }
        needles
    }

    /// The modules outside the scope that mention a needle.
    fn search(
        &self,
        needles: &Needles,
        model: &WheelModel<'_, '_>,
        parser: &Parser<'_>,
    ) -> Result<Vec<String>> {
        let others = model.index.names().filter(|it| !self.modules.contains(*it));
        let mut sources: Vec<_> = others.filter_map(|name| model.index.source(name)).collect();
        sources.sort_by_key(|source| &source.name);
        let wheels = parser.wheels;
        let largest = wheels.engine().limits.get(Limit::SourceSize);
        sources.retain(|it| it.place.sha256.is_some() && it.place.member.size <= largest);

        let names = WordFinder::new(&needles.names);
        let modules = WordFinder::new(&needles.modules);
        let answers = wheels.map(&sources, |buffers, source| {
            let text = wheels.old.read(source.place, buffers)?;
            let has_star_import = memmem::find(&text, b"import *").is_some();
            Ok(names.finds_one_in(&text) || (has_star_import && modules.finds_one_in(&text)))
        })?;
        let found = sources.iter().zip(answers).filter(|(_, is_in)| *is_in);
        Ok(found.map(|(source, _)| source.name.clone()).collect())
    }
}

/// What another module defines is compared in that module.
fn is_same(old: &Name<'_>, new: &Name<'_>, module: &str) -> bool {
    old.is_public == new.is_public
        && old.definition.module == new.definition.module
        && (old.definition.module != module || old.definition.binding == new.definition.binding)
}

fn changed_modules<'a>(
    models: &Sides<WheelModel<'_, 'a>>,
    parser: &Parser<'a>,
) -> Result<BTreeSet<String>> {
    let mut changed = BTreeSet::new();
    let mut edited: Vec<Sides<&WheelSource<'a>>> = Vec::new();
    for name in models.old.index.names() {
        match (models.old.index.source(name), models.new.index.source(name)) {
            (Some(old), Some(new)) if old.is_package == new.is_package => {
                if old.place.sha256 != new.place.sha256 {
                    edited.push(Sides { old, new });
                }
            }
            (Some(_), _) => drop(changed.insert(name.to_owned())),
            (None, _) => {}
        }
    }
    edited.sort_by_key(|sources| &sources.old.name);

    let mut requests = Vec::new();
    for sources in &edited {
        for side in [Side::Old, Side::New] {
            let source = *sources.get(side);
            requests.push(Request { side, source });
        }
    }
    for (sources, results) in edited.iter().zip(parser.parse(&requests)?.chunks(2)) {
        if !matches!(results, [Ok(old), Ok(new)] if old.outline == new.outline) {
            changed.insert(sources.old.name.clone());
        }
    }
    Ok(changed)
}
