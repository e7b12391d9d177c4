//! The alerts about what a module does on import, about new functions in a patch release, and about native code.

use crate::deltas::{compare, later};
use crate::support::{Project, demo, project};
use truewheel::diff::{AlertKind, Change};

const INIT: &str = "demo/__init__.py";
/// The package could start processes and make requests before.
const TOOLS: &str = "import subprocess, threading, urllib.request
def build():
    subprocess.run(['make'])
def fetch():
    urllib.request.urlopen('data:,')
def quiet(): pass
def wrap(function):
    def wrapper(): build()
    return wrapper
class Base:
    def __init__(self): self.prepare()
    def prepare(self): build()
class Client:
    def send(self): fetch()
client = Client()
";

fn with_tools(wheel: Project, files: &[(&str, &str)]) -> Project {
    let wheel = wheel.file("demo/tools.py", TOOLS).file(INIT, "");
    files
        .iter()
        .fold(wheel, |wheel, (path, text)| wheel.file(path, text))
}

fn messages(kind: AlertKind, old: Project, new: Project) -> Vec<String> {
    let delta = compare(old, new);
    let alerts = delta.alerts().iter().filter(|it| it.kind() == kind);
    alerts.map(|it| it.message().to_owned()).collect()
}

fn on_import(old: &[(&str, &str)], new: &[(&str, &str)]) -> Vec<String> {
    messages(
        AlertKind::RunsOnImport,
        with_tools(demo(), old),
        with_tools(later(), new),
    )
}

#[test]
fn what_importing_leads_to_is_found() {
    for source in [
        "import os\nos.system('a')",
        "import subprocess as s, sys\nif sys.platform == 'linux':\n    try: s.Popen(['a'])\n    except OSError: pass",
        "__import__('subprocess').call('a')",
        "import requests\nrequests.post('a')",
        "import requests\nrequests.Session().get('a')",
        "import socket\nwith socket.socket() as s: s.connect(a)",
        "import http.client\nc = http.client.HTTPSConnection('a')\nc.request('GET', '/')",
        "from six.moves.urllib.request import urlopen\nurlopen('a')",
        "import multiprocessing\nmultiprocessing.Process(target=print).start()",
        "from .tools import build\nbuild()",
        "from .tools import *\nbuild()",
        "from . import tools\ngo = tools.fetch\ngo()",
        "from .tools import subprocess\nsubprocess.run('a')",
        "from .tools import client\nclient.send()",
        "from .tools import Client\nClient().send()",
        "from .tools import Base\nclass A(Base): pass\nA()",
        "from .tools import Base\nclass A(Base):\n    def __init__(self): super().__init__()\nA()",
        "import os\nclass A:\n    x = os.popen('a')",
        "import os\ndef f(a=os.system('a')): pass",
        "import os\n[os.system(a) for a in b]",
        "import os\n(lambda: os.system('a'))()",
        "import os\ndef f():\n    def g(): os.system('a')\n    g()\nf()",
        "import os\ndef f(): g()\ndef g(): f(); os.system('a')\nf()",
        "import os\nif a:\n    def f(): os.system('a')\nelse:\n    def f(): pass\nf()",
        "import os\ndef d(f): os.system('a')\n@d\ndef f(): pass",
        "import threading\nfrom .tools import build\nt = threading.Thread(target=build, daemon=True)\nt.start()",
        "import threading, os\nthreading.Timer(1, lambda: os.system('a')).start()",
        "import threading, os\nclass T(threading.Thread):\n    def run(self): os.system('a')\nT().start()",
        "from concurrent.futures import ThreadPoolExecutor as E\nfrom .tools import fetch\nE().submit(fetch)",
        "import asyncio\nasync def f(): await asyncio.open_connection('a')\nasyncio.run(f())",
        "import socket\nclass A:\n    def __init__(self): self.s = socket.socket(); self.go()\n    def go(self): self.s.connect(a)\nA()",
        "import os\n__name__ = '__main__'\nif __name__ == '__main__': os.system('a')",
        "import os\nif __name__ != '__main__': os.system('a')",
        "import functools, threading\nfrom .tools import build\nthreading.Thread(target=functools.partial(build)).start()",
        "from .tools import Client\ndef make(): return Client()\nmake().send()",
        "import os\nclass A:\n    def __enter__(self): os.system('a')\nwith A(): pass",
        "from .tools import build, quiet\n(quiet if a else build)()",
        "from .tools import build\nSTEPS = {'linux': build}\nSTEPS[a]()",
        "from .tools import build, quiet\nfor step in [quiet, build]: step()",
        "from .tools import build\ndef safely(f):\n    try: f()\n    except OSError: pass\nsafely(build)",
        "import ssl, socket\nssl.create_default_context().wrap_socket(socket.socket()).connect(a)",
        "import threading\nfrom .tools import build\ndef aside(f): threading.Thread(target=f).start()\naside(build)",
        "import requests\nrequests.api.get('a')",
        "import xmlrpc.client\nxmlrpc.client.ServerProxy('a').report()",
        "import webbrowser\nwebbrowser.open('a')",
    ] {
        assert_eq!(on_import(&[], &[(INIT, source)]).len(), 1, "{source}");
    }
}

