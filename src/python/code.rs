//! The Python files of one wheel or project, which are parsed on demand, in parallel and within one budget.

use super::loader::{Loader, USUAL_TOKENS, most_tokens};
use super::origin::{Listing, Origin, ProjectFile};
use super::words::Words;
use crate::digest::{Hash, Sha256};
use crate::error::{Error, Result};
use crate::examine::ExaminedWheel;
use crate::format::layout;
use crate::limits::Limit;
use crate::source::{Member, ReadBuffers};
use crate::text::grouped;
use pysource::{
    Budget, Detail, FileId, Identity, ModuleIndex, Parsed, Sources, SyntaxError, Text, Unparsed,
};
use sha2::Digest;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

/// The budget grows by this much for each compressed byte. The densest published modules, such as
/// the tables of phonenumbers, have under 3 tokens for each.
const UNITS_PER_STORED_BYTE: u64 = 6;
/// The least and the greatest budget, as multiples of the tokens that one module may have.
const SMALLEST_BUDGET: u64 = 2;
const LARGEST_BUDGET: u64 = 128;
/// Keeping the uses of names, and following them, takes this many times the budget.
const FACTOR_FOR_USES: u64 = 2;
/// A file counts as this much larger than it is, since even an empty one takes room and work.
const BYTES_PER_FILE: u64 = 100;
const LONGEST_SHEBANG: usize = 256;

/// The Python code of one wheel or project. A wheel's files have the numbers of its members.
///
/// A file that cannot be read counts as unparsed, and [`Code::check`] gives the error afterwards.
pub(crate) struct Code<'a> {
    loader: Loader<'a>,
    origin: Origin<'a>,
    files: Vec<File<'a>>,
    index: ModuleIndex,
    modules: OnceLock<Vec<(String, FileId)>>,
    budget: Budget,
    first_error: OnceLock<Error>,
}

struct File<'a> {
    path: &'a str,
    size: u64,
    parsed: OnceLock<Parsed>,
    /// A file that cannot be read has no words.
    words: OnceLock<Option<Words>>,
}

/// Why the results say nothing of a file.
pub(crate) struct Skipped {
    /// Words that follow the file's path. They quote nothing from the file.
    pub reason: String,
    /// The error for which no Python 3 compiles the file. Without one, the file could run.
    pub syntax_error: Option<SyntaxError>,
    pub limit: Option<Limit>,
}

impl<'a> Code<'a> {
    pub fn of_examined(wheel: &'a ExaminedWheel<'a>, loader: Loader<'a>) -> Self {
        Self::of_members(&wheel.contents.members, Origin::Examined(wheel), loader)
    }

    /// The code of a wheel of which only the directory has been read. Source stands for the extension
    /// beside it.
    pub fn of_listed(listing: &'a Listing, loader: Loader<'a>) -> Self {
        Self::of_members(&listing.members, Origin::Listed(listing), loader).with_stand_ins(".py")
    }

    fn of_members(members: &'a [Member], origin: Origin<'a>, loader: Loader<'a>) -> Self {
        let files = members.iter().map(|member| (&*member.name, member.size));
        let stored_size = members.iter().map(Member::stored_size).sum();
        let mut code = Self::new(files.collect(), stored_size, origin, loader);
        for (file, member) in members.iter().enumerate().filter(|it| !it.1.is_folder()) {
            if let Some(path) = layout::in_site_packages(&layout::tidy(&member.name)) {
                code.index.add(path, file);
            }
        }
        code
    }

    pub fn of_project(files: &'a [ProjectFile], loader: Loader<'a>) -> Self {
        let sized = Vec::from_iter(files.iter().map(|file| (file.shown.as_str(), file.size)));
        let size = files.iter().map(|file| file.size).sum();
        let mut code = Self::new(sized, size, Origin::Project(files), loader);
        for (number, file) in files.iter().enumerate() {
            code.index.add(&file.import_path, number);
        }
        code.with_files_as_scripts(|_| true)
    }

