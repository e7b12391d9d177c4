//! Whole wheels on disk: verifying them, on one thread and on all, and comparing two.

#[path = "../tests/support/mod.rs"]
mod support;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use support::{project, source_like};
use truewheel::{Differ, Verifier, Wheel};

fn verifying(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("verify");
    // Each shape comes in two sizes, which shows whether ten times the input takes ten times as long.
    let shapes = [
        ("2,000 small files", 2_000, 4 << 10),
        ("20,000 small files", 20_000, 4 << 10),
        ("one file of 8 MiB", 1, 8 << 20),
        ("one file of 80 MiB", 1, 80 << 20),
    ];
    for (label, count, size) in shapes {
        let files = (0..count).map(|number| {
            (
                format!("demo/p{}/m{number}.py", number % 97),
                source_like(number, size),
            )
        });
        let path = project("demo", "1.0")
            .files(files)
            .build()
            .write(folder.path());
        group
            .throughput(Throughput::Bytes(count * size as u64))
            .sample_size(10);
        for (threads, jobs) in [("one thread", 1), ("all threads", 0)] {
            let verifier = Verifier::new().jobs(jobs);
            group.bench_function(BenchmarkId::new(label, threads), |bencher| {
                bencher.iter(|| {
                    assert!(
                        verifier
                            .verify(&Wheel::open(&path).unwrap())
                            .unwrap()
                            .passed()
                    )
                });
            });
        }
    }
    group.finish();
}

fn comparing(criterion: &mut Criterion) {
    let release = |version: &str, name: &str| {
        let text = |number| {
            String::from_utf8(source_like(number, 20 << 10))
                .unwrap()
                .replace(" options ", name)
        };
        project("demo", version)
            .files((0..300).map(|number| (format!("demo/m{number}.py"), text(number))))
            .build()
            .wheel()
    };
    let (old, new) = (release("1.0", " options "), release("1.1", " settings "));
    let mut group = criterion.benchmark_group("diff of 300 files with one word renamed");
    for (label, fold) in [("hunks", false), ("folded", true)] {
        let differ = Differ::new().fold(fold);
        group.sample_size(10).bench_function(label, |bencher| {
            bencher.iter(|| differ.diff(&old, &new).unwrap())
        });
    }
    group.finish();
}

criterion_group!(benches, verifying, comparing);
criterion_main!(benches);
