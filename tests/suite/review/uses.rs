//! The lines that an upgrade breaks. Python itself confirms each case, on sources that this file has.

use super::{of_folders, package};
use crate::scratch;
use crate::support::put;
use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use truewheel::diff::AlertKind;
use truewheel::{Review, Reviewer};

/// The library's files. A line that starts with `-` is only in the old version, and one with `+` only
/// in the new.
const LIBRARY: &[(&str, &str)] = &[
    (
        "lib/__init__.py",
        "
-__version__ = '1.0'
+__version__ = '2.0'
from ._client import Client, Session, Plugin, Lock, Base, Child
from . import util
-from .util import helper
-LIMIT = 1
-def quote(text): pass
-def fetch(url, *, verify=True, proxies=None): pass
+def fetch(url, *, verify=True): pass
-def save(force=False): pass
+def save(*, force=False): pass
-def connect(host, port=1): pass
+def connect(host, port): pass
-def swap(a, b): pass
+def swap(b, a): pass
-def renamed(value): pass
+def renamed(item): pass
def keep(a, b=1): pass
-from warnings import warn
+def warn(message, category): pass
def client() -> 'Client': return Client()
def inferred(): return Client()
def clients() -> 'list[Client]': return [Client()]
async def later() -> Client: return Client()
def request(url, **options): return fetch(url, **options)
def tolerant(url, **options):
    options.pop('proxies', None)
    return fetch(url, **options)
def _deprecated_alias(function):
    return lambda *args, old=None, **kwargs: function(*args, **kwargs)
-def shimmed(old=None): pass
+@_deprecated_alias
+def shimmed(): pass
-@_deprecated_alias
def unshimmed(): pass
",
    ),
    (
        "lib/_client.py",
        "
import abc
class Client:
-    def __init__(self, app=None, timeout=1):
+    def __init__(self, timeout=1):
        self.timeout = timeout
-        self.cookies = {}
-    def getsize(self, text): pass
+    def configure(self, **options):
+        for key in options: setattr(self, key, options[key])
    def close(self): pass
    def copy(self): return self
    def __enter__(self) -> 'Client': return self
    def __exit__(self, *_): pass
    @classmethod
    def create(cls): return cls()
class Session(dict):
    def __init__(self): self.client = Client()
    @property
    def current(self) -> Client: return self.client
-    def keys(self): return []
-    token = None
    def getsize(self, text): pass
class Plugin(abc.ABC):
    def run(self):
-        return self.render(1), self.label()
+        return self.render(1, context=2), self.label()
-    def render(self, value): pass
+    def render(self, value, context=None): pass
-    def label(self): pass
+    def label(self, short=False): pass
class Lock:
-    def __enter__(self): pass
    def __exit__(self, *_): pass
class Base(abc.ABC):
+    @abc.abstractmethod
+    def stop(self): pass
-    def only_below(self): pass
    pass
class Child(Base):
    def stop(self): pass
+    def only_below(self): pass
",
    ),
    ("lib/util.py", "def helper(): pass\n-_private = 1\n"),
    ("lib/old.py", "-class Backend: pass\n"),
    (
        "lib/table.py",
        "
-Settings = Served = 1
+_MOVED = {'Served': 1}
+def __getattr__(name):
+    if name in _MOVED: return _MOVED[name]
+    raise AttributeError(name)
",
    ),
    (
        "lib/former.py",
        "
globals().update(made=1)
-_info = [('real', float)]
-_deprecated = {name: value for name, value in _info}
+_former = {'real': 'use float'}
def __getattr__(name):
-    try: return _deprecated[name]
-    except KeyError: pass
+    if name in _former: raise AttributeError(_former[name])
    raise AttributeError(name)
",
    ),
    (
        "lib/lazy.py",
        "
import typing
-globals().update(download=1, upload=1)
+globals().update(upload=1)
if typing.TYPE_CHECKING:
-    from .util import helper as download
    from .util import helper as upload
",
    ),
    (
        "lib/made.py",
        "-globals().update(real=1, whole=1)\n+globals().update(whole=1)\n",
    ),
    (
        "lib/stars.py",
        "-globals().update(int=int)\nfrom ._computed import *\n+globals().update()\n",
    ),
    ("lib/stars.pyi", "-int: type\nother: type\n"),
    (
        "lib/_computed.py",
        "from builtins import int\n__all__ = list('')\n",
    ),
    (
        "lib/zone.py",
        "-def __getattr__(name):\n-    if name != 'utc': raise AttributeError(name)\n-    return 1\nglobals()\n",
    ),
    ("lib/made.pyi", "-real: int\nwhole: int\n"),
    (
        "lib/models.py",
        "
-Settings = Moved = 1
+from ._migration import migration
+__getattr__ = migration(__name__)
",
    ),
    (
        "lib/_migration.py",
        "
+MOVED = {'lib.models:Moved': 1}
+def migration(module):
+    def wrapper(name):
+        path = f'{module}:{name}'
+        if path == 'lib.models:Settings': raise ImportError('it is gone')
+        if path in MOVED: return MOVED[path]
+        raise AttributeError(name)
+    return wrapper
",
    ),
    (
        "lib/core.py",
        "
-def helper(): pass
+def __getattr__(name):
+    from lib import util
+    return getattr(util, name)
",
    ),
    (
        "lib/middleware.py",
        "def prepare(session):\n    session.token = 1\n",
    ),
];

