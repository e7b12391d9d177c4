//! Streaming digests beside bare sha2.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use sha2::Digest;
use std::hint::black_box;
use std::io::Cursor;
use truewheel::{Algorithm, Hash, Hasher};

fn hashing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sha256");
    for (label, size) in [
        ("1 KiB", 1 << 10),
        ("64 KiB", 64 << 10),
        ("64 MiB", 64 << 20),
    ] {
        let bytes = Vec::from_iter(
            (0..size).map(|index: u32| index.wrapping_mul(2_654_435_761).to_be_bytes()[0]),
        );
        group
            .throughput(Throughput::Bytes(size.into()))
            .sample_size(if size > 1 << 20 { 20 } else { 100 });
        let mut measure = |name: &str, hash: fn(&[u8]) -> u8| {
            group.bench_function(BenchmarkId::new(name, label), |bencher| {
                bencher.iter(|| hash(black_box(&bytes)))
            });
        };
        measure("bare sha2", |bytes| sha2::Sha256::digest(bytes)[0]);
        measure("Hasher", |bytes| {
            let mut hasher = Hasher::new(Algorithm::Sha256);
            bytes
                .chunks(16 << 10)
                .for_each(|piece| hasher.update(piece));
            hasher.finish().digest()[0]
        });
        measure("of_reader", |bytes| {
            Hash::of_reader(Algorithm::Sha256, bytes)
                .unwrap()
                .0
                .digest()[0]
        });
        // A file or a socket has to copy its bytes out, as this reader does.
        measure("of_reader, copying", |bytes| {
            Hash::of_reader(Algorithm::Sha256, Cursor::new(bytes))
                .unwrap()
                .0
                .digest()[0]
        });
    }
    group.finish();
}

criterion_group!(benches, hashing);
criterion_main!(benches);
