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

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
# Earlier releases of virtualenv wrote a path into the file.
FIRST_RELEASES = {"virtualenv": "20.0.10", "uv": "0.1.0"}


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def releases(project: str) -> list[str]:
    listing = output_of([*PIP, "index", "versions", "--ignore-requires-python", project])
    newest_first = re.findall(r"[\w.]+", listing.partition("Available versions:")[2].splitlines()[0])
    return newest_first[newest_first.index(FIRST_RELEASES[project]) :: -1]


def from_virtualenv(wheel: Path) -> bytes:
    with zipfile.ZipFile(wheel) as archive:
        return b"".join(archive.read(name) for name in archive.namelist() if name.endswith("/_virtualenv.py"))


def from_uv(wheel: Path) -> bytes:
    """uv has the text inside its program, so it makes an environment. Newer ones write it only for an old Python."""
    with zipfile.ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if name.endswith("/scripts/uv"))
        program = Path(archive.extract(name, wheel.parent))
    program.chmod(0o755)
    environment = wheel.parent / "env"
    output_of([str(program), "venv", "--no-cache", "--python", sys.argv[1], str(environment)])
    return b"".join(path.read_bytes() for path in environment.glob("lib/*/site-packages/_virtualenv.py"))


def digest_of(project: str, version: str, extract: Callable[[Path], bytes]) -> str:
    """Empty if the release writes no such file."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--dest", folder]
        output_of([*PIP, "download", *options, f"{project}=={version}"])
        content = extract(next(Path(folder).glob("*.whl")))
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest() if content else ""


def print_digests(project: str, extract: Callable[[Path], bytes]) -> None:
    versions = releases(project)
    digests: dict[int, str] = {}

    def search(first: int, last: int) -> None:
        for index in {first, last} - digests.keys():
            digests[index] = digest_of(project, versions[index], extract)
        if last - first > 1 and digests[first] != digests[last]:
            search(first, (first + last) // 2)
            search((first + last) // 2, last)

    search(0, len(versions) - 1)
    for digest in dict.fromkeys(digests[index] for index in sorted(digests) if digests[index]):
        having = [index for index in digests if digests[index] == digest]
        print(f"{digest} {project} {versions[min(having)]} to {versions[max(having)]}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} PATH_OF_PYTHON_3.9")
    print_digests("virtualenv", from_virtualenv)
    print_digests("uv", from_uv)
