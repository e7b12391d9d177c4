"""Downloading wheels and timing commands."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TRUEWHEEL = ROOT / "target/release/truewheel"
WHEELS = ROOT / "target/published"

Command = Sequence[str | Path]


def tool(name: str) -> Path:
    """A program from benches/requirements.txt, installed beside this Python."""
    return Path(sys.executable).with_name(name)


def run(command: Command, allowed: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=ROOT, check=False)
    if done.returncode not in allowed:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def download(pin: str, python: str = "3.12") -> Path:
    """The Linux x86-64 wheel of `name==version`, fetched once."""
    folder = WHEELS / python / pin
    if not any(folder.glob("*.whl")):
        platforms = [
            "--platform=manylinux2014_x86_64",
            "--platform=manylinux_2_28_x86_64",
            f"--python-version={python}",
        ]
        run([tool("pip"), "download", "--no-deps", "--only-binary=:all:", *platforms, "-d", folder, pin])
    return next(folder.glob("*.whl"))


def best_seconds(command: Callable[[Path], Command], rounds: int = 7, allowed: tuple[int, ...] = (0,)) -> float:
    """The shortest time of a whole process. Each round gets an empty folder, whose removal is not timed."""
    times = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            status = subprocess.call(command(Path(folder)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
            if status not in allowed:
                sys.exit(f"{command(Path(folder))} exited with {status}")
    return min(times)


def ours(*arguments: str | Path, rounds: int = 9) -> float:
    return best_seconds(lambda _: [TRUEWHEEL, *arguments], rounds)


def theirs(name: str, *arguments: str | Path) -> float:
    return best_seconds(lambda _: [tool(name), *arguments], rounds=3, allowed=(0, 1))


def peak_mebibytes(*arguments: str | Path) -> float:
    """Measured from a fresh Python, since a child's peak starts at its parent's."""
    script = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run([sys.executable, "-S", "-c", script, TRUEWHEEL, *arguments])) / 1024


def python_seconds(setup: str, statement: str, argument: Path, rounds: int = 3) -> float:
    """The shortest time of a statement, without interpreter start and imports. `path` is the argument."""
    timing = f"print(min(timeit.repeat(lambda: {statement}, number=1, repeat={rounds})))"
    script = f"import sys, timeit; path = sys.argv[1]\n{setup}\n{timing}"
    return float(run([sys.executable, "-c", script, argument]))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