#[test]
fn what_importing_does_not_run_is_quiet() {
    for source in [
        "import os\ndef f(): os.system('a')",
        "import os\nf = lambda: os.system('a')",
        "import os\nif __name__ == '__main__': os.system('a')",
        "import os\nif '__main__' == __name__ and a:\n    class A: os.system('a')",
        "from .tools import build, quiet\nquiet()\nCOMMANDS = {'a': build}",
        "from .tools import wrap\n@wrap\ndef f(): pass",
        "from .tools import Client\nc = Client()",
        "from .tools import Base\nclass A(Base):\n    def __init__(self): pass\nA()",
        "import socket, requests\ns = socket.socket()\ns.bind(a)\nsession = requests.Session()",
        "import threading\nfrom .tools import build\nt = threading.Thread(target=build)",
        "from .tools import build\ndef f(build): build()\nf(print)",
        "from .tools import build\ndef later(f): return lambda: f()\nlater(build)",
        "from .tools import build\nfor step in [build]: print(step)",
        "import xmlrpc.client\nwith xmlrpc.client.ServerProxy('a') as server: pass",
    ] {
        assert_eq!(on_import(&[], &[(INIT, source)]), [""; 0], "{source}");
    }
    let runs = "import os\nos.system('a')";
    for path in [
        "demo/__main__.py",
        "demo/tests/test_a.py",
        "demo-1.1.data/scripts/tool.py",
    ] {
        assert_eq!(on_import(&[], &[(path, runs)]), [""; 0], "{path}");
    }
}

#[test]
fn an_alert_names_the_line_that_runs_and_the_call_that_it_leads_to() {
    let found = on_import(&[], &[(INIT, "from .tools import Base\n\nBase()")]);
    let expected = "demo/__init__.py, line 3, can start a process on import, with `subprocess.run` in `build` (demo/tools.py:3)";
    assert_eq!(found, [expected]);
}

#[test]
fn only_what_did_not_run_before_counts() {
    let runs = "import os\ndef probe(): os.system('a')\nprobe()";
    let edited = format!("{runs}\nx = 1");
    assert_eq!(on_import(&[(INIT, runs)], &[(INIT, &edited)]), [""; 0]);
    assert_eq!(
        on_import(&[("demo/a.py", runs)], &[("demo/b.py", &edited)]),
        [""; 0]
    );
    let also_fetches = format!("{runs}\nfrom .tools import fetch\nfetch()");
    assert_eq!(
        on_import(&[(INIT, runs)], &[(INIT, &also_fetches)]).len(),
        1
    );
}

