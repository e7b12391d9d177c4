//! Native code against the tags.

use super::check;
use crate::rules::{Case, case};
use crate::support::native::{ELF_ARM64, ELF_LIBRARY, Elf, MAC_ARM64, MAC_X86_64, dylib, fat, pe};
use crate::support::{Built, WHEEL, demo};

const LINUX: &str = "py3-none-manylinux_2_17_x86_64";
const UNIVERSAL: &str = "py3-none-macosx_10_9_universal2";
const MISMATCH: &str = "binary-platform-mismatch:demo/a";
const TOO_NEW: &str = "binary-too-new:demo/a";

pub(super) fn tagged(tag: &str, files: &[(&str, &[u8])]) -> Built {
    let mut project = demo().info("WHEEL", WHEEL.replace("py3-none-any", tag));
    for (path, content) in files {
        project = project.file(path, content);
    }
    project.build().named(&format!("demo-1.0-{tag}.whl"))
}

pub fn cases() -> Vec<Case> {
    let one = |tag: &str, content: &[u8]| tagged(tag, &[("demo/a", content)]);
    let linux = &ELF_LIBRARY.bytes()[..];
    let arm = &Elf {
        machine: ELF_ARM64,
        ..ELF_LIBRARY
    }
    .bytes()[..];
    let newer = |gap| {
        Elf {
            version: ("GLIBC_2.28", "libc.so.6"),
            gap,
            ..ELF_LIBRARY
        }
        .bytes()
    };
    let program = &Elf {
        is_program: true,
        ..ELF_LIBRARY
    }
    .bytes()[..];
    let universal = |on_arm| fat(&[dylib(MAC_X86_64, 10), dylib(MAC_ARM64, on_arm)]);
    let for_312 = ("demo/x.cpython-312-x86_64-linux-gnu.so", linux);
    let for_313 = ("demo/x.cpython-313-x86_64-linux-gnu.so", linux);
    let needing = |version| {
        Elf {
            version,
            ..ELF_LIBRARY
        }
        .bytes()
    };
    let for_314t = ("demo/x.cpython-314t-x86_64-linux-gnu.so", linux);
    vec![
        case(
            one(LINUX, &needing(("GLIBC_ABI_DT_RELR", "libc.so.6"))),
            TOO_NEW,
        ),
        case(
            one(LINUX, &needing(("GLIBCXX_3.4.19", "libstdc++.so.6"))),
            "",
        ),
        case(
            one(LINUX, &needing(("GLIBCXX_3.4.21", "libstdc++.so.6"))),
            TOO_NEW,
        ),
        case(
            one(LINUX, &needing(("CXXABI_1.3.11", "libstdc++.so.6"))),
            TOO_NEW,
        ),
        case(one(LINUX, &needing(("CXXABI_TM_1", "libstdc++.so.6"))), ""),
        case(
            one(LINUX, &needing(("GLIBCXX_3.4.21", "libstdc++-1a2b.so.6"))),
            "",
        ),
        case(tagged("cp314-cp314t-manylinux2014_x86_64", &[for_314t]), ""),
        case(
            tagged("cp314-cp314-manylinux2014_x86_64", &[for_314t]),
            "binary-abi-mismatch:demo/x.cpython-314t-x86_64-linux-gnu.so",
        ),
        case(
            tagged("cp313-cp313t-manylinux2014_x86_64", &[for_313]),
            "binary-abi-mismatch:demo/x.cpython-313-x86_64-linux-gnu.so",
        ),
        case(
            tagged(LINUX, &[("demo/alarm", arm), ("demo/b", linux)]),
            "binary-platform-mismatch:demo/alarm",
        ),
        case(one(LINUX, linux), ""),
        case(one("py3-none-any", linux), MISMATCH),
        case(one("py3-none-any", &pe(true)), MISMATCH),
        case(one("py3-none-any", &pe(false)), ""),
        case(one("py3-none-any", b"MZ is no program"), ""),
        case(one("py3-none-any", b"\xca\xfe\xba\xbe\0\0\0\x41"), ""),
        case(
            tagged("py3-none-any", &[("demo/a", linux), ("demo/b", &pe(true))]),
            "",
        ),
        case(tagged("py3-none-any", &[("demo/tests/a", linux)]), ""),
        case(one(LINUX, arm), MISMATCH),
        case(one("py3-none-win_amd64", linux), MISMATCH),
        case(one("py3-none-win_amd64", &pe(true)), ""),
        case(one("py3-none-musllinux_1_2_x86_64", linux), MISMATCH),
        case(
            tagged(LINUX, &[("demo/a", arm), ("demo/b", linux)]),
            MISMATCH,
        ),
        case(
            tagged(LINUX, &[("demo/aarch64/a", arm), ("demo/b", linux)]),
            "",
        ),
        case(one(UNIVERSAL, &universal(11)), ""),
        case(one(UNIVERSAL, &dylib(MAC_ARM64, 11)), MISMATCH),
        case(one(UNIVERSAL, &universal(14)), TOO_NEW),
        case(one(LINUX, &newer(0)), TOO_NEW),
        // Past the head, and then past all that the first pass keeps.
        case(one(LINUX, &newer(200_000)), TOO_NEW),
        case(one(LINUX, &newer(1_200_000)), TOO_NEW),
        case(one(LINUX, &linux[..100]), "not-examined:demo/a"),
        case(one(LINUX, program), "program-not-executable:demo/a"),
        case(
            one(LINUX, program).edit("demo/a", |entry| entry.mode = 0o100_755),
            "",
        ),
        case(tagged(LINUX, &[("demo-1.0.data/scripts/a", program)]), ""),
        case(tagged("cp312-cp312-manylinux2014_x86_64", &[for_312]), ""),
        case(
            tagged("cp312-abi3-manylinux2014_x86_64", &[for_312]),
            "binary-abi-mismatch:demo/x.cpython-312-x86_64-linux-gnu.so",
        ),
        case(tagged(LINUX, &[for_312, for_313]), ""),
        case(tagged(LINUX, &[for_312, ("demo/x.py", b"")]), ""),
    ]
}

