//! The rows of RECORD against the digests and sizes of the members.

use super::examined::MemberResult;
use super::names::NameIndex;
use super::row::{RecordRow, RecordStatus, row_finding};
use super::rows::MemberRow;
use crate::digest::{Algorithm, Hash, Hasher, Sha256};
use crate::error::Result;
use crate::report::{Finding, Findings, Rule};
use crate::source::{Contents, ReadBuffers};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Each algorithm costs as much as inflating the member again, or more, and a row that asks for it
/// takes only a few bytes.
const MOST_OTHER_ALGORITHMS: usize = 2;

/// Compares every row with every copy of its member, and sets each member's status.
pub(super) fn compare(
    rows: &[MemberRow],
    contents: &Contents<'_>,
    names: &NameIndex<'_>,
    results: &mut [MemberResult],
    findings: &mut Findings,
) -> Result<()> {
    let copies = Copies::of(names, results);
    let other_hashes = hash_again(rows, &copies, contents, results)?;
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
                let fault = "cannot be checked: its rows name too many algorithms";
                finding = Some(row_finding(Rule::HashInvalid, &copy.name, row.line, fault));
            } else {
                finding = row.compare(&copy.name, actual, copy.size);
            }
            if finding.is_some() {
                break;
            }
        }
        let result = &mut results[*member];
        result.record_status = result
            .record_status
            .max(status(row, result, finding.as_ref()));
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

/// For the first member of each name that several have, up to two readable copies that differ.
///
/// A row can agree with only one of the two, so it meets a copy that contradicts it within two
/// steps, however many rows and copies there are.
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

/// Reads the members whose rows name another algorithm than SHA-256 once more. Few wheels have any.
fn hash_again(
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
                if algorithms.len() < MOST_OTHER_ALGORITHMS {
                    algorithms.insert(hash.algorithm());
                }
            }
        }
    }
    let members: Vec<usize> = wanted.keys().copied().collect();
    let hashed = contents
        .engine
        .threads
        .try_map_with(&members, |buffers, &member| {
            hash_member(
                contents,
                member,
                &results[member],
                &wanted[&member],
                buffers,
            )
        })?;

    let mut hashes = HashMap::new();
    for (member, of_member) in members.into_iter().zip(hashed) {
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
    // SHA-256 shows that these are still the bytes that were checked.
    let mut sha256 = Hasher::new(Algorithm::Sha256);
    let mut hashers: Vec<Hasher> = algorithms.iter().copied().map(Hasher::new).collect();
    contents.drain_again(&contents.members[member], buffers, &mut |piece| {
        sha256.update(piece);
        for hasher in &mut hashers {
            hasher.update(piece);
        }
        Ok(())
    })?;
    if Some(sha256.finish()) != first_reading.sha256.as_ref().map(Hash::from_sha256) {
        return Err(contents.changed());
    }
    Ok(hashers.into_iter().map(Hasher::finish).collect())
}
