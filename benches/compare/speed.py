"""Prints the tables of docs/performance.md and draws its chart. It needs Linux, git and unzip."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from matplotlib import rc_context
from matplotlib.figure import Figure
from measure import (
    ROOT,
    WHEELS,
    best_seconds,
    download,
    ours,
    peak_mebibytes,
    print_table,
    python_seconds,
    run,
    theirs,
    tool,
)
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


def milliseconds(*times: float) -> list[str]:
    return [f"{seconds * 1000:,.0f}" for seconds in times]


def verify_times(wheel: Path) -> list[float]:
    """Ours, the floor, the best peer and uv."""
    install = [
        "pip",
        "install",
        "--no-cache",
        "--no-deps",
        "--no-index",
        "--python",
        sys.executable,
        "--python-version=3.12",
    ]
    return [
        ours("verify", wheel),
        float(run([ROOT / "target/release/examples/floor", wheel])),
        min(python_seconds(setup, statement, wheel) for setup, statement in PEERS.items()),
        best_seconds(lambda folder: [tool("uv"), *install, "--target", folder, wheel], rounds=3),
    ]


def verify() -> None:
    times = {pin: verify_times(download(pin)) for pin in VERIFIED}
    rows = (
        [pin.replace("==", " "), *milliseconds(*row), f"{peak_mebibytes('verify', '-j2', download(pin)):.0f}"]
        for pin, row in times.items()
    )
    print_table(["Wheel", "truewheel", "Floor", "Best peer", "uv install", "Peak MiB"], rows)
    ahead = geometric_mean(peer / own for own, _, peer, _ in times.values())
    over = geometric_mean(own / floor for own, floor, _, _ in times.values())
    share = max(own / uv for own, _, _, uv in times.values())
    print(f"{ahead:.1f} times as fast as the best peer, {over:.2f} times the floor, at most {share:.0%} of uv's time\n")
    draw(times)


def draw(times: dict[str, list[float]]) -> None:
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    axes = figure.subplots()
    for offset, (column, label) in enumerate(
        [(0, "truewheel"), (3, "uv install (checks no hash)"), (2, "best Python verifier")]
    ):
        places = [index + 0.27 * (offset - 1) for index in range(len(times))]
        axes.bar_label(
            axes.bar(places, [row[column] / row[1] for row in times.values()], 0.27, label=label), fmt="%.1f", size=8
        )
    axes.set_xticks(range(len(times)), [pin.split("==")[0].removeprefix("pulumi-") for pin in times])
    axes.set_ylabel("Time as a multiple of the floor")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}):
        figure.savefig(ROOT / "docs/performance.svg", metadata={"Date": None, "Creator": None})


def check() -> None:
    rows = []
    ratios = []
    for pin in VERIFIED:
        wheel = download(pin)
        own = ours("check", "--no-strict", wheel)
        peers = theirs("twine", "check", wheel) + theirs("check-wheel-contents", wheel)
        peak = peak_mebibytes("check", "--no-strict", wheel)
        rows.append([pin.replace("==", " "), *milliseconds(ours("verify", wheel), own, peers), f"{peak:.0f}"])
        ratios.append(peers / own)
    print_table(["Wheel", "`verify`", "`check`", "twine and check-wheel-contents", "Peak MiB"], rows)
    print(f"{geometric_mean(ratios):.1f} times as fast\n")


def python() -> None:
    """The package that is installed beside this Python, and the library. Neither time has a process's start."""
    rows = []
    ratios = []
    for pin in VERIFIED:
        wheel = download(pin)
        rust_times, python_times = [], []
        for _ in range(5):
            rust_times.append(float(run([ROOT / "target/release/examples/in-process", wheel])))
            python_times.append(python_seconds("import truewheel", "truewheel.verify(path)", wheel, rounds=5))
        rows.append([pin.replace("==", " "), *milliseconds(min(rust_times), min(python_times))])
        ratios.append(min(python_times) / min(rust_times))
    print_table(["Wheel", "Rust", "Python"], rows)
    print(f"{geometric_mean(ratios):.2f} times as long, and at most {max(ratios):.2f}\n")


