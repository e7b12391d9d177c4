//! RECORD against the members.

use super::claim::{Claim, Standing, respell, row_finding};
use super::documents::Layout;
use super::paths::NameIndex;
use crate::digest::{Algorithm, Hash, Hasher, Sha256};
use crate::error::Result;
use crate::format::layout::SIGNATURES;
use crate::format::{Record, RecordEntry};
use crate::report::{Finding, Rule};
use crate::source::Contents;
use crate::text::{counted, quote};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;

/// The rows that have a member, each with the first member of that name.
pub(super) struct Claims(Vec<(usize, Claim)>);

impl Claims {
    /// Checks all that needs no digest.
    pub fn of(
        record: &Record,
        index: &NameIndex<'_>,
        layout: &Layout,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let (members, own_path) = (index.members, layout.path("RECORD"));
        findings.extend(
            record
                .defects()
                .iter()
                .map(|defect| Finding::from_defect(Rule::RecordSyntax, &own_path, defect)),
        );
        let mut claims = Vec::with_capacity(record.entries().len());
        let (mut rows_of_member, mut rows_of_absent) = (vec![0u32; members.len()], HashMap::new());
        for row in record.entries() {
            let respelled = || index.get(&respell(row.path()));
            let member = index
                .get(row.path())
                .or_else(respelled)
                .filter(|member| !members[*member].is_folder());
            let path = member.map_or(row.path(), |member| &members[member].name);
            let mut report = |rule, fault: &dyn Display| {
                findings.push(row_finding(rule, path, row.line(), fault))
            };
            let rows = match member {
                Some(member) => &mut rows_of_member[member],
                None => rows_of_absent.entry(path).or_default(),
            };
            *rows = rows.saturating_add(1);
            if *rows == 2 && !row.is_damaged() {
                report(Rule::RecordDuplicate, &"is listed more than once");
            }
            let Some(member) = member else {
                if path.ends_with(['/', '\\']) || index.is_folder(&respell(path)) {
                    report(Rule::RecordDirectory, &"is a folder");
                } else if *rows == 1 && !row.is_damaged() {
                    report(Rule::FileMissing, &"is not in the wheel");
                }
                continue;
            };
            if path != row.path() {
                report(
                    Rule::RecordPathSpelling,
                    &format_args!("is listed as {}", quote(row.path())),
                );
            }
            if path != own_path {
                claims.push((
                    member,
                    Claim {
                        hash: checked_hash(row, &mut report),
                        size: row.size(),
                        line: row.line(),
                    },
                ));
            } else if !row.hash_text().is_empty() || !row.size_text().is_empty() {
                report(Rule::RecordSelf, &"gives a hash or size for itself");
            }
        }
        findings.extend(unlisted(record, index, layout, &rows_of_member));
        Self(claims)
    }

