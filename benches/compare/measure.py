"""Downloading wheels and timing commands."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
TRUEWHEEL = ROOT / "target/release/truewheel"
WHEELS = ROOT / "target/published"

RUNS = 3

Command = Sequence[str | Path]
# The figures of each row, by its label.
Table = dict[str, list[float]]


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


def download_for(pin: str, python: str, platform: str, *more_options: str) -> list[Path]:
    """The wheel for another machine, fetched once. The list is empty if the release has none."""
    folder = WHEELS / f"{python}-{platform}" / pin
    if not folder.exists():
        options = ["--no-deps", "--only-binary=:all:", f"--platform={platform}", f"--python-version={python}"]
        run([tool("pip"), "download", *options, *more_options, "-d", folder, pin], allowed=(0, 1))
        folder.mkdir(parents=True, exist_ok=True)
    return list(folder.glob("*.whl"))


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


def processor_seconds(*arguments: str | Path) -> float:
    """Of all threads, in the program and in the kernel."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run([TRUEWHEEL, *arguments])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def theirs(name: str, *arguments: str | Path) -> float:
    return best_seconds(lambda _: [tool(name), *arguments], rounds=2, allowed=(0, 1))


def peak_mebibytes(*arguments: str | Path) -> float:
    """Measured from a fresh Python, since a child's peak starts at its parent's."""
    script = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run([sys.executable, "-S", "-c", script, TRUEWHEEL, *arguments])) / 1024


def python_seconds(setup: str, statement: str, argument: Path, rounds: int = 2) -> float:
    """The shortest time of a statement, without interpreter start and imports. `path` is the argument."""
    timing = f"print(min(timeit.repeat(lambda: {statement}, number=1, repeat={rounds})))"
    script = f"import sys, timeit; path = sys.argv[1]\n{setup}\n{timing}"
    return float(run([sys.executable, "-c", script, argument]))


def medians(labels: Iterable[str], measure_row: Callable[[str], list[float]]) -> Table:
    """Measures a whole table several times, and gives the median of each figure."""
    samples: dict[str, list[list[float]]] = {label: [] for label in labels}
    for _ in range(RUNS):
        for label, rows in samples.items():
            rows.append(measure_row(label))
    return {label: [median(column) for column in zip(*rows, strict=True)] for label, rows in samples.items()}


def milliseconds(*times: float) -> list[float]:
    return [seconds * 1000 for seconds in times]


def ratios(table: Table, column: int, to: int) -> list[float]:
    return [row[column] / row[to] for row in table.values()]


def print_figures(header: Sequence[str], table: Table) -> None:
    rows = ([label.replace("==", " "), *(f"{figure:,.0f}" for figure in row)] for label, row in table.items())
    print_table(header, rows)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
