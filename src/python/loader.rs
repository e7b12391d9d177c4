//! Parsing the modules of wheels and projects on demand, in parallel, and within a budget for each.

use crate::digest::Sha256;
use crate::engine::Engine;
use crate::error::{AtPath, Error, Result};
use crate::examine::ExaminedWheel;
use crate::format::layout::{self, Scheme};
use crate::limits::{Limit, Limits};
use crate::source::{Contents, Member, ReadBuffers, files};
use crate::text::grouped;
use foldhash::HashMap;
use pysource::{
    Budget, FileId, Identity, ModuleIndex, ParseLimits, Parsed, Sources, SyntaxError, Text,
    Unparsed,
};
use sha2::Digest;
use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

/// A module may have one token for this many bytes of [`Limit::SourceSize`]. That makes a million by
/// default, twice as many as the largest module of pulumi_gcp has in its 4.6 MiB.
const BYTES_PER_TOKEN: u64 = 16;
/// A lower limit on bytes leaves a module this many tokens, or one for each byte.
const USUAL_TOKENS: u64 = (16 << 20) / BYTES_PER_TOKEN;
/// The budget grows by this much for each compressed byte. The densest published modules, such as
/// the tables of phonenumbers, have under 3 tokens for each.
const UNITS_PER_STORED_BYTE: u64 = 6;
/// The least and the greatest budget, as multiples of the tokens that one module may have.
const SMALLEST_BUDGET: u64 = 2;
const LARGEST_BUDGET: u64 = 128;
/// A file counts as this much larger than it is, since even an empty one takes room and work.
const BYTES_PER_FILE: u64 = 100;
const LONGEST_SHEBANG: usize = 256;

/// Parses modules for any number of wheels, each content once. Two versions of a package have most
/// of their modules in common.
pub(crate) struct Loader<'a> {
    engine: &'a Engine,
    cache: Mutex<HashMap<(Identity, Sha256), Cached>>,
}

#[derive(Clone)]
struct Cached {
    parsed: Parsed,
    /// Each wheel pays this, so that no result depends on which of them came first.
    cost: u64,
}

impl<'a> Loader<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            cache: Mutex::default(),
        }
    }

    fn cached(&self, key: &(Identity, Sha256), budget: &Budget) -> Option<Parsed> {
        let cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let Cached { parsed, cost } = cache.get(key)?.clone();
        // Parsing would stop at the end of the budget, so no more than that is spent.
        if budget.spend(cost.min(budget.left() + 1)) {
            Some(parsed)
        } else {
            Some(Err(Unparsed::OverBudget))
        }
    }

    fn parse(&self, key: (Identity, Sha256), bytes: &[u8], budget: &Budget) -> Parsed {
        if let Some(parsed) = self.cached(&key, budget) {
            return parsed;
        }
        let limits = ParseLimits {
            tokens: most_tokens(&self.engine.limits),
            nesting: self.engine.limits.get(Limit::SourceNesting),
        };
        let start = budget.used();
        let threads = &self.engine.threads;
        let parsed = Text::read(bytes, &key.0, limits, budget)
            .and_then(|text| threads.parse(text.tokens() as usize, || text.parse()));
        if !budget.is_spent() {
            let cached = Cached {
                parsed: parsed.clone(),
                cost: budget.used() - start,
            };
            let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
            cache.insert(key, cached);
        }
        parsed
    }
}

/// The tokens that one module may have.
fn most_tokens(limits: &Limits) -> u64 {
    let bytes = limits.get(Limit::SourceSize);
    (bytes / BYTES_PER_TOKEN).max(bytes.min(USUAL_TOKENS))
}

