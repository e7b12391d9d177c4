"""Prints src/installed/virtualenv_digests.txt: the digest of each `_virtualenv.py` in a release of virtualenv or uv.

The releases come through pip. The file seldom changes, so those between two that agree are not downloaded.
"""

import hashlib
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
# Earlier releases of virtualenv wrote a path into the file.
FIRST_RELEASES = {"virtualenv": "20.0.10", "uv": "0.1.0"}


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def releases(project: str, first: str) -> list[str]:
    listing = output_of([*PIP, "index", "versions", "--ignore-requires-python", project])
    newest_first = re.findall(r"[\w.]+", listing.partition("Available versions:")[2].splitlines()[0])
    return newest_first[newest_first.index(first) :: -1]


def sample(versions: list[str], examine: Callable[[str], T]) -> dict[str, T]:
    """Examines the first and the last release, and bisects wherever two results differ. The result is in order."""
    results: dict[str, T] = {}

    def search(first: int, last: int) -> None:
        for version in {versions[first], versions[last]} - results.keys():
            results[version] = examine(version)
        if last - first > 1 and results[versions[first]] != results[versions[last]]:
            search(first, (first + last) // 2)
            search((first + last) // 2, last)

    search(0, len(versions) - 1)
    return {version: results[version] for version in versions if version in results}


def download(project: str, version: str, folder: Path) -> Path:
    options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--dest", str(folder)]
    output_of([*PIP, "download", *options, f"{project}=={version}"])
    return next(folder.glob("*.whl"))


def unpack_uv(wheel: Path) -> Path:
    with zipfile.ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if name.endswith("/scripts/uv"))
        program = Path(archive.extract(name, wheel.parent))
    program.chmod(0o755)
    return program


def from_virtualenv(wheel: Path) -> bytes:
    with zipfile.ZipFile(wheel) as archive:
        return b"".join(archive.read(name) for name in archive.namelist() if name.endswith("/_virtualenv.py"))


def from_uv(wheel: Path) -> bytes:
    """uv has the text inside its program, so it makes an environment. Newer ones write it only for an old Python."""
    environment = wheel.parent / "env"
    output_of([str(unpack_uv(wheel)), "venv", "--no-cache", "--python", sys.argv[1], str(environment)])
    return b"".join(path.read_bytes() for path in environment.glob("lib/*/site-packages/_virtualenv.py"))


def digest_of(project: str, version: str, extract: Callable[[Path], bytes]) -> str:
    """Empty if the release writes no such file."""
    with tempfile.TemporaryDirectory() as folder:
        content = extract(download(project, version, Path(folder)))
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest() if content else ""


def print_digests(project: str, extract: Callable[[Path], bytes]) -> None:
    digests = sample(releases(project, FIRST_RELEASES[project]), lambda version: digest_of(project, version, extract))
    for digest in dict.fromkeys(filter(None, digests.values())):
        having = [version for version in digests if digests[version] == digest]
        print(f"{digest} {project} {having[0]} to {having[-1]}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} PATH_OF_PYTHON_3.9")
    print_digests("virtualenv", from_virtualenv)
    print_digests("uv", from_uv)
