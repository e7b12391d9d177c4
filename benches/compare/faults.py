"""Prints the table of docs/comparison.md on planted faults: which tools refuse a wheel with one fault."""

import base64
import hashlib
import subprocess
import tempfile
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path

from checkers import TOOLS, objections
from measure import ROOT, print_table, run

NAME = "demo-1.0-py3-none-any.whl"
INFO = "demo-1.0.dist-info"
Members = list[tuple[str, bytes]]


@dataclass
class Wheel:
    members: Members
    # The bytes after the archive.
    tail: bytes = b""
    name: str = NAME

    def without(self, path: str) -> "Wheel":
        return Wheel([member for member in self.members if member[0] != path])


def recorded(files: dict[str, bytes]) -> Members:
    digests = {
        name: base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()[:-1] for name, data in files.items()
    }
    rows = "".join(f"{name},sha256={digests[name]},{len(data)}\n" for name, data in files.items())
    return [*files.items(), (f"{INFO}/RECORD", f"{rows}{INFO}/RECORD,,\n".encode())]


def faults() -> dict[str, Wheel]:
    """The first two have no fault."""
    with zipfile.ZipFile(ROOT / "fixtures/good" / NAME) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name != f"{INFO}/RECORD"}
    good = recorded(files)
    without_core = [member for member in good if member[0] != "demo/core.py"]
    without_requirements = files | {f"{INFO}/METADATA": b"Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n"}

    def having(path: str, data: bytes) -> Wheel:
        return Wheel(recorded(files | {path: data}))

    def edited(file: str, old: bytes, new: bytes) -> Wheel:
        assert old in files[f"{INFO}/{file}"]
        return having(f"{INFO}/{file}", files[f"{INFO}/{file}"].replace(old, new))

    def native(tag: str, expression: str, *options: str) -> Wheel:
        wheel_file = files[f"{INFO}/WHEEL"].replace(b"py3-none-any", tag.encode()).replace(b"lib: true", b"lib: false")
        extension = {"demo/_speedups.abi3.so": native_library(expression, *options), f"{INFO}/WHEEL": wheel_file}
        return Wheel(recorded(files | extension), name=f"demo-1.0-{tag}.whl")

    linux = "cp39-abi3-manylinux_2_17_x86_64"
    return {
        "None": Wheel(good),
        "None, with an extension": native(linux, "0"),
        "A changed file": Wheel([("demo/core.py", files["demo/core.py"] + b"changed = 1\n"), *without_core]),
        "A file that RECORD lacks": Wheel([("demo/new.py", b"new = 1\n"), *good]),
        "A row without its file": Wheel(recorded(files | {"demo/gone.txt": b"gone"})).without("demo/gone.txt"),
        "Two members of one name": Wheel([("demo/core.py", b"hidden = 1\n"), *good]),
        "A path with `..`": having("demo/../../x.py", b"x = 1\n"),
        "Another version in METADATA": edited("METADATA", b"Version: 1.0", b"Version: 2.0"),
        "Another tag in WHEEL": edited("WHEEL", b"py3-none-any", b"cp39-cp39-win32"),
        "An invalid requirement": edited("METADATA", b"<4,>=", b"<4>="),
        "A stray line that hides requirements": edited("METADATA", b"try true", b"try\ntrue"),
        "Bytes after the archive": Wheel(good, tail=b"tail"),
        "A subpackage is left out": having("demo/__init__.py", b"from .utils import helper\n"),
        "A command names a missing function": having(f"{INFO}/entry_points.txt", b"[console_scripts]\nd = demo:gone\n"),
        "Syntax newer than Requires-Python": having("demo/__init__.py", b"type Number = int\n"),
        "Native code under the tag `any`": having("demo/_speedups.so", native_library("0")),
        "An undeclared dependency": Wheel(recorded(without_requirements | {"demo/__init__.py": b"import yaml\n"})),
        "A symbol outside the stable ABI": native(linux, "PyFrame_GetLasti()"),
        "A library that is not bundled": native(linux, "crypt()", "-lcrypt"),
        "A newer glibc than the tag's": native(linux, "getrandom()"),
        "No code at all": Wheel(recorded({name: data for name, data in files.items() if name.startswith(INFO)})),
        "`tests` at the top": having("tests/__init__.py", b"tested = 1\n"),
        "A `.env` file": having("demo/.env", b"TOKEN=1\n"),
        "An unknown classifier": edited("METADATA", b"Name: demo\n", b"Name: demo\nClassifier: Topic :: Nothing\n"),
    }


def native_library(expression: str, *options: str) -> bytes:
    """An extension whose only function evaluates an expression of C."""
    source = f"int PyFrame_GetLasti(), crypt(), getrandom(); int PyInit__speedups(void) {{ return {expression}; }}"
    with tempfile.TemporaryDirectory() as folder:
        command = ["cc", "-shared", "-fPIC", "-s", "-x", "c", "-", "-o", f"{folder}/library", *options]
        subprocess.run(command, input=source.encode(), check=True)
        return Path(folder, "library").read_bytes()


def verdicts(wheel: Wheel) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, wheel.name)
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in wheel.members:
                archive.writestr(name, data)
        path.write_bytes(path.read_bytes() + wheel.tail)
        return ["-" if output is None else "yes" for output in objections(path)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # zipfile warns of the duplicate name.
    run(["cargo", "build", "--release", "--locked"])
    print_table(["Fault", *TOOLS], ([fault, *verdicts(wheel)] for fault, wheel in faults().items()))
