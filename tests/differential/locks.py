"""Has real pip and uv install from generated locks, and compares what they took with what `review` examined.

Each wheel that an installer takes must be one that the review examined. If one takes an sdist, the review must
raise `wheel-missing`. A review may also refuse a lock, but only a few.

A review examines one wheel of a release. Where pip and uv take different ones, that must be pip's for a requirements
file, and uv's for pylock.toml.
"""

import argparse
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import odd_locks
from installers import with_pip
from odd_locks import BUILT, Case
from uv import find_uv_bin

# Of the installs that took a file, at most this share may end in a refusal.
MOST_REFUSED = 0.25
# At least this share of all installs must take a file, or the locks test nothing.
LEAST_INSTALLED = 0.5


@dataclass
class Review:
    status: int
    output: str
    alerts: list[dict[str, str]]

    def has(self, alert: str, words: str = "") -> bool:
        return any(it["alert"] == alert and words in json.dumps(it) for it in self.alerts)


@dataclass
class Result:
    installer: str
    outcome: str
    details: str
    # The number of wheels that it installed.
    wheels: int


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def review(truewheel: Path, case: Case) -> Review:
    machine = ["--platform", odd_locks.PLATFORMS[0], "--python-version", f"3.{sys.version_info.minor}"]
    sides = [case.folder / side / case.lock_name for side in ("old", "new")]
    environment = {**os.environ, "TRUEWHEEL_CACHE_DIR": str(case.folder / "cache")}
    if not case.names_index:
        environment["PIP_INDEX_URL"] = case.index
    command = [truewheel, "review", *sides, *machine, "--format", "json"]
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, env=environment)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    alerts = [alert for report in reports for alert in report["alerts"]]
    summary = [report.get("error") or report.get("reason") or report["outcome"] for report in reports]
    return Review(done.returncode, f"{summary} {done.stderr}", alerts)


def install_with_pip(case: Case, target: Path) -> None:
    options = ["--disable-pip-version-check", "--no-build-isolation", "--no-deps", "--index-url", case.index]
    with_pip([*options, "--prefix", str(target), "-r", case.lock_name])


def install_with_uv(case: Case, target: Path) -> None:
    if case.lock_name == "uv.lock":
        command = ["sync", "--frozen"]
    else:
        command = ["pip", "install", "--prefix", str(target), "-r", case.lock_name]
    if not case.names_index:
        command += ["--default-index", case.index]
    options = ["--no-config", "--no-cache", "--no-build-isolation", "--python", sys.executable]
    environment = {"UV_PROJECT_ENVIRONMENT": str(target), "UV_PYTHON_DOWNLOADS": "never"}
    subprocess.run([find_uv_bin(), *command, *options], capture_output=True, env=environment)


# The installer that a review follows comes first.
INSTALLERS = {
    "requirements.txt": {"pip": install_with_pip, "uv": install_with_uv},
    "pylock.toml": {"uv": install_with_uv, "pip": install_with_pip},
    "uv.lock": {"uv": install_with_uv},
}


def outcome(hooks: list[str], is_built: bool, installer: str, reviewed: Review) -> str:
    if not hooks and not is_built:
        return "not installed"
    if reviewed.status not in (0, 1, 2):
        return "wrong"
    if reviewed.status == 2:
        return "refused"
    is_examined = all(reviewed.has("startup-hook-added", hook) for hook in hooks)
    if is_examined and (not is_built or reviewed.has("wheel-missing")):
        return "sdist reported" if is_built else "examined"
    # These stop the gate without the file, and so count against the same share as exit 2.
    if reviewed.has("wheel-missing") and not reviewed.has("startup-hook-added"):
        return "refused"
    phrases = ("uv would search different locations", "but uv takes")
    is_said_of_uv = any(reviewed.has("source-changed", it) for it in phrases)
    if installer == "uv" and is_said_of_uv:
        return "refused"
    return "wrong"


def try_case(truewheel: Path, case: Case) -> list[Result]:
    reviewed = review(truewheel, case)
    installers = INSTALLERS[case.lock_name]
    os.chdir(case.folder / "new")
    results = []
    for name, install in installers.items():
        (case.folder / BUILT).unlink(missing_ok=True)
        install(case, case.folder / name)
        hooks = [path.name for path in (case.folder / name).rglob("planted_*.pth")]
        is_built = (case.folder / BUILT).exists()
        examined = sorted(set(re.findall(r"planted_\d+\.pth", json.dumps(reviewed.alerts))))
        details = (
            f"{case.folder.name}/new/{case.lock_name}: {name} takes {'the sdist' if is_built else hooks}\n"
            f"  the review examined {examined}, raised {[it['alert'] for it in reviewed.alerts]}: {reviewed.output}"
        )
        results.append(Result(name, outcome(hooks, is_built, name, reviewed), details, len(hooks)))
    [leading, *others] = results
    for result in others:
        if leading.outcome == "examined" and result.outcome == "wrong" and result.wheels == 1:
            result.outcome = "unlike the other installer"
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truewheel", type=Path, help="the binary")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--count", type=int, default=160, help="generated pairs of locks")
    parser.add_argument("--keep", type=Path, help="a new folder in which the cases stay")
    parser.add_argument("--verbose", action="store_true", help="also show what was not examined and is not wrong")
    args = parser.parse_args()
    truewheel = args.truewheel.resolve()
    # No tool may learn of another index than the test's own.
    for name in [name for name in os.environ if re.match(r"(?i)(pip|uv|truewheel)_|\w+_proxy", name)]:
        del os.environ[name]
    os.environ["PIP_CONFIG_FILE"] = os.devnull
    os.environ["PATH"] = str(Path(sys.executable).parent)

    # The workers fork before the server has a thread.
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.get_context("fork").Pool() as pool:
        folder = (args.keep or Path(scratch)).resolve()
        with serving(folder) as url:
            cases = [odd_locks.case(args.seed, it, folder / str(it), f"{url}/{it}") for it in range(args.count)]
            tried = pool.map(partial(try_case, truewheel), cases, chunksize=1)

    results = [result for some in tried for result in some]
    for result in results:
        if result.outcome == "wrong" or (args.verbose and result.outcome in ("refused", "unlike the other installer")):
            print(f"{result.outcome}: {result.details}")
    for installer in ("pip", "uv"):
        own = Counter(result.outcome for result in results if result.installer == installer)
        print(f"{installer}: " + ", ".join(f"{count} {name}" for name, count in sorted(own.items())))
    counts = Counter(result.outcome for result in results)
    installed = len(results) - counts["not installed"]
    print(f"{installed} of {len(results)} installs took a file; {counts['refused']} refused, {counts['wrong']} wrong")
    is_telling = installed >= LEAST_INSTALLED * len(results) and counts["refused"] <= MOST_REFUSED * installed
    return int(counts["wrong"] > 0 or not is_telling)


if __name__ == "__main__":
    sys.exit(main())
