"""These tests run on the installed package."""

import json
import subprocess
import sys
import zipfile
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
EXAMPLES = Path(__file__).parents[1] / "examples"
GOOD = ROOT / "fixtures/good/demo-1.0-py3-none-any.whl"
TAMPERED = ROOT / "fixtures/tampered/demo-1.0-py3-none-any.whl"
LATER = ROOT / "fixtures/later/demo-1.1-py3-none-any.whl"
CEILINGS = {"max_nesting": 200, "max_source_nesting": 2_000, "max_source_size": 1 << 30, "max_text_size": 1 << 30}


def command(*arguments):
    return subprocess.run([sys.executable, "-I", "-m", "truewheel", *arguments], capture_output=True)


def command_json(*arguments):
    """Without the hints, which name flags only on the command line."""
    return without_help([json.loads(line) for line in command(*arguments, "--format=json").stdout.splitlines()])


def without_help(lines):
    for line in lines:
        for finding in line.get("findings", ()):
            del finding["help"]
    return lines


def write_wheel(folder, name, version, files, fields="", tag="py3-none-any"):
    info = f"{name}-{version}.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{fields}".encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: {tag}\n".encode(),
    }
    record = f"{info}/RECORD,,\n"
    for path, content in files.items():
        digest = urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(content)}\n"
    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, content in (files | {f"{info}/RECORD": record.encode()}).items():
            archive.writestr(path, content)
    return wheel


@pytest.fixture(autouse=True)
def apart_from_the_machine(tmp_path, monkeypatch):
    """No test can reach an index but its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRUEWHEEL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TRUEWHEEL_INDEX_URL", "http://127.0.0.1:9/simple")
    monkeypatch.setenv("no_proxy", "*")
