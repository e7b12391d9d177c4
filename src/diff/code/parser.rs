//! Parsing the modules of both wheels, each text once, and no more than their sizes warrant.

use crate::diff::files::WheelPair;
use crate::diff::paths::module_stem;
use crate::digest::Sha256;
use crate::error::Result;
use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::limits::Limit;
use crate::python::{Parsed, Purpose, Source, Unparsed};
use crate::sides::{Side, Sides};
use foldhash::{HashMap, HashSet};
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;

/// A wheel may have this many modules of the largest size parsed, and this many times its own size.
/// Real source deflates to about a fifth, and generated source to about a twelfth.
const FREE_MODULES: u64 = 8;
const BYTES_PER_STORED_BYTE: u64 = 16;

pub(super) type WheelSource<'a> = Source<ExaminedFile<'a>>;

pub(super) struct Request<'r, 'a> {
    pub side: Side,
    pub source: &'r WheelSource<'a>,
}

/// All that the result of parsing depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    name: String,
    is_package: bool,
    is_stub: bool,
    sha256: Option<Sha256>,
}

impl Key {
    fn of(source: &WheelSource<'_>) -> Self {
        Self {
            name: source.name.clone(),
            is_package: source.is_package,
            is_stub: source.is_stub,
            sha256: source.place.sha256.copied(),
        }
    }
}

pub(super) struct Parser<'a> {
    pub wheels: &'a WheelPair<'a>,
    results: RefCell<HashMap<Key, Parsed>>,
    /// The bytes that each side may still have parsed.
    allowances: Sides<Cell<u64>>,
}

impl<'a> Parser<'a> {
    pub fn new(wheels: &'a WheelPair<'a>) -> Self {
        let largest = wheels.engine().limits.get(Limit::SourceSize);
        let allowance = |wheel: &ExaminedWheel<'_>| {
            let stored: u64 = wheel.files().map(|file| file.member.stored_size()).sum();
            Cell::new(FREE_MODULES * largest + BYTES_PER_STORED_BYTE * stored)
        };
        Self {
            wheels,
            results: RefCell::default(),
            allowances: wheels.sides().map(allowance),
        }
    }

    pub fn parse_side(&self, side: Side, sources: &[&WheelSource<'a>]) -> Result<Vec<Parsed>> {
        let requests = sources.iter().map(|source| Request { side, source });
        self.parse(&requests.collect::<Vec<_>>())
    }

    /// One result for each request, in their order.
    pub fn parse(&self, requests: &[Request<'_, 'a>]) -> Result<Vec<Parsed>> {
        let keys: Vec<Key> = requests.iter().map(|it| Key::of(it.source)).collect();
        let mut results = self.results.borrow_mut();
        let mut seen = HashSet::default();
        let mut new: Vec<_> = keys.iter().zip(requests).collect();
        new.retain(|(key, _)| !results.contains_key(*key) && seen.insert(*key));

        // The small modules get their share first, and the large ones are started first.
        new.sort_by_key(|(_, request)| request.source.place.member.size);
        new.retain(|(_, request)| self.allows(request));
        new.sort_by_key(|(_, request)| Reverse(request.source.place.member.size));

        let sides = self.wheels.sides();
        let parsed = self.wheels.map(&new, |buffers, (_, request)| {
            let wheel = sides.get(request.side);
            wheel.parse(request.source, Purpose::Comparison, buffers)
        })?;
        results.extend(new.iter().map(|(key, _)| (*key).clone()).zip(parsed));
        let result = |key| results.get(key).cloned();
        let results = keys.iter().map(result);
        Ok(results
            .map(|it| it.unwrap_or(Err(Unparsed::PastAllowance)))
            .collect())
    }

    fn allows(&self, request: &Request<'_, '_>) -> bool {
        let size = request.source.place.member.size;
        // Such a module is refused without being read.
        if size > self.wheels.engine().limits.get(Limit::SourceSize) {
            return true;
        }
        let allowance = self.allowances.get(request.side);
        let Some(rest) = allowance.get().checked_sub(size) else {
            return false;
        };
        allowance.set(rest);
        true
    }
}

/// Any `.py` file as a module. One that no import can name has an empty name.
pub(super) fn source_of(file: ExaminedFile<'_>) -> WheelSource<'_> {
    let stem = module_stem(&file.member.name).unwrap_or_default();
    let package = stem.strip_suffix("/__init__");
    Source {
        name: package.unwrap_or(stem).replace('/', "."),
        is_package: package.is_some(),
        is_stub: false,
        place: file,
    }
}
