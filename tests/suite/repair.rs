use crate::scratch;
use crate::support::zip::Header;
use crate::support::{Built, CHANGED_TEXT, CORE, CORE_TEXT, Entry, demo, put, record_hash};
use std::fs;
use std::io::{Cursor, Read};
use truewheel::{
    Algorithm, ErrorKind, Hash, Lock, Repair, Repairer, Report, Rule, Verifier, Wheel,
};

/// The result, and the bytes of all that the output folder holds.
fn run(repairer: &Repairer, wheel: &Built) -> (Repair, Vec<Vec<u8>>) {
    let folder = scratch();
    let repair = repairer.repair(&wheel.wheel(), &folder).unwrap();
    (
        repair,
        fs::read_dir(&folder)
            .unwrap()
            .map(|entry| fs::read(entry.unwrap().path()).unwrap())
            .collect(),
    )
}

#[test]
fn spellings_are_mended_unasked() {
    let hex = format!(
        "sha256={}",
        Hash::of_bytes(Algorithm::Sha256, CORE_TEXT.as_bytes()).to_hex()
    );
    let wheel = demo()
        .build()
        .in_record(&record_hash(CORE_TEXT), &hex)
        .in_record("demo/", "/demo/")
        .in_record(",,\n", ",,\n\n");
    let (repair, written) = run(&Repairer::new(), &wheel.with(Entry::new(CORE, CORE_TEXT)));
    let repaired = Verifier::new()
        .verify(&Wheel::from_bytes("demo-1.0-py3-none-any.whl", written.concat()).unwrap())
        .unwrap();
    assert_eq!(repaired.findings(), []);
    assert_eq!(
        repair.new_hash(),
        Some(Hash::of_bytes(Algorithm::Sha256, &written[0]))
    );
}

#[test]
fn every_change_must_be_accepted() {
    let wheel = demo()
        .file("unhashed", "x")
        .build()
        .in_record(&record_hash("x"), "")
        .tampered()
        .without("__init__.py")
        .with(Entry::new("new", ""));
    let (repair, written) = run(&Repairer::new().accept("demo/*".parse().unwrap()), &wheel);
    let changes = Vec::from_iter(repair.changes().iter().map(|change| {
        format!(
            "{} {} {}",
            change.kind(),
            change.path(),
            change.is_accepted()
        )
    }));
    assert_eq!(
        changes,
        [
            "missing demo/__init__.py true",
            "changed demo/core.py true",
            "added new false",
            "unhashed unhashed false"
        ]
    );
    assert!(repair.is_refused() && written.is_empty());
    assert_eq!(run(&Repairer::new().accept_all(true), &wheel).1.len(), 1);
    assert!(
        run(&Repairer::new().accept_all(true).dry_run(true), &wheel)
            .1
            .is_empty()
    );
}

#[test]
fn a_damaged_row_is_no_way_around_acceptance() {
    let wheel = demo()
        .build()
        .in_record(&format!(",{},28", record_hash(CORE_TEXT)), "")
        .tampered();
    assert!(run(&Repairer::new(), &wheel).0.is_refused());
}

#[test]
fn other_members_keep_their_bytes_order_times_and_modes() {
    let wheel = demo()
        .file("demo/é", "link")
        .build()
        .tampered()
        .with(Entry {
            deflated: false,
            mode: 0o040_750,
            ..Entry::new("demo/", "")
        });
    let wheel = wheel
        .edit(CORE, |entry| {
            (entry.mode, entry.both) = (0o104_751, |header: &mut Header| header.modified = 0)
        })
        .edit("é", |entry| entry.mode = 0o120_777);
    let members = |bytes: &[u8]| {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        Vec::from_iter((0..archive.len() - 1).map(|index| {
            let (mut member, mut data) = (archive.by_index_raw(index).unwrap(), Vec::new());
            member.read_to_end(&mut data).unwrap();
            let times = [
                member.header_start() + 10,
                member.central_header_start() + 12,
            ]
            .map(|at| bytes[at as usize..][..4].to_vec());
            (
                member.name_raw().to_vec(),
                data,
                times,
                member.external_attributes(),
            )
        }))
    };
    let [first, second] = [1, 3].map(|jobs| {
        run(
            &Repairer::new()
                .verifier(Verifier::new().jobs(jobs))
                .accept_all(true),
            &wheel,
        )
        .1
        .concat()
    });
    assert_eq!(members(&first), members(&wheel.bytes()));
    assert_eq!(first, second);
}

