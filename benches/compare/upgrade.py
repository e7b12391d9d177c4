"""Times `review` of a real upgrade from a slow index on loopback, beside `pip download` and the type checker ty."""

import hashlib
import json
import os
import re
import tempfile
import threading
import time
import venv
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

from measure import (
    ROOT,
    TRUEWHEEL,
    Command,
    best_seconds,
    download,
    download_for,
    medians,
    milliseconds,
    peak_mebibytes,
    print_figures,
    ratios,
    run,
    tool,
)

DELAY_SECONDS = 0.05
PYTHON = "3.11"
# A native package also gets its wheels for these machines, as far as it has them.
OTHER_MACHINES = [
    *(("3.11", f"{system}_aarch64") for system in ("manylinux2014", "musllinux_1_1", "musllinux_1_2")),
    *(("3.11", platform) for platform in ("musllinux_1_1_x86_64", "musllinux_1_2_x86_64", "win32")),
    *(
        (python, platform)
        for python in ("3.10", "3.11")
        for platform in ("macosx_14_0_arm64", "macosx_14_0_x86_64", "manylinux2014_x86_64", "win_amd64")
    ),
]


def project_of(wheel: Path) -> str:
    return re.sub(r"[-_.]+", "-", wheel.name.split("-")[0]).lower()


def pin_of(wheel: Path) -> str:
    return f"{project_of(wheel)}=={wheel.name.split('-')[1]}"


def release_of(wheel: Path) -> list[Path]:
    """The wheel, and for a native one the wheels of its release for other machines."""
    machines = [] if wheel.name.endswith("-any.whl") else OTHER_MACHINES
    others = (other for machine in machines for other in download_for(pin_of(wheel), *machine))
    return list({it.name: it for it in (wheel, *others) if it == wheel or not it.name.endswith("-any.whl")}.values())


def sha256(wheel: Path) -> str:
    return hashlib.sha256(wheel.read_bytes()).hexdigest()


def sides() -> tuple[list[Path], list[Path]]:
    lines = Path(__file__).with_name("upgrades.txt").read_text().splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    old, new = ([download(f"{row[0]}=={row[side]}", PYTHON) for row in rows if row[side] != "-"] for side in (1, 2))
    return old, new


@contextmanager
def slow_index(wheels: list[Path]) -> Iterator[str]:
    files = {f"/files/{wheel.name}": wheel.read_bytes() for wheel in wheels}
    pages: dict[str, list[object]] = {}
    for wheel in {it.name: it for it in wheels}.values():
        link = {"filename": wheel.name, "url": f"/files/{wheel.name}", "hashes": {"sha256": sha256(wheel)}}
        pages.setdefault(f"/simple/{project_of(wheel)}/", []).append(link)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            time.sleep(DELAY_SECONDS)
            if self.path in files:
                kind, body = "application/octet-stream", files[self.path]
            else:
                page = {"meta": {"api-version": "1.0"}, "name": self.path.split("/")[2], "files": pages[self.path]}
                kind, body = "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()
            if asked := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or ""):
                first, last = int(asked[1]), min(int(asked[2]), len(body) - 1)
                self.send_response(206)
                self.send_header("Content-Range", f"bytes {first}-{last}/{len(body)}")
                body = body[first : last + 1]
            else:
                self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/simple"
        server.shutdown()


def write_lock(path: Path, wheels: list[Path]) -> Path:
    hashes = (" ".join(f"--hash=sha256:{sha256(it)}" for it in release_of(wheel)) for wheel in wheels)
    path.write_text("".join(f"{pin_of(wheel)} {own}\n" for wheel, own in zip(wheels, hashes, strict=True)))
    return path


def unpack(wheels: list[Path], folder: Path) -> Path:
    for wheel in wheels:
        zipfile.ZipFile(wheel).extractall(folder)
    return folder


def ty_seconds(wheels: list[Path]) -> float:
    """Checks all packages of one side. To learn what an upgrade breaks, one runs this on both and compares."""
    with tempfile.TemporaryDirectory() as name:
        site, environment = unpack(wheels, Path(name, "site")), Path(name, "empty")
        venv.create(environment)
        options: Command = ["--project", site, "--python", environment, "--output-format", "concise", "--exit-zero"]
        return best_seconds(lambda _: [tool("ty"), "check", *options, site], rounds=2)


def measure_growth(command: Command, application: Path) -> None:
    """The project is made of copies of one package's source, so that each tenth has the same uses."""

    def seconds(copies: int) -> float:
        with tempfile.TemporaryDirectory() as name:
            for copy in range(copies):
                unpack([application], Path(name, f"part{copy}"))
            return best_seconds(lambda _: [*command, "--code", name], rounds=3)

    table = medians(["review"], lambda _: milliseconds(seconds(2), seconds(20)))
    print_figures(["Command", "A project of 2 copies of celery", "Of 20 copies"], table)


def measure(wheels: tuple[list[Path], list[Path]], index: str, folder: Path) -> None:
    locks = [write_lock(folder / name, side) for name, side in zip(("old.txt", "new.txt"), wheels, strict=True)]
    warm_cache = folder / "cache"
    # With code beside the lock, removals that nothing uses are counted as in a real project.
    (folder / "app.py").write_text("import flask\n")

    def review_with(cache: Path) -> Command:
        return [TRUEWHEEL, "review", *locks, "--index-url", index, "--cache-dir", cache]

    def pip(lock: Path) -> float:
        options = ["--no-deps", "--only-binary=:all:", "--no-cache-dir", "--disable-pip-version-check", "-i", index]
        return best_seconds(lambda folder: [tool("pip"), "download", *options, "-r", lock, "-d", folder], rounds=1)

    def row(_label: str) -> list[float]:
        cold = best_seconds(review_with, rounds=3)
        warm = best_seconds(lambda _: review_with(warm_cache), rounds=3)
        peaks = []
        for form in ("text", "html"):
            with tempfile.TemporaryDirectory() as cache:
                peaks.append(peak_mebibytes(*review_with(Path(cache))[1:], "--format", form))
        return [*milliseconds(cold, warm, sum(map(pip, locks)), sum(map(ty_seconds, wheels))), *peaks]

    (ROOT / "target/review.txt").write_text(run(review_with(warm_cache)))
    table = medians(["review"], row)
    print_figures(["Command", "Empty cache", "Warm cache", "`pip download`", "ty", "Peak MiB", "As HTML"], table)
    print(f"{ratios(table, 2, to=0)[0]:.1f} times as fast; the review is in target/review.txt\n")
    measure_growth(review_with(warm_cache), next(wheel for wheel in wheels[1] if project_of(wheel) == "celery"))


def review() -> None:
    old, new = sides()
    served = [it for wheel in old + new for it in release_of(wheel)]
    without_settings = {name: value for name, value in os.environ.items() if not re.match(r"(?i)pip_|\w+_proxy", name)}
    with (
        slow_index(served) as index,
        tempfile.TemporaryDirectory() as name,
        mock.patch.dict(os.environ, without_settings | {"PIP_CONFIG_FILE": os.devnull}, clear=True),
    ):
        measure((old, new), index, Path(name))
