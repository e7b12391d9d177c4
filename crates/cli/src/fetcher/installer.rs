//! Where an installer searches for packages, and how to ask it about itself.

use std::process::{Child, Command, Stdio};
use tempfile::TempDir;
use truewheel::Fetcher;
use truewheel::format::ParseError;

#[derive(Default)]
pub(super) struct Installer {
    pub index: Option<String>,
    /// The one that is built into the installer.
    pub default_index: Option<String>,
    /// Where the first index wins, that is the last of these.
    pub extra_indexes: Vec<String>,
    pub find_links: Vec<String>,
    pub first_index_wins: bool,
}

impl Installer {
    pub fn indexes(&self) -> impl Iterator<Item = &String> {
        let main = self.index.as_ref().or(self.default_index.as_ref());
        main.into_iter().chain(&self.extra_indexes)
    }

    /// Adds the extra indexes of the other installer. Either may be the one that is run, so the
    /// files of all compete.
    pub fn add_rivals(&mut self, extra_indexes: Vec<String>) {
        for url in extra_indexes {
            if self.indexes().next().is_some() && !self.indexes().any(|own| *own == url) {
                self.extra_indexes.push(url);
                self.first_index_wins = false;
            }
        }
    }

    /// `leaves_folders_to_pip` passes over an index that is a local folder, which is else an error.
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

pub(super) struct Started {
    child: Child,
    _folder: TempDir,
}

/// In an empty folder, the program reads no file of a pull request.
pub(super) fn start(mut command: Command, arguments: &[&str]) -> Option<Started> {
    let folder = tempfile::tempdir().ok()?;
    command
        .args(arguments)
        .current_dir(&folder)
        // With these, the help is neither wrapped nor coloured, and the list is not silenced.
        .envs([("COLUMNS", "1000"), ("NO_COLOR", "1"), ("PIP_QUIET", "0")])
        .env_remove("FORCE_COLOR")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    Some(Started {
        child: command.spawn().ok()?,
        _folder: folder,
    })
}

/// It is empty if the program cannot be run. A download through it would then say why.
pub(super) fn output_of(started: Option<Started>) -> String {
    let output = started.and_then(|started| started.child.wait_with_output().ok());
    String::from_utf8_lossy(&output.map(|it| it.stdout).unwrap_or_default()).into_owned()
}

/// pip and uv both give their built-in index in the help for `--index-url`.
pub(super) fn default_index_in_help(help: &str) -> Option<String> {
    let (_, entry) = help.split_once("-i, --index-url")?;
    let before_next_option = entry.split("--extra-index-url").next()?;
    let mut words = before_next_option.split(|c: char| c.is_whitespace() || "<>()".contains(c));
    let url = words.find(|word| word.starts_with("http://") || word.starts_with("https://"))?;
    Some(url.to_owned())
}
