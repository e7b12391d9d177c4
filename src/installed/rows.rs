//! From a row of an installed RECORD to the file that it means.

use super::reader::Reader;
use super::site::Site;
use foldhash::HashMap;
use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

pub(crate) struct RowResolver<'a> {
    site: &'a Site,
    reader: &'a Reader<'a>,
    /// Where each name that exists leads, or `None` for a broken link. Many rows share a folder.
    real_paths: HashMap<OsString, Option<PathBuf>>,
}

impl<'a> RowResolver<'a> {
    pub fn new(site: &'a Site, reader: &'a Reader<'a>) -> Self {
        Self {
            site,
            reader,
            real_paths: HashMap::default(),
        }
    }

    /// The file that a row's path means, or `None` if it is outside the prefix.
    pub fn resolve(&mut self, row: &str) -> Option<PathBuf> {
        let row = self.relative_to_site(row);
        let mut path = PathBuf::with_capacity(self.site.path.as_os_str().len() + 1 + row.len());
        path.push(&self.site.path);
        let mut only_descends = true;
        for segment in Path::new(&*row).components() {
            only_descends &= matches!(segment, Component::Normal(_));
            match segment {
                Component::CurDir => {}
                Component::ParentDir => {
                    path.pop();
                }
                other => path.push(other),
            }
        }
        if only_descends {
            return Some(path);
        }

        // Such a row may reach a site by way of lib64, or enter or leave the prefix by way of a
        // link.
        if let Some(real) = self.in_real_folder(&path) {
            let growth = real
                .as_os_str()
                .len()
                .saturating_sub(path.as_os_str().len());
            self.reader.charge_for_links(growth as u64);
            path = real;
        }
        path.starts_with(&self.site.prefix).then_some(path)
    }

    fn relative_to_site<'r>(&self, row: &'r str) -> Cow<'r, str> {
        if self.site.is_windows() && row.contains('\\') {
            return Cow::Owned(self.relative_to_site(&row.replace('\\', "/")).into_owned());
        }
        // `pip install --target` writes rows for lib/python in a temporary prefix, from which it
        // then moves the files.
        if let Some(in_lib) = row.strip_prefix("../")
            && self.site.is_target_folder()
        {
            return match in_lib.strip_prefix("../") {
                Some(in_prefix) => Cow::Borrowed(in_prefix),
                None => Cow::Owned(format!("lib/{in_lib}")),
            };
        }
        Cow::Borrowed(row)
    }

    /// The path without links in its folder, if that folder exists.
    fn in_real_folder(&mut self, path: &Path) -> Option<PathBuf> {
        let folder = path.parent()?;
        let name = path.file_name()?;
        // The prefix has no links, so nothing that it shares with the folder needs a look.
        let mut shared = self.site.prefix.ancestors();
        let Some(base) = shared.find(|base| folder.starts_with(base)) else {
            return Some(folder.canonicalize().ok()?.join(name));
        };
        let mut real = base.to_owned();
        for segment in folder.strip_prefix(base).ok()? {
            real = self.follow(real.join(segment))?;
        }
        Some(real.join(name))
    }

    /// Where a name in a real folder leads.
    fn follow(&mut self, path: PathBuf) -> Option<PathBuf> {
        if let Some(real) = self.real_paths.get(path.as_os_str()) {
            return real.clone();
        }
        let real = if path.symlink_metadata().ok()?.is_symlink() {
            self.follow_link(&path)
        } else {
            Some(path.clone())
        };
        self.real_paths.insert(path.into(), real.clone());
        real
    }

    fn follow_link(&self, link: &Path) -> Option<PathBuf> {
        // This fails sooner than `canonicalize`, which looks up each ancestor from the root.
        link.metadata().ok()?;
        let real = link.canonicalize().ok()?;
        let depth = real.components().count() as u64;
        self.reader.charge_for_links(depth * depth);
        Some(real)
    }
}