    fn new(
        files: Vec<(&'a str, u64)>,
        stored_size: u64,
        origin: Origin<'a>,
        loader: Loader<'a>,
    ) -> Self {
        let tokens = most_tokens(&loader.engine.limits);
        let size = stored_size.saturating_add(files.len() as u64 * BYTES_PER_FILE);
        let earned = size.saturating_mul(UNITS_PER_STORED_BYTE);
        let budget = earned.saturating_add(tokens * SMALLEST_BUDGET);
        let budget = budget.min(tokens.max(USUAL_TOKENS) * LARGEST_BUDGET);
        let factor = match loader.cache.detail {
            Detail::Definitions => 1,
            Detail::Uses => FACTOR_FOR_USES,
        };
        let unparsed = |(path, size)| File {
            path,
            size,
            parsed: OnceLock::new(),
            words: OnceLock::new(),
        };
        Self {
            loader,
            origin,
            files: files.into_iter().map(unparsed).collect(),
            index: ModuleIndex::default(),
            modules: OnceLock::new(),
            budget: Budget::new(budget * factor),
            first_error: OnceLock::new(),
        }
    }

    /// Lets the files with a suffix, `.py` or `.pyi`, stand for the compiled modules beside them.
    pub fn with_stand_ins(mut self, suffix: &str) -> Self {
        for (number, file) in self.files.iter().enumerate() {
            if file.path.ends_with(suffix)
                && let Some(path) = layout::in_site_packages(&layout::tidy(file.path))
            {
                self.index.add_stand_in(path, number);
            }
        }
        self
    }

    /// Adds the stubs as evidence beside their modules.
    pub fn with_stubs(mut self) -> Self {
        for (number, file) in self.files.iter().enumerate() {
            if file.path.ends_with(".pyi")
                && let Some(path) = layout::in_site_packages(&layout::tidy(file.path))
            {
                self.index.add_stub(path, number);
            }
        }
        self
    }

    /// Adds the `.py` files among a wheel's commands.
    pub fn with_scripts(self) -> Self {
        self.with_files_as_scripts(|path| {
            path.ends_with(".py") && layout::command_at(path).is_some()
        })
    }

    /// Gives a name in the index to each wanted file that is no module.
    fn with_files_as_scripts(mut self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let names = self.index.names().into_iter();
        let modules = HashSet::<FileId>::from_iter(names.filter_map(|name| self.index.file(name)));
        for (number, file) in self.files.iter().enumerate() {
            if is_wanted(file.path) && !modules.contains(&number) {
                self.index.add_script(format!("/{number}"), number);
            }
        }
        self
    }

    /// The modules that have source, sorted by name. Stubs are not among them.
    pub fn modules(&self) -> Vec<(&str, FileId)> {
        let modules = self.modules.get_or_init(|| {
            let names = self
                .index
                .names()
                .into_iter()
                .filter(|name| !self.index.is_stub(name));
            names
                .filter_map(|name| Some((name.to_owned(), self.index.file(name)?)))
                .collect()
        });
        modules
            .iter()
            .map(|(name, file)| (name.as_str(), *file))
            .collect()
    }

    pub fn source_size(&self) -> u64 {
        let sources = self.files.iter().filter(|file| file.path.ends_with(".py"));
        sources.map(|file| file.size).sum()
    }

    pub fn files(&self) -> Range<FileId> {
        0..self.files.len()
    }

    pub fn path(&self, file: FileId) -> &'a str {
        self.files[file].path
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.files.iter().map(|file| file.path)
    }

    /// The digest of a file of an examined wheel, if the file could be read.
    pub fn sha256(&self, file: FileId) -> Option<Sha256> {
        match self.origin {
            Origin::Examined(wheel) => wheel.file(file).sha256.copied(),
            Origin::Listed(_) | Origin::Project(_) => None,
        }
    }

    /// Whether a file is Python source, by its suffix or, in an examined wheel, by its `#!` line.
    pub fn is_python(&self, file: FileId) -> bool {
        let path = self.path(file);
        if path.ends_with(".py") || path.ends_with(".pyw") {
            return true;
        }
        let Origin::Examined(wheel) = self.origin else {
            return false;
        };
        let file = wheel.file(file);
        let may_be_script = file.member.is_executable()
            || !layout::file_name(path).contains('.')
            || layout::command_at(path).is_some();
        if !may_be_script || file.sha256.is_none() || file.member.is_folder() {
            return false;
        }
        let head = wheel.head(file, LONGEST_SHEBANG, &mut ReadBuffers::default());
        let head = self.ok_or_record(head).unwrap_or_default();
        let head = String::from_utf8_lossy(&head);
        let line = head.lines().next().unwrap_or_default();
        line.starts_with("#!")
            && ["python", "pypy", "uv run"]
                .iter()
                .any(|it| line.contains(it))
    }

    /// The files whose bytes pass a test. A file that cannot be searched is among them, so that
    /// parsing it says why.
    pub fn search(&self, files: &[FileId], test: impl Fn(&[u8]) -> bool + Sync) -> Vec<FileId> {
        let results = files.iter().zip(self.map_bytes(files, test));
        results
            .filter(|(_, passed)| *passed != Some(false))
            .map(|(file, _)| *file)
            .collect()
    }

