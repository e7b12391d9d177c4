"""Runs truewheel and the other tools that check a wheel, and tells what each objects to."""

import email
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from measure import TRUEWHEEL, Command, tool

TOOLS = [
    "truewheel",
    "twine",
    "check-wheel-contents",
    "pydistcheck",
    "wheel",
    "installer",
    "deptry",
    "abi3audit",
    "auditwheel",
]
# The minor version of glibc that each older name of a manylinux tag stands for.
OLDER_TAGS = {"manylinux1_": 5, "manylinux2010_": 12, "manylinux2014_": 17}


def output_of(command: Command, folder: Path) -> tuple[int, str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=folder, check=False)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def refusal(command: Command, folder: Path) -> str | None:
    status, output = output_of(command, folder)
    return output if status else None


def requirements_of(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        metadata = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        requirements = email.message_from_bytes(archive.read(metadata)).get_all("Requires-Dist", [])
    return [requirement for requirement in requirements if "extra ==" not in requirement]


def deptry(wheel: Path, folder: Path) -> str | None:
    """It checks a project, so it gets the wheel's files and requirements. Unused requirements do not count."""
    zipfile.ZipFile(wheel).extractall(folder / "project")
    (folder / "project/requirements.txt").write_text("\n".join(requirements_of(wheel)))
    output = refusal([tool("deptry"), ".", "--no-ansi", "--ignore", "DEP002"], folder / "project")
    return output if output and "DEP00" in output else None


def oldest_glibc(tags: str) -> int | None:
    minors = [int(minor) for minor in re.findall(r"manylinux_2_(\d+)", tags)]
    return min(minors + [minor for name, minor in OLDER_TAGS.items() if name in tags], default=None)


def auditwheel(wheel: Path, folder: Path) -> str | None:
    """`show` never fails, so its objection is that the tag it finds promises less than the wheel's."""
    promised = oldest_glibc(wheel.name)
    if promised is None:
        return None
    _, output = output_of([tool("auditwheel"), "show", wheel], folder)
    tag = re.search(r'platform tag: "(\S+)"', output)
    return output if tag and (oldest_glibc(tag[1]) or sys.maxsize) > promised else None


def objections(wheel: Path, environment: Path | None = None) -> list[str | None]:
    """The output of each of `TOOLS`, or None where it passes the wheel or is not meant for it."""
    install = [sys.executable, "-m", "installer", "--validate-record=all", "--no-compile-bytecode"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [
            refusal([TRUEWHEEL, "check", wheel, *([f"--env={environment}"] if environment else [])], folder),
            refusal([tool("twine"), "check", wheel], folder),
            refusal([tool("check-wheel-contents"), wheel], folder),
            refusal([tool("pydistcheck"), wheel], folder),
            refusal([tool("wheel"), "unpack", "--dest", folder / "unpacked/in", wheel], folder),
            refusal([*install, "--destdir", folder / "installed", wheel], folder),
            deptry(wheel, folder),
            refusal([tool("abi3audit"), wheel], folder) if "-abi3-" in wheel.name else None,
            auditwheel(wheel, folder),
        ]