#[test]
fn a_finding_names_the_tag_that_would_be_true() {
    let newer = Elf {
        version: ("GLIBC_2.28", "libc.so.6"),
        ..ELF_LIBRARY
    }
    .bytes();
    let universal = fat(&[dylib(MAC_X86_64, 12), dylib(MAC_ARM64, 11)]);
    let mut on_15_2 = dylib(MAC_ARM64, 15);
    on_15_2[45] = 2;
    for (tag, content, true_tag) in [
        (LINUX, &newer, "`manylinux_2_28_x86_64`"),
        (UNIVERSAL, &universal, "`macosx_12_0_universal2`"),
        (
            LINUX,
            &Elf {
                version: ("GLIBCXX_3.4.29", "libstdc++.so.6"),
                ..ELF_LIBRARY
            }
            .bytes(),
            "`manylinux_2_34_x86_64`",
        ),
        (
            "py3-none-macosx_11_0_arm64",
            &on_15_2,
            "`macosx_26_0_arm64`",
        ),
        ("py3-none-any", &pe(true), "`win_amd64`"),
    ] {
        let report = check(tagged(tag, &[("demo/a", content)]));
        assert!(
            report.findings()[0].message().contains(true_tag),
            "{report:?}"
        );
    }
}

#[test]
fn a_binary_with_any_one_byte_changed_stops_no_other_check() {
    for sound in [ELF_LIBRARY.bytes(), dylib(MAC_ARM64, 11), pe(true)] {
        for position in 0..sound.len() {
            let mut changed = sound.clone();
            changed[position] = 0xff;
            let report = check(tagged(LINUX, &[("demo/a", &changed), ("README", b"")]));
            assert!(
                report
                    .findings()
                    .iter()
                    .any(|finding| finding.path() == Some("README"))
            );
        }
    }
}
