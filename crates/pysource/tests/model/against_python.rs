//! The model beside what `python3` does. Only sources that these tests generate are run.

use crate::package::Package;
use crate::source::{INVALID, VALID, parse};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use pysource::{Lookup, Reach, Unparsed};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A plain statement imports only from modules that come later here, so that there is no circle.
const MODULES: [(&str, &str); 6] = [
    ("p", "p/__init__.py"),
    ("p.a", "p/a.py"),
    ("p.b", "p/b.py"),
    ("p._c", "p/_c.py"),
    ("p.s", "p/s/__init__.py"),
    ("p.s.d", "p/s/d.py"),
];
const NAMES: [&str; 4] = ["x", "y", "_z", "d"];

/// With these statements alone, a name that the model calls present must be there.
const PLAIN: [&str; 12] = [
    "NAME = 1",
    "NAME, *_ = 1, 2",
    "def NAME(): OTHER = 1",
    "class NAME:\n def m(self): setattr(self, 'OTHER', 1)",
    "import MODULE as NAME",
    "from MODULE import NAME",
    "from MODULE import OTHER as NAME",
    "from MODULE import *",
    "from MODULE import *",
    "[NAME for NAME in [1]]",
    "if __name__ == '__main__': NAME = 1",
    "import typing\nif typing.TYPE_CHECKING: NAME = 1",
];
const TRICKY: [&str; 24] = [
    "if len(''): NAME = 1",
    "for NAME in [1]: pass",
    "[(NAME := 1) for _ in [1]]",
    "import contextlib\nwith contextlib.nullcontext() as NAME: pass",
    "NAME = 1\ndel NAME",
    "def _f():\n global NAME\n NAME = 1\n_f()",
    "try: from MODULE import NAME\nexcept ImportError: pass",
    "try: from MODULE import *\nexcept Exception: pass",
    "try: from . import NAME\nexcept ImportError: pass",
    "NAME = 1\n__all__ = ['NAME']",
    "__all__ = []\nNAME = 1\n__all__.append('NAME')",
    "__all__ = []\ndef _add(name): __all__.append(name)\nNAME = 1\n_add('NAME')",
    "if len(''): __all__ = []",
    "globals()['NAME'] = 1",
    "exec('NAME = 1')",
    "def __getattr__(name):\n if name == 'NAME': return 1\n raise AttributeError(name)",
    "def __getattr__(name):\n if len(name) == 1: return 1\n raise AttributeError(name)",
    "import sys\nsetattr(sys.modules[__name__], 'NAME', 1)",
    "import MODULE as _m\n_m.NAME = 1",
    "import importlib\nsetattr(importlib.import_module('MODULE'), 'NAME', 1)",
    "def _g():\n import MODULE as m\n vars(m).update(NAME=1)\n_g()",
    "import sys\nsys.modules[__package__].NAME = 1",
    "import sys\nsys.modules['MODULE.NAME'] = sys",
    "import MODULE",
];

/// For each package it prints the modules that `import p` loads, the modules that can be imported,
/// and each name that can be had from one, alone or after all the others were imported.
const IMPORTER: &str = "
import os, sys
folder, modules, names = sys.argv[1], sys.argv[2].split(), sys.argv[3].split()
def works(statement):
    try:
        exec(statement, {})
        return True
    except Exception:
        return False
def forget():
    for name in [name for name in sys.modules if name.split('.')[0] == 'p']:
        del sys.modules[name]
for case in os.listdir(folder):
    sys.path.insert(0, os.path.join(folder, case))
    for others in [[], modules]:
        for module in modules:
            forget()
            for other in others:
                works(f'import {other}')
            if not works(f'import {module}'):
                continue
            print(case, 'imports', module)
            if module == 'p' and not others:
                for name in filter(sys.modules.get, modules):
                    print(case, 'loads', name)
            for name in names:
                if works(f'from {module} import {name}'):
                    print(case, 'has', module, name)
    sys.path.pop(0)
";
const COMPILER: &str = "
import sys, warnings
warnings.simplefilter('ignore')
for path in open(sys.argv[1], encoding='utf-8').read().splitlines():
    try:
        compile(open(path, 'rb').read(), path, 'exec', dont_inherit=True)
        print(path)
    except (SyntaxError, ValueError):
        pass
";

fn python(script: &str, arguments: &[&str]) -> HashSet<String> {
    let mut command = Command::new("python3");
    command.args(["-I", "-B", "-X", "utf8", "-c", script]);
    let output = command.args(arguments).output().expect("python3");
    assert!(output.status.success(), "{}", output.stderr.escape_ascii());
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().map(str::to_owned).collect()
}

