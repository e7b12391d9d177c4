"""Prints src/installed/activation_digests.txt: a digest of each line that venv, virtualenv or uv writes into an
activation script on Linux or macOS.

Each release makes a few environments whose paths and prompts are markers. Where a marker appears, the line has a gap.
uv and virtualenv come through pip, and Python from conda-forge through micromamba. src/installed/activation.rs reads
the result.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from virtualenv_digests import PIP, download, output_of, releases, sample, unpack_uv

FIRST_RELEASES = {"virtualenv": "20.17.0", "uv": "0.5.0"}
FIRST_MINOR = 9
DIGEST_LENGTH = 24
# A tool may put quotes around a value only if the value needs them, so there is a marker of each kind.
BARE, QUOTED = "MARKER", "MARKER (2)"
SITES = re.compile(r"\.\./lib/python3\.\d+/site-packages")


class Creator(NamedTuple):
    """How to run a tool that makes virtual environments."""

    command: list[str]
    option_sets: list[list[str]]
    variables: dict[str, str]


# Puts one release of a tool into a folder.
Installer = Callable[[str, Path], Creator]


def venv(version: str, folder: Path) -> Creator:
    prefix = folder / "python"
    output_of(["micromamba", "create", "-y", "--no-deps", "-c", "conda-forge", "-p", str(prefix), f"python=={version}"])
    return Creator([str(prefix / "bin/python"), "-m", "venv", "--without-pip"], [[]], {})


def virtualenv(version: str, folder: Path) -> Creator:
    output_of([*PIP, "install", "--no-compile", "--target", str(folder / "site"), f"virtualenv=={version}"])
    command = [sys.executable, "-m", "virtualenv", "--no-seed", "--app-data", str(folder / "data")]
    return Creator(command, [[]], {"PYTHONPATH": str(folder / "site")})


def uv(version: str, folder: Path) -> Creator:
    program = unpack_uv(download("uv", version, folder))
    return Creator([str(program), "venv", "--no-cache", "--python", sys.executable], [[], ["--relocatable"]], {})


def digest(script: str, text: str) -> str:
    return hashlib.sha256(f"{script}\n{text}".encode()).hexdigest()[:DIGEST_LENGTH]


def entry(script: str, line: str, environment: Path) -> str:
    """The digest of a line. For a line with a gap, it is that of the text around the gap, with the gap's place."""
    marker = environment.name
    quoting = "bare" if marker == BARE else "quoted"
    gaps = {f"path {quoting}": str(environment), f"prompt {quoting}": marker}
    if sites := SITES.search(line):
        gaps["sites quoted"] = sites[0]
    for kind, value in gaps.items():
        before, found, after = line.partition(value)
        if found:
            if not before or BARE in before + after:
                raise ValueError(f"{script} has a line that one gap cannot describe: {line}")
            return f"gap {kind} {len(before.encode())} {len(after.encode())} {digest(script, before + chr(10) + after)}"
    return digest(script, line)


def environments(creator: Creator, folder: Path) -> Iterator[Path]:
    for options in creator.option_sets:
        for marker in (BARE, QUOTED):
            for prompt in ([], ["--prompt", marker]):
                environment = Path(tempfile.mkdtemp(dir=folder)) / marker
                command = [*creator.command, *options, *prompt, str(environment)]
                subprocess.run(command, check=True, capture_output=True, cwd=folder, env=os.environ | creator.variables)
                yield environment


def entries_of(install: Installer, version: str) -> set[str]:
    print(install.__name__, version, file=sys.stderr)
    entries: set[str] = set()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        for environment in environments(install(version, folder), folder):
            for script in environment.glob("bin/*ctivate*"):
                if script.suffix != ".bat":
                    lines = filter(None, (line.strip() for line in script.read_bytes().splitlines()))
                    entries.update(entry(script.name.lower(), line.decode(), environment) for line in lines)
    return entries


def python_releases() -> list[list[str]]:
    """The final releases of each minor version, in order."""
    listing = json.loads(output_of(["micromamba", "search", "-c", "conda-forge", "--json", "python"]))
    matches = (re.fullmatch(r"3\.(\d+)\.(\d+)", package["version"]) for package in listing["result"]["pkgs"])
    by_minor: dict[int, list[str]] = {}
    for minor, patch in sorted({(int(match[1]), int(match[2])) for match in matches if match}):
        if minor >= FIRST_MINOR:
            by_minor.setdefault(minor, []).append(f"3.{minor}.{patch}")
    return list(by_minor.values())


def main() -> None:
    series: list[tuple[Installer, list[str]]] = [(venv, versions) for versions in python_releases()]
    series += [(install, releases(install.__name__, FIRST_RELEASES[install.__name__])) for install in (virtualenv, uv)]
    entries: set[str] = set()
    for install, versions in series:
        entries.update(*sample(versions, partial(entries_of, install)).values())
        print(f"releases {install.__name__} {versions[0]} {versions[-1]}")
    gaps = {entry for entry in entries if entry.startswith("gap ")}
    print(*sorted(gaps), sep="\n")
    print(textwrap.fill(" ".join(sorted(entries - gaps)), 120, initial_indent="lines ", subsequent_indent="lines "))


if __name__ == "__main__":
    main()
