//! The projects that a new environment comes with, and that locks leave out.

use super::bytecode::CACHE_FOLDER;
use super::distribution::{Distribution, FileList};
use crate::format::PackageName;
use crate::format::layout::split_top;
use crate::source::files;

pub(super) struct Seed {
    name: &'static str,
    /// What any release installs at the top of a site, without `.py`.
    top_level: &'static [&'static str],
    /// Its command, to which installers may add a version of Python.
    command: &'static str,
}

static SEEDS: [Seed; 3] = [
    Seed {
        name: "pip",
        top_level: &["pip"],
        command: "pip",
    },
    Seed {
        name: "setuptools",
        top_level: &[
            "setuptools",
            "pkg_resources",
            "_distutils_hack",
            "distutils-precedence.pth",
            "easy_install",
        ],
        command: "easy_install",
    },
    Seed {
        name: "wheel",
        top_level: &["wheel"],
        command: "wheel",
    },
];

impl Seed {
    pub fn named(name: &PackageName) -> Option<&'static Self> {
        SEEDS.iter().find(|seed| seed.name == name.normalized())
    }

    /// A distribution that is excused from the lock must not vouch for files that were added to it.
    pub fn has_all_files_of(&self, distribution: &Distribution<'_>) -> bool {
        if let FileList::NoRecord { top_level } = &distribution.file_list
            && !top_level.iter().all(|name| self.has_at_top(name))
        {
            return false;
        }
        let site = distribution.site;
        distribution.files.all().iter().all(|file| {
            if site.is_script(file.path()) {
                return self.has_command(&files::name_of(file.path()));
            }
            let label = site.label(file.path());
            let (top, _) = split_top(&label);
            // virtualenv lists an empty mark, such as `pip-24.0.virtualenv`.
            self.has_at_top(top)
                || top == distribution.folder
                || top == CACHE_FOLDER
                || top.ends_with(".virtualenv")
        })
    }

    fn has_at_top(&self, name: &str) -> bool {
        let module = name.strip_suffix(".py").unwrap_or(name);
        self.top_level.contains(&module)
    }

    fn has_command(&self, name: &str) -> bool {
        let name = name.strip_suffix(".exe").unwrap_or(name);
        let version = name.strip_prefix(self.command);
        version.is_some_and(|version| version.chars().all(|c| "0123456789.-".contains(c)))
    }
}
