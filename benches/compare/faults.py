"""Prints the README's table: which tools refuse a wheel with one fault."""

import base64
import hashlib
import subprocess
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

from measure import ROOT, TRUEWHEEL, Command, print_table, run, tool

NAME = "demo-1.0-py3-none-any.whl"
INFO = "demo-1.0.dist-info"
Members = list[tuple[str, bytes]]


def recorded(files: dict[str, bytes]) -> Members:
    digests = {
        name: base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()[:-1] for name, data in files.items()
    }
    rows = "".join(f"{name},sha256={digests[name]},{len(data)}\n" for name, data in files.items())
    return [*files.items(), (f"{INFO}/RECORD", f"{rows}{INFO}/RECORD,,\n".encode())]


def faults() -> dict[str, tuple[Members, bytes]]:
    """Each wheel's members, and the bytes after its archive. The first has no fault."""
    with zipfile.ZipFile(ROOT / "fixtures/good" / NAME) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name != f"{INFO}/RECORD"}
    good = recorded(files)
    without_core = [member for member in good if member[0] != "demo/core.py"]

    def edited(file: str, old: bytes, new: bytes) -> Members:
        return recorded(files | {f"{INFO}/{file}": files[f"{INFO}/{file}"].replace(old, new)})

    members = {
        "None": good,
        "A changed file": [("demo/core.py", b"changed = 1\n"), *without_core],
        "A file that RECORD lacks": [("demo/new.py", b"new = 1\n"), *good],
        "A row without its file": without_core,
        "Two members of one name": [("demo/core.py", b"hidden = 1\n"), *good],
        "A path with `..`": recorded(files | {"demo/../../x.py": b"x = 1\n"}),
        "Another version in METADATA": edited("METADATA", b"Version: 1.0", b"Version: 2.0"),
        "Another tag in WHEEL": edited("WHEEL", b"py3-none-any", b"cp39-cp39-win32"),
        "An invalid requirement": edited("METADATA", b"<4,>=", b"<4>="),
        "A stray line that hides requirements": edited("METADATA", b"try true", b"try\ntrue"),
    }
    return {fault: (listed, b"") for fault, listed in members.items()} | {"Bytes after the archive": (good, b"tail")}


def checks(wheel: Path) -> dict[str, Command]:
    install = [sys.executable, "-m", "installer", "--validate-record=all", "--no-compile-bytecode"]
    return {
        "truewheel": [TRUEWHEEL, "verify", "--strict", wheel],
        "twine": [tool("twine"), "check", wheel],
        "check-wheel-contents": [tool("check-wheel-contents"), wheel],
        "wheel": [tool("wheel"), "unpack", "--dest", wheel.parent / "unpacked/in", wheel],
        "installer": [*install, "--destdir", wheel.parent / "installed", wheel],
    }


def verdicts(members: Members, tail: bytes) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        wheel = Path(folder, NAME)
        with zipfile.ZipFile(wheel, "w") as archive:
            for name, data in members:
                archive.writestr(name, data)
        wheel.write_bytes(wheel.read_bytes() + tail)
        statuses = (
            subprocess.run(check, capture_output=True, cwd=folder, check=False).returncode
            for check in checks(wheel).values()
        )
        return ["yes" if status else "-" for status in statuses]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # zipfile warns of the duplicate name.
    run(["cargo", "build", "--release", "--locked"])
    print_table(["Fault", *checks(Path(NAME))], ([fault, *verdicts(*wheel)] for fault, wheel in faults().items()))