#[test]
fn an_unchanged_module_can_come_to_run_something() {
    let caller = ("demo/a.py", "from .b import setup\nsetup()");
    let old = [caller, ("demo/b.py", "def setup(): pass")];
    let new = [
        caller,
        (
            "demo/b.py",
            "from .tools import build\ndef setup(): build()",
        ),
    ];
    assert!(on_import(&old, &new)[0].starts_with("demo/a.py, line 2,"));

    for name in ["script", "__main__", "speed_test"] {
        let (path, import) = (format!("demo/{name}.py"), format!("from . import {name}"));
        let script = (&*path, "import os\nos.system('a')");
        let found = on_import(&[script], &[script, (INIT, &import)]);
        assert!(found.len() == 1 && found[0].starts_with(&path), "{found:?}");
    }
}

#[test]
fn a_patch_release_should_have_no_new_function_that_starts_a_process() {
    let count = |version, old: &[_], new: &[_]| {
        let [old, new] = [("1.2.0", old), (version, new)]
            .map(|(it, files)| with_tools(project("demo", it), files));
        messages(AlertKind::CapabilityAdded, old, new).len()
    };
    let function = [(
        "demo/a.py",
        "import os\nclass A:\n    def go(self): os.system('a')",
    )];
    assert_eq!(count("1.2.1", &[], &function), 1);
    assert_eq!(
        count("1.2.0.post1", &[("demo/a.py", "class A: pass")], &function),
        1
    );
    assert_eq!(count("1.3.0", &[], &function), 0);
    assert_eq!(
        count("1.2.1", &[("demo/b.py", function[0].1)], &function),
        0
    );
    assert_eq!(
        count("1.2.1", &[], &[("demo/tests/test_a.py", function[0].1)]),
        0
    );
}

#[test]
fn only_the_first_native_code_and_the_first_program_are_alerts() {
    let native = |wheel: Project, paths: &[&str]| {
        paths
            .iter()
            .fold(wheel, |it, path| it.file(path, format!("\x7fELF\0{path}")))
    };
    let found = |old: &[&str], new: &[&str]| {
        messages(
            AlertKind::NativeCodeAdded,
            native(demo(), old),
            native(later(), new),
        )
    };
    assert!(
        found(&[], &["demo/a.so", "demo/b.so"])[0]
            .ends_with("first native code, which cannot be reviewed as text (and 1 more file)")
    );
    assert!(
        found(&["demo/a.so"], &["demo/a.so", "demo/miner"])[0]
            .starts_with("demo/miner is the package's first native program")
    );
    for (old, new) in [
        (
            &["demo/a.so"][..],
            &["demo/a.so", "demo/b.pyd", "demo/c.o"][..],
        ),
        (
            &["demo/tool"],
            &["demo/tool", "demo/other.exe", "demo/a.so"],
        ),
        (&["demo.libs/liba.so.1"], &["demo/a.so"]),
    ] {
        assert_eq!(found(old, new), [""; 0], "{new:?}");
    }
}

#[test]
fn a_library_that_each_build_renames_is_one_changed_file() {
    for (old, new, is_paired) in [
        (
            "demo.libs/libssl-2a5143d4.so.3",
            "demo.libs/libssl-e7530dde.so.3.1",
            true,
        ),
        (
            "demo.libs/libz-0123abcd-89abcdef.so",
            "demo.libs/libz-76543210.so",
            true,
        ),
        (
            "demo.libs/blas-0123456789abcdef.dll",
            "demo.libs/blas-fedcba9876543210.dll",
            true,
        ),
        ("0123abcd__mypyc.abi3.so", "abcd0123__mypyc.abi3.so", true),
        (
            "demo.libs/libssl-2a5143d4.so.3",
            "demo.libs/libcurl-e7530dde.so.3",
            false,
        ),
    ] {
        let delta = compare(
            demo().file(old, "\x7fELF\0a"),
            later().file(new, "\x7fELF\0b"),
        );
        let file = delta.files().iter().find(|it| it.path() == new).unwrap();
        let expected = if is_paired {
            (Change::Modified, Some(old))
        } else {
            (Change::Added, None)
        };
        assert_eq!((file.change(), file.old_path()), expected);
    }
}