fn module_source(position: usize, is_plain: bool) -> impl Strategy<Value = String> {
    let mut templates = PLAIN.to_vec();
    let mut targets = Vec::from_iter(MODULES.iter().map(|(name, _)| *name));
    if is_plain {
        targets.drain(..=position);
    } else {
        templates.extend(TRICKY);
    }
    if targets.is_empty() {
        templates.retain(|template| !template.contains("MODULE"));
        targets.push("");
    }
    let parts = (
        select(templates),
        select(targets),
        select(&NAMES),
        select(&NAMES),
    );
    let statement = parts.prop_map(|(template, module, name, other)| {
        let text = template.replace("MODULE", module).replace("OTHER", other);
        text.replace("NAME", name) + "\n"
    });
    prop::collection::vec(statement, 0..4).prop_map(|statements| statements.concat())
}

#[test]
fn generated_packages_have_the_names_that_python_finds() {
    let folder = tempfile::tempdir().unwrap();
    let mut runner = TestRunner::deterministic();
    let mut cases = Vec::new();
    for number in 0..300 {
        let is_plain = number % 3 == 0;
        let mut files = Vec::new();
        for (position, (_, path)) in MODULES.iter().enumerate() {
            let source = module_source(position, is_plain).new_tree(&mut runner);
            let source = source.unwrap().current();
            let on_disk = folder.path().join(number.to_string()).join(path);
            std::fs::create_dir_all(on_disk.parent().unwrap()).unwrap();
            std::fs::write(on_disk, &source).unwrap();
            files.push((*path, source));
        }
        cases.push((is_plain, files));
    }
    let modules = MODULES.map(|(name, _)| name);
    let folder = folder.path().to_str().unwrap();
    let facts = python(IMPORTER, &[folder, &modules.join(" "), &NAMES.join(" ")]);

    let (mut present, mut absent, mut unknown) = (0, 0, 0);
    for (number, (is_plain, files)) in cases.iter().enumerate() {
        let holds = |fact: String| facts.contains(&format!("{number} {fact}"));
        let package = Package::new(files, 1_000_000);
        let mut resolver = package.resolver();
        for module in modules.iter().filter(|it| holds(format!("imports {it}"))) {
            for name in NAMES {
                let is_there = holds(format!("has {module} {name}"));
                match resolver.find_name(module, name) {
                    Lookup::Present if *is_plain => {
                        assert!(is_there, "{module}.{name} is absent: {files:#?}");
                        present += 1;
                    }
                    Lookup::Absent(absence) if !absence.may_be_elsewhere => {
                        assert!(!is_there, "{module}.{name} is present: {files:#?}");
                        absent += 1;
                    }
                    Lookup::Present => {}
                    Lookup::Absent(_) | Lookup::Unknown => unknown += 1,
                }
            }
        }
        if *is_plain && holds("loads p".to_owned()) {
            let mut reach = Reach::new(7);
            reach.add_roots(&["p"], &mut resolver);
            for module in reach.modules() {
                assert!(holds(format!("loads {module}")), "{module}: {files:#?}");
            }
        }
    }
    // A model that knew nothing would never be wrong.
    assert!(
        present > 100 && absent > 3 * unknown,
        "{present} {absent} {unknown}"
    );
}

fn compiled_by_python(paths: &[PathBuf]) -> impl Fn(&Path) -> bool + use<> {
    let list = tempfile::NamedTempFile::new().unwrap();
    let lines = Vec::from_iter(paths.iter().map(|path| path.to_str().unwrap()));
    std::fs::write(&list, lines.join("\n")).unwrap();
    let compiled = python(COMPILER, &[list.path().to_str().unwrap()]);
    move |path| compiled.contains(path.to_str().unwrap())
}

#[test]
fn python_compiles_just_the_valid_cases() {
    let folder = tempfile::tempdir().unwrap();
    let sources = [VALID, INVALID].concat();
    let paths = Vec::from_iter((0..sources.len()).map(|n| folder.path().join(n.to_string())));
    for (path, source) in paths.iter().zip(&sources) {
        std::fs::write(path, source).unwrap();
    }
    let compiles = compiled_by_python(&paths);
    for (path, source) in paths.iter().zip(sources) {
        assert_eq!(
            compiles(path),
            VALID.contains(&source),
            "{}",
            source.escape_ascii()
        );
    }
}

#[test]
#[ignore = "it needs PYTHON_SOURCES, a folder of real code"]
fn real_modules_compile_as_in_python() {
    let entries = walkdir::WalkDir::new(std::env::var_os("PYTHON_SOURCES").unwrap());
    let files = entries.into_iter().flatten().map(|entry| entry.into_path());
    let paths = Vec::from_iter(files.filter(|it| it.extension().is_some_and(|it| it == "py")));
    let compiles = compiled_by_python(&paths);
    let mut differences = Vec::new();
    for path in &paths {
        let error = match parse(std::fs::read(path).unwrap()) {
            Ok(module) => module.compile_error.clone().map(Unparsed::Syntax),
            Err(cause) => Some(cause),
        };
        if error.is_none() != compiles(path) {
            differences.push(format!("{}: {error:?}", path.display()));
        }
    }
    let refused = paths.iter().filter(|path| !compiles(path)).count();
    println!("Python refuses {refused} of {} modules", paths.len());
    assert!(
        !paths.is_empty() && differences.is_empty(),
        "{differences:#?}"
    );
}
