//! One module: its encoding, whether it compiles, and what it calls.

use crate::package::parse_in;
use pysource::{Budget, Capability, Detail, Parsed, Timing, Unparsed};

pub fn parse(source: impl AsRef<[u8]>) -> Parsed {
    parse_in(
        Detail::Definitions,
        "demo/m.py",
        source.as_ref(),
        &Budget::new(u64::MAX / 2),
    )
}

/// Whether the model takes the source for one that some Python 3 compiles.
pub fn compiles(source: &[u8]) -> bool {
    match parse(source) {
        Ok(module) => module.compile_error.is_none(),
        Err(Unparsed::Syntax(_)) => false,
        Err(other) => panic!("{other:?} for {}", source.escape_ascii()),
    }
}

/// Every Python from 3.8 on compiles these.
pub const VALID: &[&[u8]] = &[
    b"# coding: latin-1\ncaf\xe9 = 1",
    b"#!/bin/python\r\n# -*- coding: Latin_1-unix -*-\r\ncaf\xe9 = '\x81'",
    b"\r \x0c# vim: set fileencoding=l1 :\rcaf\xe9 = 1",
    b"# coding: \n# coding=ISO8859_15\n'\xa4'",
    b"# coding: utf_8\ncaf\xc3\xa9 = 1",
    b"# coding: U8\ncaf\xc3\xa9 = 1",
    b"# coding: cp1252\n\x8a = 1",
    b"# coding: koi8_r\n\xc1 = 1",
    b"# coding: cp932\n'\x95\x5c'",
    b"# coding: us-ascii\nx = 1",
    b"\xef\xbb\xbf# coding: utf-8\nx = 1",
    b"x = 1  # caf\xe9",
    b"x = 1\n# coding: utf-7",
    b"'''Text.'''\nfrom __future__ import annotations\nfrom __future__ import division",
    b"def f():\n def g():\n  nonlocal x\n x = 1",
    b"def f():\n import x\n class A:\n  nonlocal x",
    b"def f():\n [(x := 1) for _ in ()]\n def g():\n  nonlocal x",
    b"class A:\n def m(self):\n  nonlocal __class__",
    b"def f():\n [x for x in ()]\n global x",
    b"def f(a=x):\n global x",
    b"global x\nx: int = 1",
    b"async def f():\n [await x for x in ()]\n async with a: pass\n async for b in c: break",
    b"(await x for x in ())\n(x async for x in y)",
    b"def f():\n [x for x in (yield)]\n class A((yield)): pass\nlambda: (yield)",
    b"while 1:\n for x in (): pass\n else: break\n try: pass\n finally: continue",
    b"if 1:\n from os import *",
];

/// No Python from 3.8 on compiles these.
pub const INVALID: &[&[u8]] = &[
    b"x = 'caf\xe9'",
    b"x = f'caf\xe9{x}'",
    b"caf\xe9 = 1",
    b"x = 1\n# coding: latin-1\n'\xe9'",
    b"#\n#\n# coding: latin-1\n'\xe9'",
    b"# coding: ascii\n# \xc3\xa9",
    b"# coding: utf8\n# \xe9",
    b"# coding: cp1252\n# \x81",
    b"\xef\xbb\xbf# coding: latin-1\n",
    b"x = 1  # \0",
    b"print 'x'",
    b"x = 1\nfrom __future__ import annotations",
    b"from __future__ import braces",
    b"return 1",
    b"class A:\n return",
    b"yield",
    b"def f():\n class A:\n  yield",
    b"await x",
    b"def f():\n await x",
    b"async def f():\n lambda: await x",
    b"def f():\n [x async for x in y]",
    b"async def f():\n yield\n return 1",
    b"break",
    b"for x in ():\n pass\nelse:\n continue",
    b"while 1:\n def f():\n  break",
    b"nonlocal x",
    b"x = 1\ndef f():\n nonlocal x",
    b"def f(x):\n global x",
    b"def f():\n x = 1\n global x",
    b"def f():\n global x\n x: int = 1",
    b"def f():\n from os import *",
    b"def f(a, a): pass",
    b"f(a=1, a=2)",
    b"*a, *b = c",
    b"__debug__ = 1",
    b"[(x := 1) for x in ()]",
    b"class A:\n [(y := 1) for x in ()]",
    b"try: pass\nexcept: pass\nexcept E: pass",
];

#[test]
fn a_source_compiles_as_in_python() {
    for (sources, expected) in [(VALID, true), (INVALID, false)] {
        for source in sources {
            assert_eq!(compiles(source), expected, "{}", source.escape_ascii());
        }
    }
}