#[test]
fn what_a_record_cannot_mend_is_refused_even_if_allowed() {
    let cases = [
        (
            demo()
                .build()
                .edit(CORE, |entry| entry.both = |header| header.crc ^= 1),
            Rule::MemberCorrupt,
        ),
        (
            demo().build().with(Entry::new(CORE, CHANGED_TEXT)),
            Rule::MemberDuplicate,
        ),
        (demo().file("../x", "").build(), Rule::PathUnsafe),
        (demo().build().rewritten(Vec::clear), Rule::ArchiveInvalid),
    ];
    for (wheel, rule) in cases {
        let (repair, written) = run(
            &Repairer::new()
                .accept_all(true)
                .verifier(Verifier::new().allow(rule)),
            &wheel,
        );
        assert_eq!((repair.obstacles()[0].rule(), written.len()), (rule, 0));
    }
}

#[test]
fn an_error_in_metadata_stops_a_repair_unless_allowed() {
    let (wheel, repairer) = (
        demo().fields("Requires-Dist: !\n").build().tampered(),
        Repairer::new().accept_all(true),
    );
    assert!(run(&repairer, &wheel).0.is_refused());
    assert!(
        run(
            &repairer.verifier(Verifier::new().allow(Rule::RequirementInvalid)),
            &wheel
        )
        .0
        .output()
        .is_some()
    );
}

#[test]
fn a_sound_wheel_is_copied_as_it_is() {
    let wheel = demo().build().in_record("\n", "\r\n");
    assert_eq!(run(&Repairer::new(), &wheel).1, [wheel.bytes()]);
}

#[test]
fn the_input_is_never_overwritten() {
    let (folder, wheel) = (scratch(), demo().build().tampered());
    let path = wheel.write(folder.path());
    let error = Repairer::new()
        .accept_all(true)
        .repair(&Wheel::open(&path).unwrap(), folder.path().join("."))
        .unwrap_err();
    assert_eq!(
        (error.kind(), fs::read(path).unwrap()),
        (ErrorKind::NotWritten, wheel.bytes())
    );
}

fn verify_bytes(bytes: Vec<u8>) -> Report {
    let wheel = Wheel::from_bytes("demo-1.0-py3-none-any.whl", bytes).unwrap();
    Verifier::new().verify(&wheel).unwrap()
}

#[test]
fn a_changed_signature_must_be_accepted_and_an_unlisted_one_need_not() {
    let listed = demo().info("RECORD.jws", "signed").build();
    let changed = listed.edit("RECORD.jws", |entry| entry.content = b"forged".to_vec());
    let (repair, written) = run(&Repairer::new(), &changed);
    assert_eq!(repair.changes()[0].path(), "demo-1.0.dist-info/RECORD.jws");
    assert!(written.is_empty());

    let unlisted = demo()
        .build()
        .with(Entry::new("demo-1.0.dist-info/RECORD.jws", "signed"));
    assert!(run(&Repairer::new(), &unlisted).0.is_needless());
}

#[test]
fn what_is_written_for_members_that_start_with_a_dot_folder_passes() {
    let some = demo().file("./demo/extra.py", "").build().tampered();
    let all = demo()
        .build()
        .tampered()
        .edit("", |entry| entry.name = [b"./", &entry.name[..]].concat());
    for built in [some, all] {
        let (repair, written) = run(&Repairer::new().accept_all(true), &built);
        assert_eq!(repair.is_refused(), written.is_empty());
        for bytes in written {
            let report = verify_bytes(bytes);
            assert!(report.passed(), "{:?}", report.findings());
        }
    }
}

#[test]
fn only_the_locked_wheel_is_repaired() {
    let folder = scratch();
    let locked = demo().build().in_record(",,\n", ",,\n\n");
    let digest = Hash::of_bytes(Algorithm::Sha256, &locked.bytes()).to_hex();
    let lock = put(
        folder.path(),
        "requirements.txt",
        format!("demo==1.0 --hash=sha256:{digest}\n"),
    );
    let verifier = Verifier::new().lock(Lock::open(lock).unwrap());
    let repairer = Repairer::new().verifier(verifier).accept_all(true);
    assert!(verify_bytes(run(&repairer, &locked).1.concat()).passed());

    let (repair, written) = run(&repairer, &locked.tampered());
    assert_eq!(repair.obstacles()[0].rule(), Rule::LockMismatch);
    assert!(written.is_empty());
}
