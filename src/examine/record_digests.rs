//! Comparing the rows of RECORD with the digests and sizes of the members.

use super::examined::{MemberResult, RecordStatus};
use super::names::NameIndex;
use crate::digest::{Algorithm, Hash, Hasher, Sha256};
use crate::error::Result;
use crate::report::{Finding, Findings, Rule};
use crate::source::{Contents, ReadBuffers};
use crate::text::{counted, grouped};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;

/// The values of a RECORD row that could be parsed. An audit uses this for installed files too.
#[derive(Clone, Copy)]
pub(crate) struct RecordRow {
    pub hash: Option<Hash>,
    pub size: Option<u64>,
    pub line: usize,
}

impl RecordRow {
    /// Returns a finding if a file differs from the row. `hash` must use the row's algorithm.
    pub fn compare(&self, path: &str, hash: Option<Hash>, size: u64) -> Option<Finding> {
        let line = self.line;
        if let (Some(recorded), Some(actual)) = (self.hash, hash)
            && recorded != actual
        {
            let sizes = self.describe_size(size);
            let fault = format!("differs from RECORD, line {line} ({sizes})");
            let finding = Finding::about(Rule::HashMismatch, path, fault);
            return Some(finding.with_values(recorded, actual).with_line(line));
        }
        if let Some(recorded) = self.size
            && recorded != size
        {
            let fault = format!(
                "has {}, but RECORD, line {line}, says {}",
                counted(size, "byte"),
                grouped(recorded)
            );
            let finding = Finding::about(Rule::SizeMismatch, path, fault);
            return Some(finding.with_values(recorded, size).with_line(line));
        }
        None
    }

    fn describe_size(&self, size: u64) -> String {
        let actual = counted(size, "byte");
        match self.size {
            Some(recorded) if recorded == size => format!("same size, {actual}"),
            Some(recorded) => format!("{actual}, recorded as {}", grouped(recorded)),
            None => actual,
        }
    }
}

/// A finding about a row, under the path of its file.
pub(crate) fn row_finding(rule: Rule, path: &str, line: usize, fault: impl Display) -> Finding {
    Finding::about(rule, path, format_args!("(RECORD, line {line}) {fault}")).with_line(line)
}

/// The most algorithms besides SHA-256 that one member is hashed with. Each costs at least as much
/// as inflating the member again, while a row that asks for it takes only a few bytes.
const MAX_OTHER_ALGORITHMS: usize = 2;

/// A row that is to be compared with a member.
pub(super) struct MemberRow {
    /// The index of the first member with the row's path.
    pub member: usize,
    pub row: RecordRow,
}

/// Compares every row with every copy of its member, and sets each member's status.
pub(super) fn compare(
    rows: &[MemberRow],
    contents: &Contents<'_>,
    names: &NameIndex<'_>,
    results: &mut [MemberResult],
    findings: &mut Findings,
) -> Result<()> {
    let copies = Copies::of(names, results);
    let other_hashes = hash_with_other_algorithms(rows, &copies, contents, results)?;
    for MemberRow { member, row } in rows {
        contents.check_interruption()?;
        let mut finding = None;
        for &copy in copies.to_compare(member, results) {
            let actual = match row.hash.map(|hash| hash.algorithm()) {
                None => None,
                Some(Algorithm::Sha256) => results[copy].sha256.as_ref().map(Hash::from_sha256),
                Some(algorithm) => other_hashes.get(&(copy, algorithm)).copied(),
            };
            let copy = &contents.members[copy];
            if row.hash.is_some() && actual.is_none() {
                let fault = "cannot be checked: its RECORD rows use too many hash algorithms";
                finding = Some(row_finding(Rule::HashInvalid, &copy.name, row.line, fault));
            } else {
                finding = row.compare(&copy.name, actual, copy.size);
            }
            if finding.is_some() {
                break;
            }
        }
        let result = &mut results[*member];
        let status = status(row, result, finding.as_ref());
        result.record_status = result.record_status.max(status);
        findings.extend(finding);
    }
    for duplicates in names.duplicates() {
        for &copy in duplicates {
            results[copy].record_status = results[duplicates[0]].record_status;
        }
    }
    Ok(())
}

