//! Prints the seconds in which libdeflate and sha2 could get through a wheel if they shared all cores perfectly
//! and nothing had to be read, parsed or checked. No member's inflating can be shared.

use sha2::Digest;
use std::hint::black_box;
use std::io::{Cursor, Read};
use std::time::{Duration, Instant};

/// A member's stored bytes, and its size if it is deflated.
type Member = (Vec<u8>, Option<usize>);

fn one_pass(members: &[Member], buffer: &mut [u8], cores: u32) -> Duration {
    let (mut inflater, start, mut slowest) = (
        libdeflater::Decompressor::new(),
        Instant::now(),
        Duration::ZERO,
    );
    for (data, size) in members {
        let mut content = &data[..];
        if let Some(size) = size {
            let inflating = Instant::now();
            inflater
                .deflate_decompress(data, &mut buffer[..*size])
                .expect("a sound wheel");
            (slowest, content) = (slowest.max(inflating.elapsed()), &buffer[..*size]);
        }
        black_box(sha2::Sha256::digest(content));
    }
    slowest.max(start.elapsed() / cores)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(std::fs::read(
        std::env::args_os().nth(1).ok_or("name a wheel")?,
    )?))?;
    let mut members: Vec<Member> = Vec::new();
    for index in 0..archive.len() {
        let (mut member, mut data) = (archive.by_index_raw(index)?, Vec::new());
        member.read_to_end(&mut data)?;
        members.push((
            data,
            (member.compression() == zip::CompressionMethod::Deflated)
                .then_some(member.size() as usize),
        ));
    }
    let largest = members
        .iter()
        .filter_map(|(_, size)| *size)
        .max()
        .unwrap_or(0);
    // All cores do the whole job at once, so that they slow each other as they do in real use.
    let cores = std::thread::available_parallelism()?.get() as u32;
    let together = std::sync::Barrier::new(cores as usize);
    let best = || {
        let mut buffer = vec![1; largest];
        (0..6)
            .map(|_| (together.wait(), one_pass(&members, &mut buffer, cores)).1)
            .min()
            .unwrap_or_default()
    };
    let total: Duration = std::thread::scope(|scope| {
        Vec::from_iter((0..cores).map(|_| scope.spawn(best)))
            .into_iter()
            .flat_map(|core| core.join())
            .sum()
    });
    println!("{}", (total / cores).as_secs_f64());
    Ok(())
}
