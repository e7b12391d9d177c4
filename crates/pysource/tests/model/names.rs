//! What the resolver says of names and modules.

use crate::package::Package;
use pysource::Lookup;

fn word(lookup: Lookup) -> &'static str {
    match lookup {
        Lookup::Present => "present",
        Lookup::Unknown => "unknown",
        Lookup::Absent(absence) if absence.may_be_elsewhere => "elsewhere",
        Lookup::Absent(_) => "absent",
    }
}

/// The answer for `from p.a import x`, where `a` and `b` are the sources of two modules.
fn x_in_a(a: &str, b: &str) -> &'static str {
    let files = [("p/__init__.py", ""), ("p/a.py", a), ("p/b.py", b)];
    word(
        Package::new(&files, 100_000)
            .resolver()
            .find_name("p.a", "x"),
    )
}

#[test]
fn only_code_that_can_reach_a_module_s_own_names_makes_it_dynamic() {
    for source in [
        "class A:\n def m(self): setattr(self, a, b)",
        "def f(a): return vars(a), locals(), exec(a, {})",
        "import sys\nprint('x' in sys.modules)",
        "[x for x in ()]",
        "x = 1\ndel x",
        "if __name__ == '__main__':\n x = 1",
        "if TYPE_CHECKING:\n x = 1",
        "def __getattr__(name):\n if name == 'y': return 1\n raise AttributeError",
    ] {
        assert_eq!(x_in_a(source, ""), "absent", "{source}");
    }
    for source in [
        "def f(): globals()[a] = 1",
        "vars().update(a)",
        "exec(a)",
        "setattr(sys.modules[__name__], a, 1)",
        "register(sys.modules.get(__name__))",
        "register(importlib.import_module(__name__))",
        "import p.a\nsetattr(p.a, name, 1)",
        "@enum.global_enum\nclass A: pass",
        "from .b import __getattr__",
        "def __getattr__(name):\n if name == 'x':\n  try: return f()\n  except E: pass\n  raise E\n raise E",
        "def __bootstrap__(): pass\n__bootstrap__()",
    ] {
        assert_eq!(x_in_a(source, ""), "unknown", "{source}");
    }
}

#[test]
fn a_name_that_another_module_sets_is_not_absent() {
    for (setter, expected) in [
        ("import p.a\np.a.x = 1", "unknown"),
        ("from . import a as m\ndef f():\n m.x, y = 1, 2", "unknown"),
        ("from . import a\nsetattr(a, 'x', 1)", "unknown"),
        ("from . import a\nfor n in b: setattr(a, n, 1)", "unknown"),
        ("from . import a\na.__dict__.update(b)", "unknown"),
        ("from . import a\nvars(a).update(b)", "unknown"),
        ("import sys\nsys.modules['p.a'].x = 1", "unknown"),
        ("from . import a\na.y = 1\nsetattr(a, 'z', 1)", "absent"),
        ("from . import a\ndef f(a): a.x = 1", "absent"),
    ] {
        assert_eq!(x_in_a("", setter), expected, "{setter}");
    }
}

#[test]
fn a_star_import_brings_what_dunder_all_lists() {
    for (source, expected) in [
        ("x = 1", "present"),
        ("__all__ = ['y']\n__all__ += ['x']\nx = y = 1", "present"),
        (
            "__all__ = []\ndef f(): __all__.append(name)\nx = 1",
            "present",
        ),
        ("from c import __all__\n__all__ += ['y']\nx = 1", "present"),
        ("__all__ = ['y']\nx = y = 1", "absent"),
        ("__all__ = ['y']\ndef __getattr__(name): pass", "absent"),
        ("__all__ = ['x']\ndef __getattr__(name): pass", "unknown"),
        ("__all__ = []\n@public\ndef x(): pass", "unknown"),
        ("__all__ = []\nadd_to(__all__)\nx = 1", "unknown"),
        ("if a:\n __all__ = []\nx = 1", "unknown"),
        ("from .a import *", "absent"),
    ] {
        assert_eq!(x_in_a("from .b import *", source), expected, "{source}");
    }
}

#[test]
fn a_module_is_absent_only_where_nothing_can_add_it() {
    let find = |init: &str, other: &str, module: &str| {
        let files = [
            ("p/__init__.py", init),
            ("p/other.py", other),
            ("p/fast.abi3.so", ""),
            ("p/data/a.txt", ""),
            ("p/v1.0/m.py", ""),
        ];
        word(Package::new(&files, 100_000).resolver().find_module(module))
    };
    assert_eq!(find("", "", "p.fast"), "present");
    assert_eq!(find("", "", "p.gone.m"), "absent");
    assert_eq!(find("", "", "p.v1"), "absent");
    assert_eq!(find("", "", "p.data.m"), "elsewhere");
    assert_eq!(find("", "", "q"), "elsewhere");
    assert_eq!(find("", "", "p.fast.m"), "unknown");
    assert_eq!(find("__path__ += a", "", "p.other.m"), "unknown");
    assert_eq!(find("from .fast import *", "", "p.gone"), "unknown");
    assert_eq!(find("", "sys.modules['p.gone'] = a", "p.gone"), "unknown");
}

#[test]
fn a_circle_of_star_imports_may_bring_any_name_that_is_in_it() {
    let files = [
        ("a.py", "from b import *\nx = 1"),
        ("b.py", "from c import *\nfrom d import *"),
        ("c.py", "from b import *"),
        ("d.py", "from a import *"),
    ];
    let package = Package::new(&files, 100_000);
    let mut resolver = package.resolver();
    assert_eq!(word(resolver.find_name("a", "x")), "present");
    assert_eq!(word(resolver.find_name("c", "x")), "unknown");
    assert_eq!(word(resolver.find_name("c", "y")), "absent");
}
