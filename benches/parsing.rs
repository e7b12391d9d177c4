//! RECORD and METADATA.

#[path = "../tests/support/mod.rs"]
mod support;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use std::hint::black_box;
use truewheel::{Metadata, Record};

fn parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    let row = |number: u32| {
        format!(
            "demo/package_{}/module_{number}.py,{},{number}\n",
            number % 97,
            support::record_hash(number.to_le_bytes())
        )
    };
    let record = String::from_iter((0..10_000).map(row));
    group
        .throughput(Throughput::Bytes(record.len() as u64))
        .bench_function("RECORD of 10,000 rows", |bencher| {
            bencher.iter(|| {
                Record::parse(black_box(record.as_bytes()))
                    .entries()
                    .iter()
                    .filter_map(|row| row.hash()?.ok())
                    .count()
            });
        });

    let requirement = |number| {
        format!(
            "Requires-Dist: package-{number}[x]>=1.{number},<3; python_version < '3.12' and extra == 'all'\n"
        )
    };
    let headers = format!(
        "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n{}\n",
        String::from_iter((0..100).map(requirement))
    );
    let metadata = [headers.into_bytes(), support::source_like(1, 20_000)].concat();
    group
        .throughput(Throughput::Bytes(metadata.len() as u64))
        .bench_function("METADATA with 100 requirements", |bencher| {
            bencher.iter(|| {
                Metadata::parse(black_box(&metadata))
                    .requires_dist()
                    .flatten()
                    .count()
            });
        });
    group.finish();
}

criterion_group!(benches, parsing);
criterion_main!(benches);