    /// Gives `None` for a file that cannot be read.
    fn map_bytes<T: Send>(
        &self,
        files: &[FileId],
        convert: impl Fn(&[u8]) -> T + Sync,
    ) -> Vec<Option<T>> {
        let admitted = files
            .iter()
            .map(|it| self.admit(*it, &self.budget).ok().map(|()| *it));
        let admitted = Vec::from_iter(admitted);
        let threads = &self.loader.engine.threads;
        threads.map_with(&admitted, |buffers, file| {
            Some(convert(&self.read((*file)?, buffers)?))
        })
    }

    /// The modules that have a word, or that cannot be searched. The first call reads them all.
    pub fn modules_with(&self, word: &str) -> Vec<&str> {
        let mut modules = self.modules();
        self.load_words(modules.iter().map(|(_, file)| *file));
        modules.retain(|(_, file)| self.words(*file).is_none_or(|words| words.has(word)));
        modules.into_iter().map(|(name, _)| name).collect()
    }

    /// Whether a file has a word as a string of its own.
    pub fn quotes(&self, file: FileId, word: &str) -> bool {
        self.load_words([file].into_iter());
        self.words(file)
            .is_some_and(|words| words.has_in_quotes(word))
    }

    fn words(&self, file: FileId) -> Option<&Words> {
        self.files[file].words.get()?.as_ref()
    }

    fn load_words(&self, files: impl Iterator<Item = FileId>) {
        let files = Vec::from_iter(files.filter(|file| self.files[*file].words.get().is_none()));
        for (file, words) in files.iter().zip(self.map_bytes(&files, Words::of)) {
            self.files[*file].words.get_or_init(|| words);
        }
    }

    /// The decoded source of a file that has been parsed.
    pub fn text(&self, file: FileId) -> String {
        let bytes = self
            .read(file, &mut ReadBuffers::default())
            .unwrap_or_default();
        Text::decode(&bytes).unwrap_or_default()
    }

    /// Whether a file differs from one of another wheel in nothing but CRLF for LF.
    pub fn has_the_lines_of(&self, file: FileId, other: &Self, other_file: FileId) -> bool {
        let digest = |code: &Self, file| {
            let bytes =
                (!code.is_too_large(file)).then(|| code.read(file, &mut ReadBuffers::default()));
            Some(Hash::of_lines(&bytes??, |_| true))
        };
        digest(self, file).is_some_and(|own| Some(own) == digest(other, other_file))
    }

    /// The line of the file that has a line of its source. The two differ in a notebook.
    pub fn line_in_file(&self, file: FileId, line: usize) -> usize {
        match self.origin {
            Origin::Project(files) if let Some(notebook) = &files[file].notebook => {
                notebook.file_line(line)
            }
            _ => line,
        }
    }

    /// Fails if a file could not be read, or if the run was cancelled. The results are then incomplete.
    pub fn check(&self) -> Result<()> {
        self.first_error.get().cloned().map_or(Ok(()), Err)
    }

    /// Why a file that was asked for is not examined, or does not compile. A damaged member of an
    /// examined wheel gives `None`, since it has its own finding.
    pub fn skipped(&self, file: FileId) -> Option<Skipped> {
        let limits = &self.loader.engine.limits;
        let excess = |limit, amount| {
            let excess = limits.check(limit, amount).err()?;
            Some((excess.to_string(), Some(limit)))
        };
        let not_compiling = |error: &SyntaxError| Skipped {
            reason: format!("is not valid Python 3, at line {}", error.line),
            syntax_error: Some(error.clone()),
            limit: None,
        };
        let cause = match self.files[file].parsed.get()? {
            Ok(module) => return module.compile_error.as_ref().map(not_compiling),
            Err(cause) => cause,
        };
        let (reason, limit) = match cause {
            Unparsed::Syntax(error) => return Some(not_compiling(error)),
            Unparsed::Unreadable if matches!(self.origin, Origin::Examined(_)) => return None,
            Unparsed::Unreadable => ("cannot be read from the archive".to_owned(), None),
            Unparsed::BinaryScript => ("is a script with binary data".to_owned(), None),
            Unparsed::Encoding => (
                "declares an encoding that is not supported".to_owned(),
                None,
            ),
            Unparsed::TooLarge => excess(Limit::SourceSize, self.files[file].size)?,
            Unparsed::TooDeep => excess(Limit::SourceNesting, u64::MAX)?,
            Unparsed::TooManyTokens => {
                let tokens = grouped(most_tokens(limits));
                let reason = format!("has more tokens than the limit of {tokens}");
                (reason, Some(Limit::SourceSize))
            }
            Unparsed::OverBudget => {
                let reason = "is past the budget for parsing a package of this size";
                (reason.to_owned(), Some(Limit::SourceSize))
            }
        };
        Some(Skipped {
            reason,
            syntax_error: None,
            limit,
        })
    }

