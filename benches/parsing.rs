//! The speed of parsing RECORD and METADATA, and of reading their values.

#[path = "../tests/support/mod.rs"]
mod support;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use std::hint::black_box;
use truewheel::Metadata;
use truewheel::format::Record;

fn record_of(rows: u32) -> Vec<u8> {
    let mut record = String::new();
    for number in 0..rows {
        let package = number % 97;
        let hash = support::record_hash(number.to_le_bytes());
        record += &format!("demo/package_{package}/module_{number}.py,{hash},{number}\n");
    }
    record.into_bytes()
}

fn metadata_with(requirements: u32) -> Vec<u8> {
    let mut headers = String::from("Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n");
    for number in 0..requirements {
        let marker = "python_version < '3.12' and extra == 'all'";
        headers += &format!("Requires-Dist: package-{number}[x]>=1.{number},<3; {marker}\n");
    }
    headers.push('\n');
    [headers.into_bytes(), support::source_like(1, 20_000)].concat()
}

fn count_hashes(bytes: &[u8]) -> usize {
    let record = Record::parse(bytes);
    let rows = record.entries().iter();
    rows.filter_map(|row| row.hash()?.ok()).count()
}

fn count_requirements(bytes: &[u8]) -> usize {
    Metadata::parse(bytes).requires_dist().flatten().count()
}

fn parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");

    let record = record_of(10_000);
    group.throughput(Throughput::Bytes(record.len() as u64));
    group.bench_function("RECORD of 10,000 rows", |bencher| {
        bencher.iter(|| count_hashes(black_box(&record)));
    });

    let metadata = metadata_with(100);
    group.throughput(Throughput::Bytes(metadata.len() as u64));
    group.bench_function("METADATA with 100 requirements", |bencher| {
        bencher.iter(|| count_requirements(black_box(&metadata)));
    });
    group.finish();
}

criterion_group!(benches, parsing);
criterion_main!(benches);