/// A line that ends in `#!` is sure to break, and one that ends in `#?` may. Each case runs with the
/// old library, and fails with the new one just if it has a mark.
const BROKEN: &[&str] = &[
    // Imports.
    "from lib import (keep,\n  quote) #!",
    "def f():\n from lib import quote #!\nf()",
    "import os\nif os.sep:\n import lib.old #!",
    "from lib.util import _private #!",
    "import importlib\nimportlib.import_module('lib.old') #!",
    "from lib import *\nquote('a') #!",
    "try:\n from lib import quote #!\nexcept ModuleNotFoundError: pass",
    "try:\n from lib import quote #!\nexcept ImportError as e:\n raise RuntimeError('install lib') from e",
    "try:\n def f():\n  from lib import quote #!\nexcept ImportError: pass\nf()",
    "try:\n from lib import never\nexcept ImportError:\n from lib import quote #!",
    "try:\n from lib import quote #!\nexcept ImportError:\n from lib import never",
    "import typing\nif typing.TYPE_CHECKING: pass\nelse:\n from lib import quote #!",
    "import lib\ntry: int(None)\nexcept TypeError: lib.LIMIT #!",
    // Attributes of modules.
    "import lib as l\nalias = l\ndef f():\n return alias.LIMIT #!\nf()",
    "import lib\ngetattr(lib, 'LIMIT') #!",
    "import lib\ndef f(a: lib.LIMIT): pass #!",
    "import lib\nf'{lib.LIMIT}' #!",
    "try:\n import lib\n HAS_LIB = True\nexcept ImportError:\n HAS_LIB = False\nif HAS_LIB:\n lib.LIMIT #!",
    "try:\n import lib\nexcept ImportError:\n lib = None\nif lib is not None:\n lib.LIMIT #!",
    "import lib, sys\nif sys.version_info < (3,): raise ImportError\nlib.LIMIT #!",
    "import lib\ndef f(a):\n if hasattr(a, 'real'):\n  lib.LIMIT #!\nf(1)",
    // Lazy modules.
    "from lib.table import Settings #!",
    "import lib.former\nlib.former.real #!",
    "from lib.lazy import download #?",
    "import lib.made\nlib.made.real #?",
    "from lib.models import Settings #!",
    "import lib.stars\nlib.stars.int #?",
    "from lib.zone import utc #?",
    "try:\n from lib.lazy import never\nexcept ImportError:\n from lib import quote #?",
    "import importlib\nPATH = 'lib.old.Backend' #?\nimportlib.import_module(PATH.rpartition('.')[0])",
    // Calls.
    "import lib\nlib.fetch('a', proxies={}) #!",
    "import lib\nlib.fetch('a', proxies={}, **{}) #!",
    "import lib\nlib.save(True) #!",
    "import lib\nlib.connect('a') #!",
    "import lib\nlib.swap(1, b=2) #!",
    "import lib\nlib.renamed(value=1) #!",
    "import lib\nlib.warn('a', ImportWarning) if 0 else lib.warn('a') #!",
    "import lib\nlib.unshimmed(old=1) #!",
    "import lib\nlib.request('a', proxies={}) #!",
    "import lib, functools\nf = functools.partial(lib.fetch, proxies={}) #!\nf('a')",
    "import lib\nclass C(lib.Client): pass\nC(app=1) #!",
    "import lib\nclass C(lib.Client):\n def __init__(self):\n  super().__init__(app=1) #!\nC()",
    "import lib\nclass C(lib.Client):\n def __init__(self):\n  lib.Client.__init__(self, 1, 2) #!\nC()",
    "import lib, typing\nclass B(lib.Client):\n def __init__(self, **kw):\n  kw.setdefault('timeout', 2)\n  super().__init__(**kw)\nif typing.TYPE_CHECKING: A = lib.Client\nelse: A = B\nclass C(A): pass\nC(app=1) #!",
    // Values whose class is known.
    "import lib\nc = lib.Client()\ndef f():\n c.getsize('a') #!\nf()",
    "import lib\nlib.client().getsize('a') #!",
    "import lib\nlib.inferred().getsize('a') #!",
    "import lib\nlib.Client.create().copy().getsize('a') #!",
    "import lib\nlib.Session().client.getsize('a') #!",
    "import lib\nlib.Session().current.getsize('a') #!",
    "import lib\nlib.Client().cookies #?",
    "import lib\nwith lib.Client() as c:\n c.getsize('a') #!",
    "import lib\nwith lib.Lock(): pass #!",
    "import lib\nfor c in lib.clients():\n c.getsize('a') #!",
    "import lib\n[c.getsize('a') for _, c in enumerate(lib.clients())] #!",
    "import lib, asyncio\nasync def f():\n (await lib.later()).getsize('a') #!\nasyncio.run(f())",
    "import lib, typing\ndef f(c: typing.Optional['lib.Client']):\n c.getsize('a') #!\nf(lib.Client())",
    "import lib, typing\nAll = typing.Dict[str, lib.Client]\ndef f(all: All):\n all['a'].getsize('a') #!\nf({'a': lib.Client()})",
    "import lib, typing\ndef f(c: typing.Union[str, lib.Client]):\n if isinstance(c, str): return\n c.getsize('a') #!\nf(lib.Client())",
    "import lib\ndef f(c):\n if isinstance(c, lib.Client):\n  c.getsize('a') #!\nf(lib.Client())",
    "import lib\nclass A:\n def __init__(self, c: lib.Client): self.c = c\n def f(self):\n  self.c.getsize('a') #!\nA(lib.Client()).f()",
    "import lib, contextlib\n@contextlib.contextmanager\ndef opened(): yield lib.Client()\nwith opened() as c:\n c.getsize('a') #!",
    "def f():\n from lib import Client\n class C(Client):\n  def g(self):\n   self.getsize('a') #!\n C().g()\nf()",
    "try: from lib import Client\nexcept ImportError: Client = object\nclass C(Client): pass\nC().getsize('a') #!",
    "import lib\nclass A:\n def __init__(self):\n  self.all = {}\n  self.all['a'] = lib.Client()\n def f(self):\n  self.all['a'].getsize('a') #!\nA().f()",
    "import lib, os as settings\nif getattr(settings, 'sep', None):\n lib.LIMIT #!",
    // Subclasses.
    "import lib\nclass C(lib.Plugin):\n def render(self, value): pass #!\nC().run()",
    "import lib\nclass C(lib.Base): pass #!\nC()",
];
const SOUND: &[&str] = &[
    "import lib\nlib.keep(1, b=2); lib.save(force=True); lib.swap(1, 2); lib.renamed(1); lib.Client().close()",
    "import lib\nlib.connect(*['a', 1]); lib.connect('a', **{'port': 1})",
    "import lib\nlib.shimmed(old=1); lib.tolerant('a', proxies={})",
    "import lib\ndef f(): lib.never_there; lib.keep(never=1); lib.Client().never()",
    "from lib.table import Served\nfrom lib.lazy import upload\nfrom lib.made import whole\nfrom lib.models import Moved\nfrom lib.core import helper",
    "import lib\nlib.Session().keys()",
    "import lib, lib.middleware\ns = lib.Session()\nlib.middleware.prepare(s)\ns.token",
    "import lib\ndef f(b: lib.Base): b.only_below()\nf(lib.Child())",
    // Handlers.
    "try: from lib import quote\nexcept ImportError: quote = str\nquote('a')",
    "import lib\ntry: lib.fetch('a', proxies={})\nexcept (TypeError, ValueError): pass",
    "import contextlib\nwith contextlib.suppress(ImportError):\n import lib.old",
    "try: from lib import keep\nexcept ImportError: from lib import quote",
    "import lib\ntry: from lib import quote\nexcept ImportError: pass\nelse: lib.LIMIT",
    "import lib\ndef f():\n try: return lib.keep\n except AttributeError: pass\n return lib.quote\nf()",
    "import lib\ndef f():\n try: from lib import quote\n except ImportError: return\n lib.LIMIT\nf()",
    "import lib\ndef _old(): lib.LIMIT\ntry: _old()\nexcept AttributeError: pass",
    "import lib\nc = lib.Client()\ntry: c.close()\nexcept Exception: c.getsize('a')",
    // Conditions.
    "import lib\nhasattr(lib, 'quote') and lib.quote('a'); getattr(lib, 'LIMIT', 1)",
    "import lib\nlib.LIMIT if lib.__version__ < '2' else 0",
    "import lib\nc = lib.Client()\nif hasattr(c, 'getsize'): c.getsize('a')",
    "import lib\nmajor = int(lib.__version__[0])\nOLD = major < 2\nif OLD: lib.LIMIT",
    "import lib\nif lib.__version__ < '2': OLD = True\nelse: OLD = False\nif OLD: lib.LIMIT",
    "import lib\ndef is_old(): return lib.__version__ < '2'\nif is_old(): lib.LIMIT",
    "import lib\ndef f():\n if lib.__version__ >= '2': return\n lib.LIMIT\nf()",
    "import lib\ntry:\n from lib import quote\n OLD = True\nexcept ImportError:\n OLD = False\nif OLD: lib.LIMIT",
    "import lib\nif lib.__version__ < '2': f = lib.fetch\nelse: f = dict\nf(url='a', proxies={})",
    "import lib, sys\nif sys.platform == 'other': lib.LIMIT",
    "from __future__ import annotations\nimport typing, lib\nif typing.TYPE_CHECKING: from lib import quote\ndef f(a: lib.LIMIT): pass",
    "import lib\ndef f():\n a: lib.LIMIT = 1\nf()",
    // Scopes, and the order of bindings.
    "import lib\nclass Own: LIMIT = 1\ndef f(lib): return lib.LIMIT\nf(Own); [lib.LIMIT for lib in [Own]]",
    "import lib\ndef f():\n c = lib.Client()\n c = lib.Session()\n c.getsize('a')\nf()",
    "import lib\ndef f(a):\n c = lib.Session()\n if a: c = lib.Client()\n else: c.getsize('a')\nf(0)",
    "import lib, typing\ndef f(c: typing.Union[lib.Client, lib.Session]):\n if isinstance(c, lib.Client): pass\n else: c.getsize('a')\nf(lib.Session())",
    "import lib\nclass C(lib.Client):\n def getsize(self, text): pass\nC().getsize('a')",
    // Subclasses and strings.
    "import lib\nclass C(lib.Plugin):\n def render(self, value, **more): pass\n def label(self): pass\nC().run()",
    "import lib\nclass C(lib.Plugin):\n def run(self): pass\n def render(self, value): pass\nC().run()",
    "import lib\nclass A(lib.Base): pass\nclass B(A):\n def stop(self): pass\nB()",
    "import logging\nlogging.getLogger('lib.old'); {'lib.old': 1}; 'a' == 'lib.old'; 'lib.old.txt'; 'lib.keep'",
];