    /// If the budget is spent, one file to report that at, and the report.
    pub fn over_budget(&self) -> Option<(FileId, Skipped)> {
        if !self.budget.is_spent() {
            return None;
        }
        let results = || self.files.iter().map(|file| file.parsed.get());
        if let Some(file) = results().position(|it| matches!(it, Some(Err(Unparsed::OverBudget)))) {
            return Some((file, self.skipped(file)?));
        }
        let skipped = Skipped {
            reason: "and the other modules have more names and references than the analysis limit \
                 for a package of this size, so the results are incomplete"
                .to_owned(),
            syntax_error: None,
            limit: Some(Limit::SourceSize),
        };
        Some((results().position(|it| it.is_some()).unwrap_or(0), skipped))
    }

    /// Pays for reading a file, if that is within the limit.
    fn admit(&self, file: FileId, budget: &Budget) -> Result<(), Unparsed> {
        if self.is_too_large(file) {
            Err(Unparsed::TooLarge)
        } else if budget.scan(self.files[file].size as usize) {
            Ok(())
        } else {
            Err(Unparsed::OverBudget)
        }
    }

    fn is_too_large(&self, file: FileId) -> bool {
        self.files[file].size > self.loader.engine.limits.get(Limit::SourceSize)
    }

    fn parse(&self, file: FileId, budget: &Budget, buffers: &mut ReadBuffers) -> Parsed {
        self.admit(file, budget)?;
        let path = layout::tidy(self.path(file));
        let identity = match (self.origin, layout::in_site_packages(&path)) {
            (Origin::Project(files), _) => Identity::of_path(&files[file].import_path),
            (_, Some(path)) => Identity::of_path(path),
            (_, None) => Identity::default(),
        };
        let known = self.sha256(file);
        let key = known.map(|sha256| (identity.clone(), sha256));
        if let Some(parsed) = key.and_then(|key| self.loader.cached(&key, budget)) {
            return parsed;
        }
        let bytes = self.read(file, buffers).ok_or(Unparsed::Unreadable)?;
        let sha256 = known.unwrap_or_else(|| sha2::Sha256::digest(&bytes).into());
        self.loader.parse((identity, sha256), &bytes, budget)
    }

    fn read(&self, file: FileId, buffers: &mut ReadBuffers) -> Option<Vec<u8>> {
        if self.first_error.get().is_some() {
            return None;
        }
        self.ok_or_record(self.origin.read(file, self.loader.engine, buffers))?
    }

    fn ok_or_record<T>(&self, result: Result<T>) -> Option<T> {
        result
            .inspect_err(|error| drop(self.first_error.set(error.clone())))
            .ok()
    }
}

impl Sources for Code<'_> {
    fn index(&self) -> &ModuleIndex {
        &self.index
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Each file first gets a share of the budget by its size, so that no result depends on the order
    /// of the threads. The few that need more then take turns at what is left, the smallest first.
    fn load(&self, files: &[FileId]) {
        let is_new = |file: &FileId| self.files[*file].parsed.get().is_none();
        let mut files = Vec::from_iter(files.iter().copied().filter(is_new));
        files.sort_unstable_by_key(|file| (Reverse(self.files[*file].size), *file));
        files.dedup();

        // A file that is too large is not read, and so needs no share.
        let size = |file| (!self.is_too_large(file)).then_some(self.files[file].size);
        let weight = |file: &FileId| u128::from(size(*file).unwrap_or(0) + BYTES_PER_FILE);
        let total_weight: u128 = files.iter().map(weight).sum();
        let left = u128::from(self.budget.left());
        let threads = &self.loader.engine.threads;
        let attempts = threads.map_with(&files, |buffers, file| {
            let share = Budget::new((left * weight(file) / total_weight) as u64);
            (self.parse(*file, &share, buffers), share)
        });
        for (file, (parsed, share)) in files.iter().zip(attempts) {
            if !share.is_spent() {
                self.budget.spend(share.used());
                self.files[*file].parsed.get_or_init(|| parsed);
            }
        }
        for file in files.into_iter().rev() {
            let _ = self.parsed(file);
        }
    }

    fn parsed(&self, file: FileId) -> &Parsed {
        let slot = &self.files[file].parsed;
        // Reading can run other tasks of the pool, so the slot is not locked meanwhile.
        slot.get().unwrap_or_else(|| {
            let parsed = self.parse(file, &self.budget, &mut ReadBuffers::default());
            slot.get_or_init(|| parsed)
        })
    }
}
