"""Has real pip and uv install generated wheels, and compares what they did with truewheel's verdict.

A wheel that passes `--strict` must install with both, to the same files. One that gets
`installers-differ` must not.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

import inputs
import odd_wheels
from odd_wheels import Wheel
from pip._internal.commands import create_command
from uv import find_uv_bin

MARKERS_IN_A_WHEEL = 50
INSTALLERS_OWN = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", ".lock"}

# The content of each installed file by its path, or `None` after a refusal.
Installed = dict[str, str] | None


@dataclass
class Trial:
    path: Path
    dependencies: Path


def comparable(prefix: Path) -> Installed:
    """Leaves out what each installer is free to write in its own way."""
    files = {}
    for path in prefix.rglob("*"):
        if path.is_file() and path.name not in INSTALLERS_OWN:
            name = re.sub(r"^include/.*?demo/", "include/", path.relative_to(prefix).as_posix())
            text = path.read_text()
            is_command = "sys.exit(" in text
            files[name] = str(re.findall(r"from .*|sys\.exit.*", text)) if is_command else text.partition("\n")[2]
    return files


def with_pip(arguments: list[str]) -> bool:
    """In a fork, which spares each wheel the second that pip takes to load."""
    if (child := os.fork()) == 0:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        try:
            os._exit(PIP.main(["--isolated", "--ignore-installed", "--no-compile", "--no-cache-dir", *arguments]))
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def with_uv(arguments: list[str]) -> bool:
    command = [find_uv_bin(), "pip", "install", "--no-config", "--no-cache", "--python", sys.executable]
    return subprocess.run([*command, *arguments], capture_output=True, env={}).returncode == 0


def disagreement(trial: Trial) -> str | None:
    """uv unpacks downloads, and files whose hash it checks, with other code than plain files."""
    pins = trial.path.with_name("requirements.txt")
    pins.write_text(f"{trial.path} --hash=sha256:{hashlib.sha256(trial.path.read_bytes()).hexdigest()}")
    ways = {"pip": (with_pip, trial.path), "uv": (with_uv, trial.path), "uv with a hash": (with_uv, f"-r{pins}")}
    results: dict[str, Installed] = {}
    for name, (install, source) in ways.items():
        with tempfile.TemporaryDirectory() as prefix:
            arguments = ["--no-index", "--find-links", str(trial.dependencies), "--prefix", prefix, str(source)]
            results[name] = comparable(Path(prefix)) if install(arguments) else None
    for name, files in results.items():
        if files is None:
            return f"{name} refuses it"
        if differences := files.items() ^ (results["pip"] or {}).items():
            return f"pip and {name} differ in {sorted({path for path, _ in differences if 'dist-info' not in path})}"
    return None


def rules_broken(truewheel: Path, wheels: list[Wheel], folder: Path) -> list[set[str]]:
    paths = [wheel.write(folder / str(number)) for number, wheel in enumerate(wheels)]
    command = [str(truewheel), "verify", "--no-config", "--format", "json", "--allow", "release-inconsistent"]
    output = subprocess.run([*command, *paths], stdout=subprocess.PIPE).stdout
    reports = [json.loads(line) for line in output.splitlines()]
    assert len(reports) == len(wheels)
    return [{finding["rule"] for finding in report["findings"] if finding["level"] != "note"} for report in reports]


def wheels_of_passing_markers(truewheel: Path, markers: list[str], folder: Path) -> list[Wheel]:
    """Each marker of a wheel decides on a dependency of its own."""
    alone = [Wheel(fields=[f"Requires-Dist: dep; {marker}"]) for marker in markers]
    verdicts = rules_broken(truewheel, alone, folder)
    passing = [marker for marker, rules in zip(markers, verdicts, strict=True) if not rules]
    print(f"{len(passing)} of {len(markers)} generated markers pass")
    wheels = []
    for start in range(0, len(passing), MARKERS_IN_A_WHEEL):
        some = passing[start : start + MARKERS_IN_A_WHEEL]
        wheels.append(Wheel(fields=[f"Requires-Dist: dep{number}; {marker}" for number, marker in enumerate(some)]))
    return wheels


def install_all(wheels: list[Wheel], folder: Path) -> list[str | None]:
    dependencies = folder / "dependencies"
    for name in ["dep", *(f"dep{number}" for number in range(MARKERS_IN_A_WHEEL))]:
        Wheel(name=name).write(dependencies)
    trials = [Trial(wheel.write(folder / str(number)), dependencies) for number, wheel in enumerate(wheels)]
    with multiprocessing.get_context("fork").Pool() as pool:
        return pool.map(disagreement, trials, chunksize=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truewheel", type=Path, help="the binary")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20, help="generated wheels, and fifties of markers")
    args = parser.parse_args()
    random = Random(args.seed)
    markers = [inputs.likely_marker(random, 1) for _ in range(args.count * MARKERS_IN_A_WHEEL)]
    # On this one the two agree or not by the kernel's name, of which a wheel says nothing.
    markers = [marker for marker in markers if "platform_release" not in marker]

    with tempfile.TemporaryDirectory() as scratch:
        sound = list(odd_wheels.sound(random, args.count))
        sound += wheels_of_passing_markers(args.truewheel, markers, Path(scratch, "markers"))
        wheels = [*sound, *odd_wheels.differing()]
        verdicts = rules_broken(args.truewheel, wheels, Path(scratch, "verified"))
        results = install_all(wheels, Path(scratch, "installed"))

    wrong = 0
    for number, (wheel, rules, result) in enumerate(zip(wheels, verdicts, results, strict=True)):
        is_right = not rules and not result if number < len(sound) else "installers-differ" in rules and result
        if not is_right:
            wrong += 1
            print(f"{wheel}\n  truewheel:  {sorted(rules) or 'passes'}\n  installers: {result or 'agree'}")
    print(f"{len(sound)} wheels that should pass, {len(wheels) - len(sound)} that should not; {wrong} wrong")
    return int(wrong > 0)


PIP = create_command("install")

if __name__ == "__main__":
    sys.exit(main())