    /// Compares every row with every copy of its member.
    pub fn compare(
        self,
        contents: &Contents<'_>,
        index: &NameIndex<'_>,
        digests: &[Option<Sha256>],
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<Standing>> {
        let members = &contents.members;
        // Equal copies count once, so a row meets one that contradicts it within two steps.
        let mut distinct: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut wanted: BTreeMap<usize, BTreeSet<Algorithm>> = BTreeMap::new();
        for (first, claim) in &self.0 {
            if let copies @ [_, _, ..] = index.copies(first) {
                let by_digest = || {
                    BTreeMap::from_iter(
                        copies
                            .iter()
                            .filter_map(|&copy| Some((digests[copy]?, copy))),
                    )
                };
                distinct
                    .entry(*first)
                    .or_insert_with(|| by_digest().into_values().take(2).collect());
            }
            if let Some(hash) = claim
                .hash
                .filter(|hash| hash.algorithm() != Algorithm::Sha256)
            {
                wanted.entry(*first).or_default().insert(hash.algorithm());
            }
        }
        let readable = |first: usize| {
            let only =
                Some(first).filter(|_| digests[first].is_some() && !distinct.contains_key(&first));
            distinct
                .get(&first)
                .into_iter()
                .flatten()
                .copied()
                .chain(only)
        };
        let wanted = Vec::from_iter(
            wanted
                .iter()
                .flat_map(|(first, set)| readable(*first).map(move |copy| (copy, set))),
        );
        let others = other_hashes(contents, digests, &wanted)?;

        let mut standings = vec![Standing::Unlisted; members.len()];
        for &(first, claim) in &self.0 {
            let finding = readable(first).find_map(|copy| {
                let actual = claim.hash.and_then(|hash| match hash.algorithm() {
                    Algorithm::Sha256 => digests[copy].as_ref().map(Hash::from_sha256),
                    other => others.get(&(copy, other)).copied(),
                });
                claim.judge(&members[copy].name, actual, members[copy].size)
            });
            let standing = match &finding {
                Some(finding) if finding.rule() == Rule::HashMismatch => Standing::Contradicted,
                _ if claim.hash.is_some() && digests[first].is_some() => Standing::Confirmed,
                _ => Standing::Listed,
            };
            standings[first] = standings[first].max(standing);
            findings.extend(finding);
        }
        Ok(standings)
    }
}

/// The findings for members without a row.
fn unlisted(
    record: &Record,
    index: &NameIndex<'_>,
    layout: &Layout,
    rows_of_member: &[u32],
) -> Vec<Finding> {
    let (own_path, signatures) = (
        layout.path("RECORD"),
        SIGNATURES.map(|file| layout.path(file)),
    );
    let mut findings = Vec::new();
    for (position, member) in index.members.iter().enumerate() {
        let name = &*member.name;
        let is_signature = || signatures.iter().any(|path| path == name);
        if rows_of_member[position] > 0
            || member.is_folder()
            || index.get(name) != Some(position)
            || is_signature()
        {
            continue;
        }
        findings.push(match name == own_path {
            true => Finding::about(Rule::RecordSelf, name, "has no row for itself"),
            false => Finding::about(Rule::FileUnlisted, name, "is not listed in RECORD"),
        });
    }
    match unreadable_from(record).filter(|_| findings.len() > 1) {
        None => findings,
        Some(line) => {
            let files = counted(findings.len(), "file");
            let message = format!(
                "{files} cannot be checked, since RECORD is unreadable from line {line} on"
            );
            vec![Finding::new(Rule::FileUnlisted, message).with_help(Rule::RecordSyntax.help())]
        }
    }
}

/// An unclosed quote, another encoding or another separator takes many rows with it, which is one fault.
fn unreadable_from(record: &Record) -> Option<usize> {
    let rows = record.entries();
    let swallows = |row: &&RecordEntry| {
        let mut fields = [row.path(), row.hash_text(), row.size_text()].into_iter();
        row.is_damaged() && fields.any(|field| field.contains(['\0', '\r', '\n']))
    };
    let all_damaged = || {
        rows.first()
            .filter(|_| rows.iter().all(RecordEntry::is_damaged))
    };
    rows.iter()
        .find(swallows)
        .or_else(all_damaged)
        .map(RecordEntry::line)
}

fn checked_hash(row: &RecordEntry, report: &mut impl FnMut(Rule, &dyn Display)) -> Option<Hash> {
    let (hash, misspelling) = match Hash::parse(row.hash_text()) {
        Ok(parsed) => parsed,
        Err(_) if row.is_damaged() => return None,
        Err(error) => {
            match row.hash_text() {
                "" => report(Rule::HashMissing, &"has no hash"),
                _ => report(
                    Rule::HashInvalid,
                    &format_args!("cannot be checked: {error}"),
                ),
            }
            return None;
        }
    };
    if hash.algorithm().is_weak() {
        report(
            Rule::HashWeak,
            &format_args!(
                "is hashed with {}, which is weaker than sha256",
                hash.algorithm()
            ),
        );
    }
    if let Some(misspelling) = misspelling {
        report(
            Rule::HashEncoding,
            &format_args!("has a hash written with {misspelling}"),
        );
    }
    if row.size_text().is_empty() && !row.is_damaged() {
        report(Rule::SizeMissing, &"has no size");
    }
    Some(hash)
}

/// Reads the members whose rows name another algorithm than SHA-256 once more. Few wheels have any.
fn other_hashes(
    contents: &Contents<'_>,
    digests: &[Option<Sha256>],
    wanted: &[(usize, &BTreeSet<Algorithm>)],
) -> Result<HashMap<(usize, Algorithm), Hash>> {
    let results = contents
        .engine
        .threads
        .map(wanted, |&(member, algorithms)| {
            let mut hashers = Vec::from_iter(
                [Algorithm::Sha256]
                    .iter()
                    .chain(algorithms)
                    .map(|algorithm| Hasher::new(*algorithm)),
            );
            contents.drain_again(&contents.members[member], &mut |piece| {
                hashers.iter_mut().for_each(|hasher| hasher.update(piece))
            })?;
            let hashes = Vec::from_iter(hashers.into_iter().map(Hasher::finish));
            if Some(hashes[0]) != digests[member].as_ref().map(Hash::from_sha256) {
                return Err(contents.changed());
            }
            Ok(hashes
                .into_iter()
                .map(move |hash| ((member, hash.algorithm()), hash)))
        });
    Ok(results
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}