/// The Python code of one wheel or project. A wheel's files have the numbers of its members.
///
/// A file that cannot be read counts as unparsed, and [`Code::check`] gives the error afterwards.
pub(crate) struct Code<'a> {
    loader: &'a Loader<'a>,
    origin: Origin<'a>,
    files: Vec<File<'a>>,
    index: ModuleIndex,
    budget: Budget,
    first_error: OnceLock<Error>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    /// The members are hashed, and are read again against their digests.
    Examined(&'a ExaminedWheel<'a>),
    Listed(&'a Contents<'a>),
    Folder(&'a Path),
}

struct File<'a> {
    path: &'a str,
    size: u64,
    parsed: OnceLock<Parsed>,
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
    pub fn of_examined(wheel: &'a ExaminedWheel<'a>, loader: &'a Loader<'a>) -> Self {
        Self::of_members(&wheel.contents.members, Origin::Examined(wheel), loader)
    }

    /// The code of a wheel of which only the directory has been read.
    pub fn of_listed(contents: &'a Contents<'a>, loader: &'a Loader<'a>) -> Self {
        Self::of_members(&contents.members, Origin::Listed(contents), loader)
    }

    fn of_members(members: &'a [Member], origin: Origin<'a>, loader: &'a Loader<'a>) -> Self {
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

    /// The code of some files under a folder. Each is taken for a script, and none can be imported.
    pub fn of_folder(root: &'a Path, paths: &'a [String], loader: &'a Loader<'a>) -> Result<Self> {
        let mut files = Vec::new();
        for path in paths {
            let on_disk = root.join(path);
            files.push((path.as_str(), on_disk.metadata().at(&on_disk)?.len()));
        }
        let size = files.iter().map(|(_, size)| size).sum();
        Ok(Self::new(files, size, Origin::Folder(root), loader))
    }

    fn new(
        files: Vec<(&'a str, u64)>,
        stored_size: u64,
        origin: Origin<'a>,
        loader: &'a Loader<'a>,
    ) -> Self {
        let tokens = most_tokens(&loader.engine.limits);
        let size = stored_size.saturating_add(files.len() as u64 * BYTES_PER_FILE);
        let earned = size.saturating_mul(UNITS_PER_STORED_BYTE);
        let budget = earned.saturating_add(tokens * SMALLEST_BUDGET);
        let unparsed = |(path, size)| File {
            path,
            size,
            parsed: OnceLock::new(),
        };
        Self {
            loader,
            origin,
            files: files.into_iter().map(unparsed).collect(),
            index: ModuleIndex::default(),
            budget: Budget::new(budget.min(tokens.max(USUAL_TOKENS) * LARGEST_BUDGET)),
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
            Origin::Listed(_) | Origin::Folder(_) => None,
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
            || matches!(layout::destination(path), Some((Scheme::Scripts, _)));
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
        let admitted = files.iter().map(|it| (*it, self.admit(*it, &self.budget)));
        let admitted = Vec::from_iter(admitted);
        let threads = &self.loader.engine.threads;
        let found = threads.map_with(&admitted, |buffers, (file, admission)| {
            let bytes = admission
                .as_ref()
                .ok()
                .and_then(|_| self.read(*file, buffers));
            bytes.is_none_or(|bytes| test(&bytes)).then_some(*file)
        });
        found.into_iter().flatten().collect()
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
            reason: "and the other modules have more names and links than are followed for a \
                     package of this size, so the results are incomplete"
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
            (Origin::Folder(_), _) => Identity::of_path("__main__.py"),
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
        let engine = self.loader.engine;
        match self.origin {
            Origin::Examined(wheel) => {
                self.sha256(file)?;
                self.ok_or_record(wheel.read(wheel.file(file), buffers))
            }
            Origin::Listed(contents) => {
                self.ok_or_record(contents.read(&contents.members[file], buffers, &mut Vec::new()))?
            }
            Origin::Folder(root) => {
                self.ok_or_record(engine.interruption.check(root))?;
                let path = root.join(self.path(file));
                self.ok_or_record(files::read(&path, Limit::SourceSize, &engine.limits))
            }
        }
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