fn status(row: &RecordRow, result: &MemberResult, finding: Option<&Finding>) -> RecordStatus {
    match finding.map(Finding::rule) {
        Some(Rule::HashMismatch) => RecordStatus::Differs,
        Some(Rule::HashInvalid) => RecordStatus::Unhashed,
        _ if row.hash.is_some() && result.sha256.is_some() => RecordStatus::Matches,
        _ => RecordStatus::Unhashed,
    }
}

/// For each name that several members have, up to two readable copies with different content. The
/// key is the first member of the name.
///
/// A row can match only one of the two, so two comparisons find a copy that contradicts it, however
/// many rows and copies there are.
struct Copies(HashMap<usize, Vec<usize>>);

impl Copies {
    fn of(names: &NameIndex<'_>, results: &[MemberResult]) -> Self {
        let mut differing = HashMap::new();
        for duplicates in names.duplicates() {
            let mut by_digest: BTreeMap<Sha256, usize> = BTreeMap::new();
            for &copy in duplicates {
                if let Some(sha256) = results[copy].sha256 {
                    by_digest.insert(sha256, copy);
                }
            }
            differing.insert(duplicates[0], by_digest.into_values().take(2).collect());
        }
        Self(differing)
    }

    /// The readable members that a row for `first` is compared with.
    fn to_compare<'a>(&'a self, first: &'a usize, results: &[MemberResult]) -> &'a [usize] {
        match self.0.get(first) {
            Some(copies) => copies,
            None if results[*first].sha256.is_some() => std::slice::from_ref(first),
            None => &[],
        }
    }
}

/// Reads again the members whose rows name another algorithm than SHA-256. Few wheels have any.
fn hash_with_other_algorithms(
    rows: &[MemberRow],
    copies: &Copies,
    contents: &Contents<'_>,
    results: &[MemberResult],
) -> Result<HashMap<(usize, Algorithm), Hash>> {
    let mut wanted: BTreeMap<usize, BTreeSet<Algorithm>> = BTreeMap::new();
    for MemberRow { member, row } in rows {
        if let Some(hash) = row.hash
            && hash.algorithm() != Algorithm::Sha256
        {
            for &copy in copies.to_compare(member, results) {
                let algorithms = wanted.entry(copy).or_default();
                if algorithms.len() < MAX_OTHER_ALGORITHMS {
                    algorithms.insert(hash.algorithm());
                }
            }
        }
    }
    let wanted = Vec::from_iter(wanted);
    let threads = &contents.engine.threads;
    let hashed = threads.try_map_with(&wanted, |buffers, (member, algorithms)| {
        hash_member(contents, *member, &results[*member], algorithms, buffers)
    })?;
    let mut hashes = HashMap::new();
    for ((member, _), of_member) in wanted.into_iter().zip(hashed) {
        for hash in of_member {
            hashes.insert((member, hash.algorithm()), hash);
        }
    }
    Ok(hashes)
}

fn hash_member(
    contents: &Contents<'_>,
    member: usize,
    first_reading: &MemberResult,
    algorithms: &BTreeSet<Algorithm>,
    buffers: &mut ReadBuffers,
) -> Result<Vec<Hash>> {
    // Recompute SHA-256 too, to detect a change since the first read.
    let mut sha256 = Hasher::new(Algorithm::Sha256);
    let mut hashers: Vec<Hasher> = algorithms.iter().copied().map(Hasher::new).collect();
    let mut update = |piece: &[u8]| {
        sha256.update(piece);
        for hasher in &mut hashers {
            hasher.update(piece);
        }
        Ok(())
    };
    let member = &contents.members[member];
    let is_intact = contents.read_chunks(member, buffers, &mut Vec::new(), &mut update)?;
    if !is_intact || Some(sha256.finish()) != first_reading.sha256.as_ref().map(Hash::from_sha256) {
        return Err(contents.changed());
    }
    Ok(hashers.into_iter().map(Hasher::finish).collect())
}
