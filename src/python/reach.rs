//! The modules that are sure to be imported when some others are.

use super::model::Model;
use super::module::Import;
use crate::error::Result;
use foldhash::HashSet;

/// Of a longer chain, only the ends are shown.
const LONGEST_CHAIN: usize = 8;

/// In the order in which they were reached, so that each has a shortest chain.
#[derive(Default)]
pub(crate) struct Reach {
    steps: Vec<Step>,
    seen: HashSet<String>,
}

struct Step {
    module: String,
    /// The position of the step that imports it.
    importer: Option<usize>,
}

impl Reach {
    /// Loads each module that is reached, and all that its imports need to be looked up.
    pub fn from<Place>(roots: &[String], model: &mut Model<'_, Place>) -> Result<Self> {
        let mut reach = Self::default();
        for root in roots {
            reach.add(root, None, model);
        }
        let mut done = 0;
        while done < reach.steps.len() {
            let layer = done..reach.steps.len();
            done = layer.end;
            let steps = &reach.steps[layer.clone()];
            model.load(steps.iter().map(|step| step.module.clone()).collect())?;
            let imports = steps
                .iter()
                .flat_map(|step| imports_of(&step.module, model));
            let imported = imports.map(|import| import.module.clone()).collect();
            model.load(imported)?;

            for position in layer {
                for import in imports_of(&reach.steps[position].module.clone(), model) {
                    reach.follow(import, position, model);
                }
            }
        }
        Ok(reach)
    }

    fn follow<Place>(&mut self, import: &Import, importer: usize, model: &Model<'_, Place>) {
        self.add(&import.module, Some(importer), model);
        let package = model.module(&import.module);
        for name in &import.names {
            // Python looks for a module only if the package has no such name.
            if package.is_none_or(|package| !package.names.contains(name)) {
                self.add(&format!("{}.{name}", import.module), Some(importer), model);
            }
        }
    }

    fn add<Place>(&mut self, module: &str, importer: Option<usize>, model: &Model<'_, Place>) {
        for name in model.present_part(module) {
            if !self.seen.contains(name) {
                self.seen.insert(name.to_owned());
                let module = name.to_owned();
                self.steps.push(Step { module, importer });
            }
        }
    }

    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.module.as_str())
    }

    /// The imports from a root to the module at this position, or `None` for a root.
    pub fn chain(&self, position: usize) -> Option<String> {
        self.steps[position].importer?;
        let positions = std::iter::successors(Some(position), |next| self.steps[*next].importer);
        let mut names: Vec<&str> = positions.map(|next| &*self.steps[next].module).collect();
        names.reverse();
        if names.len() > LONGEST_CHAIN {
            names.splice(LONGEST_CHAIN / 2..names.len() - LONGEST_CHAIN / 2, ["…"]);
        }
        Some(names.join(" → "))
    }
}

fn imports_of<'m, Place>(name: &str, model: &'m Model<'_, Place>) -> &'m [Import] {
    model.module(name).map_or(&[], |module| &module.imports)
}
