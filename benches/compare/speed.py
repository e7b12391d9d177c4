"""Prints the tables of docs/performance.md and draws its chart. It needs Linux, git, unzip and Chromium."""

import argparse
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from statistics import geometric_mean, median

from chart import draw
from measure import (
    ROOT,
    TRUEWHEEL,
    WHEELS,
    best_seconds,
    download,
    medians,
    milliseconds,
    ours,
    peak_mebibytes,
    print_figures,
    processor_seconds,
    python_seconds,
    ratios,
    run,
    theirs,
    tool,
)
from page import page
from upgrade import review

VERIFIED = [
    "pulumi-alicloud==3.60.0",
    "Django==5.1.4",
    "ansible==10.7.0",
    "botocore==1.35.99",
    "numpy==2.2.6",
    "polars==1.17.1",
    "pyarrow==18.1.0",
    "scipy==1.15.3",
]
PAIRS = {"pulumiverse-scaleway": ("1.30.0a1750140900", "1.31.0"), "pulumi-alicloud": ("3.60.0", "3.60.0a1720848019")}
UPGRADES = {
    "werkzeug": ("2.3.8", "3.0.0"),
    "jinja2": ("3.0.3", "3.1.0"),
    "urllib3": ("1.26.20", "2.0.2"),
    "httpx": ("0.27.2", "0.28.0"),
    "itsdangerous": ("2.0.1", "2.1.0"),
}
GRIFFE = """import sys, griffe
old, new = (griffe.load(sys.argv[1], search_paths=[folder], allow_inspection=False) for folder in sys.argv[2:])
list(griffe.find_breaking_changes(old, new))"""
PEERS = {
    "from wheel.wheelfile import WheelFile": "[len(w.read(n)) for w in [WheelFile(path)] for n in w.namelist()]",
    "from installer.sources import WheelFile; import zipfile": "WheelFile(zipfile.ZipFile(path)).validate_record()",
    "from distlib.wheel import Wheel": "Wheel(path).verify()",
}


def verify_row(pin: str) -> list[float]:
    wheel = download(pin)
    options = ["--no-cache", "--no-deps", "--no-index", "--python", sys.executable, "--python-version=3.12"]
    own = ours("verify", wheel)
    floor = float(run([ROOT / "target/release/examples/floor", wheel]))
    peer = min(python_seconds(setup, statement, wheel) for setup, statement in PEERS.items())
    uv = best_seconds(lambda folder: [tool("uv"), "pip", "install", *options, "--target", folder, wheel], rounds=2)
    return [*milliseconds(own, floor, peer, uv), peak_mebibytes("verify", "-j2", wheel)]


def verify() -> None:
    table = medians(VERIFIED, verify_row)
    print_figures(["Wheel", "truewheel", "Floor", "Best peer", "uv install", "Peak MiB"], table)
    ahead = geometric_mean(ratios(table, 2, to=0))
    over = geometric_mean(ratios(table, 0, to=1))
    print(f"{ahead:.1f} times as fast as the best peer, {over:.2f} times the floor\n")
    draw(table)


def threads_row(pin: str) -> list[float]:
    """The two take turns, so that a busy moment meets both."""
    wheel = download(pin)
    pairs = [[processor_seconds("verify", wheel, jobs) for jobs in ("-j2", "-j16")] for _ in range(7)]
    times = (median(column) for column in zip(*pairs, strict=True))
    return [*milliseconds(*times), peak_mebibytes("verify", "-j16", wheel)]


def threads() -> None:
    table = medians(VERIFIED, threads_row)
    print_figures(["Wheel", "`--jobs 2`", "`--jobs 16`", "Peak MiB with 16"], table)
    print(f"At most {max(ratios(table, 1, to=0)):.2f} times the processor time\n")


def python_row(pin: str) -> list[float]:
    wheel = download(pin)
    rust_times, python_times = [], []
    for _ in range(3):
        rust_times.append(float(run([ROOT / "target/release/examples/in-process", wheel])))
        python_times.append(python_seconds("import truewheel", "truewheel.verify(path)", wheel, rounds=5))
    return milliseconds(min(rust_times), min(python_times))


def python() -> None:
    """The package that is installed beside this Python, and the library. Neither time has a process's start."""
    table = medians(VERIFIED, python_row)
    print_figures(["Wheel", "Rust", "Python"], table)
    print(f"{geometric_mean(ratios(table, 1, to=0)):.2f} times as long\n")


def check_row(pin: str) -> list[float]:
    wheel = download(pin)
    own = ours("check", "--no-strict", wheel)
    peers = theirs("twine", "check", wheel) + theirs("check-wheel-contents", wheel)
    return [*milliseconds(own, peers), peak_mebibytes("check", "--no-strict", wheel)]