#[test]
fn a_name_is_decoded_by_the_declared_encoding() {
    for (source, name) in [
        (&b"# coding: latin_1\ncaf\xe9 = 1"[..], "caf\u{e9}"),
        (b"# coding: windows-1252\n\x8a = 1", "\u{160}"),
        (b"# coding: euc_jp\n\xa4\xa2 = 1", "\u{3042}"),
    ] {
        assert!(parse(source).unwrap().definitions.names.contains_key(name));
    }
}

#[test]
fn an_encoding_that_could_hide_code_is_not_guessed() {
    for name in [
        "utf-7",
        "utf-16",
        "unicode_escape",
        "raw-unicode-escape",
        "iso-2022-jp",
        "hz-gb-2312",
        "cp037",
        "future_fstrings",
    ] {
        let found = parse(format!("# coding: {name}\n")).unwrap_err();
        assert_eq!(found, Unparsed::Encoding, "{name}");
    }
}

#[test]
fn a_script_with_a_payload_is_not_taken_for_one_that_cannot_run() {
    let parse = |path| {
        parse_in(
            Detail::Definitions,
            path,
            b"#!python\nPK\x03\x04\0",
            &Budget::new(1_000),
        )
    };
    assert_eq!(parse("tool").unwrap_err(), Unparsed::BinaryScript);
    assert!(matches!(parse("tool.py"), Err(Unparsed::Syntax(_))));
}

#[test]
fn a_module_that_only_the_compiler_refuses_is_examined_all_the_same() {
    let module = parse("import os\nos.system(a)\nif 0: return").unwrap();
    assert_eq!(module.compile_error.as_ref().unwrap().line, 3);
    assert_eq!(module.capabilities[&Capability::Processes].line, 2);
}

#[test]
fn a_lone_carriage_return_counts_as_a_line_only_in_a_file_without_line_feeds() {
    for (source, line) in [
        ("import os\r\rreturn\r", 3),
        ("# coding: ascii\r\r# \u{e9}\r", 3),
        ("import os\r\n\r\nreturn\r\n", 3),
        ("import os\r\r\nreturn\n", 2),
    ] {
        let module = parse(source).unwrap();
        assert_eq!(
            module.compile_error.as_ref().unwrap().line,
            line,
            "{source:?}"
        );
    }
}

#[test]
fn the_newest_syntax_is_noted_at_its_first_line() {
    let module = parse("(a := 1)\nmatch a:\n case _: pass\nmatch a:\n case _: pass").unwrap();
    let syntax = module.newest_syntax.as_ref().unwrap();
    assert_eq!((syntax.since_minor, syntax.line), (10, 2));
}

#[test]
fn a_call_is_resolved_in_its_scope() {
    for (source, starts_a_process) in [
        ("def f(): run(a)\nfrom os import system as run", true),
        ("def f(): run(a)\nimport os\nrun = os.system", true),
        ("import os\ndef f(run=os.system): run(a)", true),
        (
            "def f():\n global os\n import os\ndef g(): os.system(a)",
            true,
        ),
        ("def f():\n import os\n return lambda: os.system(a)", true),
        (
            "import os\nclass A:\n os = 1\n def m(self): os.system(a)",
            true,
        ),
        ("import json as m\nimport os as m\nm.system(a)", true),
        ("from os import *\nsystem(a)", true),
        ("import sys\nsys.modules['os'].system(a)", true),
        ("import os\nif (run := os.system): run(a)", true),
        ("import os\ndef f(os): os.system(a)", false),
        ("import os\ndef f():\n os.system(a)\n os = 1", false),
        ("import os\n[os.system(a) for os in b]", false),
        ("def f(): import os\ndef g(): os.system(a)", false),
        ("a = b\nb = a\na.system()", false),
    ] {
        let found = &parse(source).unwrap().capabilities;
        let found = found.contains_key(&Capability::Processes);
        assert_eq!(found, starts_a_process, "{source}");
    }
}

#[test]
fn only_a_plain_import_at_the_top_level_always_runs() {
    for (source, timing) in [
        ("import a", Timing::Always),
        ("import a\n__lazy_modules__ = ['a']", Timing::Always),
        ("__lazy_modules__ = ['b']\nimport a", Timing::Always),
        ("__lazy_modules__ = ['a']\nfrom a import *", Timing::Always),
        (
            "__lazy_modules__ = ['a']\nfrom a import b",
            Timing::UnlessLazy,
        ),
        (
            "__lazy_modules__ = Everything()\nimport a",
            Timing::UnlessLazy,
        ),
        ("lazy import a", Timing::Sometimes),
        ("try: pass\nfinally: import a", Timing::Sometimes),
        ("class A: import a", Timing::Sometimes),
        ("raise E\nimport a", Timing::Sometimes),
        ("importlib.import_module('a')", Timing::Sometimes),
    ] {
        let imports = &parse(source).unwrap().imports;
        assert_eq!(
            (&*imports[0].module, imports[0].timing),
            ("a", timing),
            "{source}"
        );
    }
}