/// Prints the name of each file in a folder that runs to its end with a library.
const RUNNER: &str = "
import os, runpy, sys
sys.path.insert(0, sys.argv[1])
for name in os.listdir(sys.argv[2]):
    for module in [module for module in sys.modules if module.split('.')[0] == 'lib']:
        del sys.modules[module]
    try:
        runpy.run_path(os.path.join(sys.argv[2], name))
        print(name)
    except Exception:
        pass
";

fn version_of(text: &str, own: char, other: char) -> String {
    let lines = text.lines().filter(|line| !line.starts_with(other));
    lines
        .map(|it| format!("{}\n", it.strip_prefix(own).unwrap_or(it)))
        .collect()
}

/// What Python and the review say of some cases, which have the file names `c0.py` and so on.
struct Trial {
    runs_before: BTreeSet<String>,
    runs_after: BTreeSet<String>,
    review: Review,
}

impl Trial {
    /// The cases are both the project's code and the modules of a package.
    fn of(library: &[(&str, &str)], cases: &[impl AsRef<str>]) -> Self {
        let (code, mut importer) = (scratch(), package("web", "1", ""));
        for (number, case) in cases.iter().enumerate() {
            put(code.path(), &format!("c{number}.py"), case.as_ref());
            importer = importer.file(&format!("web/c{number}.py"), case.as_ref());
        }
        let importer = importer.build();
        let [(old, runs_before), (new, runs_after)] =
            [("1", '-', '+'), ("2", '+', '-')].map(|(version, own, other)| {
                let (folder, mut wheel) = (scratch(), package("lib", version, ""));
                for (path, text) in library {
                    let text = version_of(text, own, other);
                    if !text.trim().is_empty() {
                        put(folder.path(), path, &text);
                        wheel = wheel.file(path, text);
                    }
                }
                let mut python = Command::new("python3");
                python
                    .args(["-I", "-B", "-c", RUNNER])
                    .args([folder.path(), code.path()]);
                let names = String::from_utf8(python.output().expect("python3").stdout).unwrap();
                (
                    [wheel.build(), importer.clone()],
                    names.lines().map(str::to_owned).collect(),
                )
            });
        let review = of_folders(&old, &new, &Reviewer::new().code(code.path()));
        Self {
            runs_before,
            runs_after,
            review,
        }
    }