def check() -> None:
    table = medians(VERIFIED, check_row)
    print_figures(["Wheel", "`check`", "twine and check-wheel-contents", "Peak MiB"], table)
    print(f"{geometric_mean(ratios(table, 1, to=0)):.1f} times as fast\n")


def large() -> None:
    wheel = download("torch==2.5.1")

    def row(command: str) -> list[float]:
        # One module of this release really has a broken import.
        arguments: list[str | Path] = [command, "--no-strict", "--allow=import-broken", "-j2", wheel]
        return [*milliseconds(ours(*arguments, rounds=1)), peak_mebibytes(*arguments)]

    print_figures(["On torch 2.5.1", "Time", "Peak MiB"], medians(["verify", "check"], row))


def inspect_and_repair_row(pin: str) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(shutil.copy(download(pin), scratch))
        with zipfile.ZipFile(wheel, "a") as archive:
            archive.writestr("unlisted.txt", "x")
        repair = best_seconds(lambda folder: [TRUEWHEEL, "repair", wheel, "--accept-all", "--out-dir", folder])
        return milliseconds(ours("inspect", download(pin)), repair)


def inspect_and_repair() -> None:
    table = medians(["Django==5.1.4", "numpy==2.2.6"], inspect_and_repair_row)
    print_figures(["Wheel", "`inspect`", "`repair`"], table)


def diff_row(name: str) -> list[float]:
    old, new = (download(f"{name}=={version}") for version in PAIRS[name])
    script = 'cd "$0" && unzip -q "$1" -d a && unzip -q "$2" -d b && git diff --no-index a b'
    baseline = best_seconds(lambda folder: ["sh", "-c", script, folder, old, new], rounds=3, allowed=(1,))
    peak = max(peak_mebibytes("diff", old, new, "--format", form) for form in ("patch", "text"))
    return [*milliseconds(ours("diff", old, new, "--format", "patch"), ours("diff", old, new), baseline), peak]


def diff() -> None:
    header = ["Pair", "`--format patch`", "Folded text", "unzip and `git diff`", "Peak MiB"]
    print_figures(header, medians(PAIRS, diff_row))


def api_row(name: str) -> list[float]:
    """Ours, and griffe's on wheels that are unpacked already."""
    wheels = [download(f"{name}=={version}") for version in UPGRADES[name]]
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
        for wheel, folder in zip(wheels, (old, new), strict=True):
            run(["unzip", "-q", wheel, "-d", folder])
        peer = best_seconds(lambda _: [sys.executable, "-c", GRIFFE, name, old, new], rounds=2)
    return milliseconds(ours("diff", *wheels, "--format", "json"), peer)


def api() -> None:
    table = medians(UPGRADES, api_row)
    labelled = {f"{name} {' to '.join(UPGRADES[name])}": row for name, row in table.items()}
    print_figures(["Upgrade", "`diff --format json`", "griffe"], labelled)
    print(f"{geometric_mean(ratios(table, 1, to=0)):.0f} times as fast\n")


def everyday() -> None:
    """A folder of small wheels, and the environment that they make."""
    folder = WHEELS / "everyday"
    run([tool("pip"), "download", "--no-deps", "--only-binary=:all:", "-r", "tests/published.txt", "-d", folder])
    wheels = sorted(folder.glob("*.whl"))
    with tempfile.TemporaryDirectory() as environment:
        run([sys.executable, "-m", "venv", "--without-pip", environment])
        run([tool("pip"), "--python", f"{environment}/bin/python", "install", "--no-index", "--no-deps", *wheels])
        site = next(Path(environment).glob("lib/python*/site-packages"))
        statement = "[d.check_installed_files() for d in DistributionPath([path]).get_distributions()]"

        def row(command: str) -> list[float]:
            arguments: list[str | Path]
            if command == "verify":
                arguments = ["verify", folder]
                peer = ours(*arguments, "--jobs", "1", rounds=5)
            elif command == "audit --no-bytecode":
                arguments = ["audit", environment, "--no-bytecode"]
                peer = python_seconds("from distlib.database import DistributionPath", statement, site)
            else:
                arguments = ["audit", environment]
                peer = best_seconds(lambda _: [sys.executable, "-m", "compileall", "-f", "-j0", "-q", site], rounds=1)
            own = ours(*arguments, rounds=1 if command == "audit" else 9)
            return [*milliseconds(own, peer), peak_mebibytes(*arguments)]

        table = medians(["verify", "audit --no-bytecode", "audit"], row)
    print_figures(["Command", "Time", "`--jobs 1`, distlib, compileall", "Peak MiB"], table)


def main() -> None:
    in_order = (verify, threads, python, check, large, inspect_and_repair, diff, api, review, page, everyday)
    parts = {part.__name__: part for part in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run just this part; `large` downloads 906 MB")
    chosen = parser.parse_args().only or parts
    run(["cargo", "build", "--release", "--locked", "--bins", "--example", "floor", "--example", "in-process"])
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
