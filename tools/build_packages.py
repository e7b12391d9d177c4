"""Builds the sdist, and from it this machine's wheel, with a tag that PyPI takes.

It needs tools/requirements.txt installed beside this Python. `truewheel check` then shows whether the tag is true.
"""

import argparse
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The oldest that Rust's standard library supports.
GLIBC = "2.17"
MACOS = {"arm64": "11.0", "x86_64": "10.12"}


@dataclass
class Build:
    platform_tag: str | None = None
    variables: dict[str, str] = field(default_factory=dict)


def for_linux(scratch: Path) -> Build:
    """zig compiles the C code and links, against an older glibc than the machine's."""
    processor = platform.machine()
    target = f"{processor}-unknown-linux-gnu"
    wrapper = shlex.quote(str(Path(sys.executable).with_name("cargo-zigbuild")))
    compiler = scratch / "cc"
    compiler.write_text(f'#!/bin/sh\nexec {wrapper} zig cc -- -target {processor}-linux-gnu.{GLIBC} "$@"\n')
    compiler.chmod(0o755)
    variables = {
        "CARGO_ZIGBUILD_PYTHON_PATH": sys.executable,
        "CARGO_BUILD_TARGET": target,
        "CC": str(compiler),
        f"CARGO_TARGET_{target.upper().replace('-', '_')}_LINKER": str(compiler),
    }
    return Build(f"manylinux_{GLIBC.replace('.', '_')}_{processor}", variables)


def for_macos() -> Build:
    """A Python for both processors would tag the wheel for both."""
    processor = platform.machine()
    variables = {"MACOSX_DEPLOYMENT_TARGET": MACOS[processor], "ARCHFLAGS": f"-arch {processor}"}
    return Build(f"macosx_{MACOS[processor].replace('.', '_')}_{processor}", variables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", nargs="?", default="dist")
    out_dir = parser.parse_args().out_dir
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        build = Build()
        if platform.system() == "Linux":
            build = for_linux(scratch)
        elif platform.system() == "Darwin":
            build = for_macos()
        if build.platform_tag:
            (scratch / "tag.cfg").write_text(f"[bdist_wheel]\nplat_name = {build.platform_tag}\n")
            build.variables["DIST_EXTRA_CONFIG"] = str(scratch / "tag.cfg")
        command: list[str | Path] = [sys.executable, "-m", "build", "--outdir", out_dir, ROOT]
        sys.exit(subprocess.call(command, env=os.environ | build.variables))


if __name__ == "__main__":
    main()