    /// For the package and for the project, each file's marked lines.
    fn marks(&self) -> [BTreeMap<String, Vec<(usize, &'static str)>>; 2] {
        let mut marks = [BTreeMap::<_, Vec<_>>::new(), BTreeMap::new()];
        for package in self.review.packages() {
            for alert in package
                .alerts()
                .iter()
                .filter(|it| it.broken_use().is_some())
            {
                let file = alert.path().unwrap().rsplit(['/', '\\']).next().unwrap();
                let mark = if alert.kind() == AlertKind::UseUncertain {
                    "#?"
                } else {
                    "#!"
                };
                let lines = marks[usize::from(package.name().is_none())].entry(file.to_owned());
                lines.or_default().push((alert.line().unwrap(), mark));
            }
        }
        marks
    }
}

#[test]
fn just_the_lines_that_python_fails_on_are_named() {
    let cases = [BROKEN, SOUND].concat();
    let trial = Trial::of(LIBRARY, &cases);
    let marks = trial.marks();
    let mut faults = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let file = format!("c{number}.py");
        let lines = case.lines().zip(1..);
        let marked = lines.filter_map(|(line, number)| {
            Some((
                number,
                ["#!", "#?"].into_iter().find(|it| line.ends_with(it))?,
            ))
        });
        let expected = Vec::from_iter(marked);
        let runs = [&trial.runs_before, &trial.runs_after].map(|it| it.contains(&file));
        if runs != [true, expected.is_empty()] {
            faults.push(format!("Python gives {runs:?} for\n{case}"));
        }
        let found = marks
            .each_ref()
            .map(|it| it.get(&file).cloned().unwrap_or_default());
        if found != [expected.clone(), expected] {
            faults.push(format!("the review gives {found:?} for\n{case}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn an_alert_says_what_changed() {
    let cases = [
        "from lib import helper",
        "import lib\nlib.Client(1, app=2) if 0 else lib.Client(app=1)",
        "import lib\nlib.connect('a')",
        "import lib\nlib.save(True)",
        "import lib\nclass C(lib.Plugin):\n    def render(self, value): pass",
        "import lib\nclass C(lib.Base): pass",
        "BACKEND = 'lib.old.Backend'",
        "from lib.lazy import download",
    ];
    let review = Trial::of(LIBRARY, &cases).review;
    let web = review
        .packages()
        .iter()
        .find(|it| it.name().is_some_and(|it| it.normalized() == "web"));
    let describe = |alert: &truewheel::diff::Alert| {
        let broken = alert.broken_use().unwrap();
        let signatures = broken.old_signature().zip(broken.new_signature());
        let signatures =
            signatures.map_or(String::new(), |(old, new)| format!("\n    {old} → {new}"));
        format!("{alert}\n    {}{signatures}\n", broken.source())
    };
    insta::assert_snapshot!(String::from_iter(
        web.unwrap().alerts().iter().map(describe)
    ));
}

fn parameters() -> impl Strategy<Value = String> {
    let all = [
        "a", "b", "/", "c", "d=0", "*args", "*", "e", "f=0", "**kwargs",
    ];
    subsequence(all.to_vec(), 0..=6).prop_map(|mut parts| {
        let has_args = parts.contains(&"*args");
        let has_keywords = parts.contains(&"e") || parts.contains(&"f=0");
        parts.retain(|it| *it != "*" || (has_keywords && !has_args));
        if !has_args && !parts.contains(&"*") && parts.contains(&"d=0") {
            parts.retain(|it| *it != "e");
        }
        parts
            .join(", ")
            .trim_start_matches(['/', ',', ' '])
            .to_owned()
    })
}

#[test]
fn generated_calls_bind_as_in_python() {
    let mut runner = TestRunner::deterministic();
    let keywords = subsequence(vec!["a=1", "b=1", "c=1", "d=1", "e=1", "f=1"], 0..=2);
    let strategy = (
        parameters(),
        parameters(),
        prop::collection::vec((0..4usize, keywords), 8),
    );
    let (mut library, mut cases) = (String::new(), Vec::new());
    for number in 0..60 {
        let (old, new, calls) = strategy.new_tree(&mut runner).unwrap().current();
        library += &format!("-def f{number}({old}): pass\n+def f{number}({new}): pass\n");
        for (positional, keywords) in calls {
            let arguments = [vec!["1"; positional], keywords].concat().join(", ");
            cases.push(format!("import lib\nlib.f{number}({arguments})"));
        }
    }
    let trial = Trial::of(&[("lib/__init__.py", &library)], &cases);
    let broken = BTreeSet::from_iter(trial.runs_before.difference(&trial.runs_after));
    assert!(
        broken.len() > 30 && trial.runs_before.len() > broken.len() + 10,
        "{}",
        broken.len()
    );
    for marks in &trial.marks() {
        assert_eq!(BTreeSet::from_iter(marks.keys()), broken);
    }
}
