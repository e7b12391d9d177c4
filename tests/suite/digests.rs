use crate::seeded;
use proptest::prelude::*;
use std::io::Read;
use truewheel::digest::Misspelling;
use truewheel::{Algorithm, Hash};

#[test]
fn each_algorithm_gives_its_published_digest_of_abc() {
    let starts = [
        "sha256 ba7816bf8f01cfea",
        "sha384 cb00753f45a35e8b",
        "sha512 ddaf35a193617aba",
        "sha3_256 3a985da74fe225b2",
        "sha3_384 ec01498288516fc9",
        "sha3_512 b751850b1a57168a",
        "blake2b ba80a53f981c4d0d",
        "blake2s 508c5e8c327c14e2",
        "md5 900150983cd24fb0",
        "sha1 a9993e364706816a",
        "sha224 23097d223405d822",
        "sha3_224 e642824c3f8cf24a",
    ];
    let computed = Algorithm::ALL.iter().map(|algorithm| {
        format!(
            "{algorithm} {:.16}",
            Hash::of_bytes(*algorithm, b"abc").to_hex()
        )
    });
    assert_eq!(Vec::from_iter(computed), starts);
}

#[test]
fn every_spelling_is_read_and_named() {
    let empty = Hash::of_bytes(Algorithm::Sha256, b"");
    let right = "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU";
    let spellings = [
        (right.to_owned(), None),
        (format!("{right}="), Some(Misspelling::Padded)),
        (
            right.replace('-', "+").replace('_', "/"),
            Some(Misspelling::StandardAlphabet),
        ),
        (right.replace("FU", "FV"), Some(Misspelling::TrailingBits)),
        (
            right.replace("sha", "SHA"),
            Some(Misspelling::UpperCaseAlgorithm),
        ),
        (
            format!("sha256={}", empty.to_hex().to_uppercase()),
            Some(Misspelling::Hex),
        ),
    ];
    for (text, misspelling) in spellings {
        assert_eq!(Hash::parse(&text), Ok((empty, misspelling)));
    }
    for text in [
        &right[7..],
        &right[..49],
        &right.replace("256", "384"),
        &right.repeat(9),
        "sha256=",
    ] {
        assert!(Hash::parse(text).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_stream_in_pieces_hashes_like_its_bytes(
        algorithm in prop::sample::select(Algorithm::ALL), first: Vec<u8>, second: Vec<u8>,
    ) {
        let (hash, size) = Hash::of_reader(algorithm, first.chain(&second[..])).unwrap();
        prop_assert_eq!((hash, size as usize), (Hash::of_bytes(algorithm, &[&first[..], &second].concat()), first.len() + second.len()));
        prop_assert_eq!(Hash::parse(&hash.to_string()), Ok((hash, None)));
    }
}
