//! The libraries and the symbols of Python that native code needs.

use super::binaries::tagged;
use super::check;
use crate::rules::{Case, case};
use crate::support::native::{
    ELF_LIBRARY, Elf, LOAD, LOAD_WEAK, MAC_ARM64, MAC_X86_64, RPATH, fat, linked_dylib,
};
use crate::support::{WHEEL, demo};

const LINUX: &str = "cp39-abi3-manylinux_2_17_x86_64";
const MACOS: &str = "cp39-abi3-macosx_11_0_arm64";
const MODULE: &str = "demo/x.abi3.so";
const MISSING: &str = "library-missing:demo/x.abi3.so";
const UNSTABLE: &str = "binary-abi-mismatch:demo/x.abi3.so";

fn linking(libraries: &'static [&'static str], runpath: &'static str) -> Vec<u8> {
    Elf {
        libraries,
        runpath,
        ..ELF_LIBRARY
    }
    .bytes()
}

fn importing(imports: &'static [&'static str]) -> Vec<u8> {
    Elf {
        imports,
        ..ELF_LIBRARY
    }
    .bytes()
}

fn on_linux() -> Vec<Case> {
    let plain = &ELF_LIBRARY.bytes()[..];
    let alone = |tag: &str, module: Vec<u8>| tagged(tag, &[(MODULE, &module)]);
    let beside = |module: Vec<u8>, path| tagged(LINUX, &[(MODULE, &module), (path, plain)]);
    let requiring = |name: &str, module: Vec<u8>| {
        let wheel = demo()
            .fields(format!("Requires-Dist: {name}\n"))
            .file(MODULE, module);
        let wheel = wheel.info("WHEEL", WHEEL.replace("py3-none-any", LINUX));
        wheel.build().named(&format!("demo-1.0-{LINUX}.whl"))
    };
    let bundled = || linking(&["liba.so"], "/build:${ORIGIN}/./../demo.libs/");
    vec![
        case(
            alone(LINUX, linking(&["libm.so.6", "ld-linux-x86-64.so.2"], "")),
            "",
        ),
        case(alone(LINUX, linking(&["libgomp.so.1"], "")), MISSING),
        case(alone(LINUX, linking(&["libmvec.so.1"], "")), MISSING),
        case(
            alone(
                "cp39-abi3-manylinux_2_28_x86_64",
                linking(&["libmvec.so.1"], ""),
            ),
            "",
        ),
        case(alone(LINUX, linking(&["libcuda.so.1"], "")), ""),
        case(alone("cp39-abi3-linux_x86_64", bundled()), "upload-refused"),
        case(beside(bundled(), "demo.libs/liba.so"), ""),
        case(beside(bundled(), "demo/liba.so"), MISSING),
        case(beside(linking(&["liba.so"], ""), "demo/liba.so"), MISSING),
        case(
            beside(linking(&["/build/liba.so"], "$ORIGIN"), "demo/liba.so"),
            MISSING,
        ),
        // The bundled library has no search path, and inherits that of the module.
        case(
            tagged(
                LINUX,
                &[
                    (MODULE, &bundled()),
                    ("demo.libs/liba.so", &linking(&["libb.so"], "")),
                    ("demo.libs/libb.so", plain),
                ],
            ),
            "",
        ),
        case(requiring("numpy", bundled()), MISSING),
        case(
            requiring("Torch", linking(&["libc10.so", "libtorch_cpu.so"], "")),
            "",
        ),
        case(
            requiring("other", linking(&["liba.so"], "$ORIGIN/../other/lib")),
            "",
        ),
        case(
            alone(
                LINUX,
                importing(&["PyErr_Occurred", "_Py_NoneStruct", "malloc"]),
            ),
            "",
        ),
        case(
            alone(
                LINUX,
                importing(&["PyErr_Occurred", "PyFrame_FastToLocals"]),
            ),
            UNSTABLE,
        ),
        case(alone(LINUX, importing(&["PyList_GetItemRef"])), UNSTABLE),
        case(
            alone(
                "cp313-abi3-manylinux_2_17_x86_64",
                importing(&["PyList_GetItemRef"]),
            ),
            "",
        ),
        case(
            alone(
                "cp39-cp39-manylinux_2_17_x86_64",
                importing(&["PyFrame_FastToLocals"]),
            ),
            "",
        ),
        case(
            tagged(
                LINUX,
                &[
                    (MODULE, &importing(&["PyDemo_New"])),
                    (
                        "demo/liba.so.1",
                        &Elf {
                            export: "PyDemo_New",
                            ..ELF_LIBRARY
                        }
                        .bytes(),
                    ),
                ],
            ),
            "",
        ),
    ]
}

fn on_macos() -> Vec<Case> {
    let module = |paths: &[(u64, &str)], import| linked_dylib(MAC_ARM64, 11, paths, import);
    let library = module(&[], "");
    let wheel = |paths: &[(u64, &str)], import| {
        tagged(
            MACOS,
            &[
                (MODULE, &module(paths, import)),
                ("demo/.dylibs/liba.dylib", &library),
            ],
        )
    };
    let universal = fat(&[
        linked_dylib(MAC_X86_64, 11, &[], "PyErr_Occurred"),
        module(&[], "PyFrame_FastToLocals"),
    ]);
    let own = (LOAD, "@rpath/liba.dylib");
    vec![
        case(
            wheel(&[(LOAD, "/usr/lib/libSystem.B.dylib")], "PyErr_Occurred"),
            "",
        ),
        case(wheel(&[(LOAD, "@loader_path/.dylibs/liba.dylib")], ""), ""),
        case(wheel(&[(LOAD, "@loader_path/liba.dylib")], ""), MISSING),
        case(wheel(&[own, (RPATH, "@loader_path/.dylibs")], ""), ""),
        case(
            wheel(
                &[(LOAD, "@rpath/.dylibs/liba.dylib"), (RPATH, "@loader_path")],
                "",
            ),
            "",
        ),
        case(wheel(&[own, (RPATH, "/opt/build")], ""), MISSING),
        case(
            wheel(&[(LOAD, "/opt/homebrew/lib/liba.dylib")], ""),
            MISSING,
        ),
        case(
            wheel(&[(LOAD_WEAK, "/opt/homebrew/lib/liba.dylib")], ""),
            "",
        ),
        case(wheel(&[], "PyFrame_FastToLocals"), UNSTABLE),
        case(
            tagged("cp39-abi3-macosx_11_0_universal2", &[(MODULE, &universal)]),
            UNSTABLE,
        ),
        case(
            wheel(&[(RPATH, ""); 1001], ""),
            "not-examined:demo/x.abi3.so",
        ),
    ]
}

pub fn cases() -> Vec<Case> {
    [on_linux(), on_macos()].concat()
}

#[test]
fn a_finding_names_what_is_lacking() {
    let plain = &ELF_LIBRARY.bytes()[..];
    for (module, words) in [
        (
            linking(&["liba.so"], ""),
            "links to `liba.so`, which is in `demo/lib` in the wheel, where the dynamic loader does not look",
        ),
        (
            importing(&["PyList_GetItemRef", "PyObject_CallNoArgs"]),
            "`PyList_GetItemRef`, which joined the stable ABI in Python 3.13, but the tags allow 3.9 (and 1 more symbol)",
        ),
    ] {
        let report = check(tagged(
            LINUX,
            &[(MODULE, &module), ("demo/lib/liba.so", plain)],
        ));
        assert!(
            report.findings()[0].message().ends_with(words),
            "{report:?}"
        );
    }
}
