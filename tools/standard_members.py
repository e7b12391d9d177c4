"""Prints crates/pysource/src/standard_members.txt: every name that a class of the standard library has.

Give it the interpreters whose libraries count, best the oldest and the newest that truewheel supports. The search for
broken uses keeps quiet about these names wherever a value may come from the standard library.
"""

import subprocess
import sys

# Each interpreter runs this on its own library. It reads the source, and imports only the compiled modules.
LISTER = """
import ast, importlib, pathlib, sys, sysconfig
library = pathlib.Path(sysconfig.get_path("stdlib"))
skipped = {"site-packages", "test", "tests", "idlelib", "lib2to3", "tkinter", "turtledemo", "turtle.py", "distutils"}
names = set()
for path in library.rglob("*.py"):
    if not skipped.intersection(path.relative_to(library).parts):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                for member in node.body:
                    names.add(getattr(member, "name", ""))
                    names.update(getattr(target, "id", "") for target in getattr(member, "targets", []))
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                names.add(node.attr)
extensions = [path.name.split(".")[0] for path in library.glob("lib-dynload/*.so")]
for module in [*sys.builtin_module_names, *extensions]:
    if "test" not in module and "tkinter" not in module:
        try:
            importlib.import_module(module)
        except ImportError:
            pass
classes = [object]
while classes:
    current = classes.pop()
    names.update(name for name in vars(current) if isinstance(name, str))
    classes.extend(type.__subclasses__(current))
print(*names)
"""


def is_worth_listing(name: str) -> bool:
    """Code outside the standard library rarely uses its private members."""
    return name.isidentifier() and (not name.startswith("_") or name.endswith("__"))


def main() -> None:
    names: set[str] = set()
    for python in sys.argv[1:] or [sys.executable]:
        names.update(subprocess.check_output([python, "-I", "-W", "ignore", "-c", LISTER], text=True).split())
    print(*sorted(filter(is_worth_listing, names)), sep="\n")


if __name__ == "__main__":
    main()
