//! The indexes and folders in which pip or uv searches for packages.

use truewheel::Fetcher;
use truewheel::format::ParseError;

#[derive(Default)]
pub(super) struct Indexes {
    pub index: Option<String>,
    /// The index that is built into the installer.
    pub default_index: Option<String>,
    /// With `first_index_wins`, the last of these is asked first.
    pub extra_indexes: Vec<String>,
    pub find_links: Vec<String>,
    pub first_index_wins: bool,
}

impl Indexes {
    pub fn urls(&self) -> impl Iterator<Item = &String> {
        let main = self.index.as_ref().or(self.default_index.as_ref());
        main.into_iter().chain(&self.extra_indexes)
    }

    /// Adds the extra indexes of the other installer. The user may run either installer, so the best file is
    /// then chosen across all indexes.
    pub fn add_competing(&mut self, extra_indexes: Vec<String>) {
        for url in extra_indexes {
            if self.urls().next().is_some() && !self.urls().any(|own| *own == url) {
                self.extra_indexes.push(url);
                self.first_index_wins = false;
            }
        }
    }

    /// An index that is a local folder is an error, unless `leaves_folders_to_pip` is set.
    pub fn apply(
        &self,
        mut fetcher: Fetcher,
        leaves_folders_to_pip: bool,
    ) -> Result<Fetcher, ParseError> {
        let is_asked =
            |url: &&String| !leaves_folders_to_pip || url.to_ascii_lowercase().starts_with("http");
        match (&self.index, &self.default_index) {
            (Some(url), _) if is_asked(&url) => fetcher = fetcher.index(url)?,
            (None, Some(url)) => fetcher = fetcher.default_index(url)?,
            _ => {}
        }
        for url in self.extra_indexes.iter().filter(is_asked) {
            fetcher = fetcher.extra_index(url)?;
        }
        for location in &self.find_links {
            fetcher = fetcher.find_links(location);
        }
        Ok(fetcher.first_index_wins(self.first_index_wins))
    }
}
