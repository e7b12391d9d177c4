"""Prints the table of docs/comparison.md: which tools refuse a wheel with one fault."""

import base64
import hashlib
import subprocess
import sys
import tempfile
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path

from measure import ROOT, TRUEWHEEL, Command, print_table, run, tool

NAME = "demo-1.0-py3-none-any.whl"
INFO = "demo-1.0.dist-info"
Members = list[tuple[str, bytes]]


@dataclass
class Wheel:
    members: Members
    # The bytes after the archive.
    tail: bytes = b""

    def without(self, path: str) -> "Wheel":
        return Wheel([member for member in self.members if member[0] != path])


def recorded(files: dict[str, bytes]) -> Members:
    digests = {
        name: base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()[:-1] for name, data in files.items()
    }
    rows = "".join(f"{name},sha256={digests[name]},{len(data)}\n" for name, data in files.items())
    return [*files.items(), (f"{INFO}/RECORD", f"{rows}{INFO}/RECORD,,\n".encode())]


def faults() -> dict[str, Wheel]:
    """The first has no fault."""
    with zipfile.ZipFile(ROOT / "fixtures/good" / NAME) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name != f"{INFO}/RECORD"}
    good = recorded(files)
    without_core = [member for member in good if member[0] != "demo/core.py"]

    def having(path: str, data: bytes) -> Wheel:
        return Wheel(recorded(files | {path: data}))

    def edited(file: str, old: bytes, new: bytes) -> Wheel:
        assert old in files[f"{INFO}/{file}"]
        return having(f"{INFO}/{file}", files[f"{INFO}/{file}"].replace(old, new))

    return {
        "None": Wheel(good),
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
        "Native code under the tag `any`": having("demo/_speedups.so", native_library()),
        "No code at all": Wheel(recorded({name: data for name, data in files.items() if name.startswith(INFO)})),
        "`tests` at the top": having("tests/__init__.py", b"tested = 1\n"),
        "A `.env` file": having("demo/.env", b"TOKEN=1\n"),
        "An unknown classifier": edited("METADATA", b"Name: demo\n", b"Name: demo\nClassifier: Topic :: Nothing\n"),
    }


def native_library() -> bytes:
    command = ["cc", "-shared", "-s", "-x", "c", "-", "-o"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*command, f"{folder}/library"], input=b"int answer(void) { return 42; }", check=True)
        return Path(folder, "library").read_bytes()


def checks(wheel: Path) -> dict[str, Command]:
    install = [sys.executable, "-m", "installer", "--validate-record=all", "--no-compile-bytecode"]
    return {
        "truewheel": [TRUEWHEEL, "check", wheel],
        "twine": [tool("twine"), "check", wheel],
        "check-wheel-contents": [tool("check-wheel-contents"), wheel],
        "pydistcheck": [tool("pydistcheck"), wheel],
        "wheel": [tool("wheel"), "unpack", "--dest", wheel.parent / "unpacked/in", wheel],
        "installer": [*install, "--destdir", wheel.parent / "installed", wheel],
    }


def verdicts(wheel: Wheel) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, NAME)
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in wheel.members:
                archive.writestr(name, data)
        path.write_bytes(path.read_bytes() + wheel.tail)
        statuses = (
            subprocess.run(check, capture_output=True, cwd=folder, check=False).returncode
            for check in checks(path).values()
        )
        return ["yes" if status else "-" for status in statuses]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # zipfile warns of the duplicate name.
    run(["cargo", "build", "--release", "--locked"])
    print_table(["Fault", *checks(Path(NAME))], ([fault, *verdicts(wheel)] for fault, wheel in faults().items()))