def large() -> None:
    wheel = download("torch==2.5.1")
    print(f"torch 2.5.1: {ours('verify', wheel, rounds=2):.1f} s, {peak_mebibytes('verify', '-j2', wheel):.0f} MiB")
    print(f"check: {peak_mebibytes('check', '--no-strict', wheel):.0f} MiB\n")


def diff_row(name: str, old: Path, new: Path) -> list[str]:
    script = 'cd "$0" && unzip -q "$1" -d a && unzip -q "$2" -d b && git diff --no-index a b'
    baseline = best_seconds(lambda folder: ["sh", "-c", script, folder, old, new], rounds=3, allowed=(1,))
    peak = max(peak_mebibytes("diff", old, new, "--format", form) for form in ("patch", "text"))
    return [
        name,
        *milliseconds(ours("diff", old, new, "--format", "patch"), ours("diff", old, new), baseline),
        f"{peak:.0f}",
    ]


def diff() -> None:
    rows: Iterator[list[str]] = (
        diff_row(name, download(f"{name}=={old}"), download(f"{name}=={new}")) for name, (old, new) in PAIRS.items()
    )
    print_table(["Pair", "`--format patch`", "Folded text", "unzip and `git diff`", "Peak MiB"], rows)


def api_times(name: str, wheels: list[Path]) -> tuple[float, float]:
    """Ours, and griffe's on wheels that are unpacked already."""
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
        for wheel, folder in zip(wheels, (old, new), strict=True):
            run(["unzip", "-q", wheel, "-d", folder])
        peer = best_seconds(lambda _: [sys.executable, "-c", GRIFFE, name, old, new], rounds=3)
    return ours("diff", *wheels, "--format", "json"), peer


def api() -> None:
    rows = []
    ratios = []
    for name, versions in UPGRADES.items():
        own, peer = api_times(name, [download(f"{name}=={version}") for version in versions])
        rows.append([f"{name} {' to '.join(versions)}", *milliseconds(own, peer)])
        ratios.append(peer / own)
    print_table(["Upgrade", "`diff --format json`", "griffe"], rows)
    print(f"{geometric_mean(ratios):.0f} times as fast\n")


def everyday() -> None:
    """A folder of small wheels, and the environment that they make."""
    folder = WHEELS / "everyday"
    run([tool("pip"), "download", "--no-deps", "--only-binary=:all:", "-r", "tests/published.txt", "-d", folder])
    wheels = sorted(folder.glob("*.whl"))
    together, alone = ours("verify", folder), ours("verify", folder, "--jobs", "1")
    print(f"{len(wheels)} wheels: {together * 1000:.0f} ms, {alone / together:.2f} times as fast as --jobs 1")
    with tempfile.TemporaryDirectory() as environment:
        run([sys.executable, "-m", "venv", "--without-pip", environment])
        run([tool("pip"), "--python", f"{environment}/bin/python", "install", "--no-index", "--no-deps", *wheels])
        site = next(Path(environment).glob("lib/python*/site-packages"))
        statement = "[d.check_installed_files() for d in DistributionPath([path]).get_distributions()]"
        own, peer = (
            ours("audit", environment),
            python_seconds("from distlib.database import DistributionPath", statement, site),
        )
        peak = peak_mebibytes("audit", environment)
        print(f"audit: {own * 1000:.0f} ms, {peer / own:.1f} times as fast as distlib, {peak:.0f} MiB")
        compiling = best_seconds(lambda _: [sys.executable, "-m", "compileall", "-f", "-j0", "-q", site], rounds=3)
        own = ours("audit", environment, "--bytecode", sys.executable, rounds=3)
        print(f"audit --bytecode: {own * 1000:.0f} ms, {own / compiling:.2f} of the time of compileall\n")


def main() -> None:
    parts = {part.__name__: part for part in (verify, python, check, large, diff, api, review, everyday)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run just this part; `large` downloads 906 MB")
    chosen = parser.parse_args().only or parts
    run(["cargo", "build", "--release", "--locked", "--bins", "--example", "floor", "--example", "in-process"])
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
