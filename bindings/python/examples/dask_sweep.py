"""Verifies a mirror on a Dask cluster, whose workers all see it at the same path. It prints the JSON of `verify`.

python dask_sweep.py MIRROR SCHEDULER_ADDRESS > sweep.jsonl
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import truewheel
from distributed import Client


def by_project(mirror: Path) -> list[list[Path]]:
    """The wheels of a release are compared with each other, so one task has to get them all."""
    projects = defaultdict(list)
    for wheel in sorted(mirror.rglob("*.whl")):
        projects[re.sub(r"[_.]+", "_", wheel.name.partition("-")[0]).lower()].append(wheel)
    return list(projects.values())


def verify_project(wheels: list[Path]) -> truewheel.Reports:
    # Dask gives each task one thread. The verdict must not depend on the folder in which a worker runs.
    return truewheel.verify_all(*wheels, jobs=1, no_config=True)


def sweep(client: Client, mirror: Path) -> Iterator[truewheel.Report]:
    """The tasks change nothing, so Dask can repeat those of a worker that is lost."""
    for future in client.map(verify_project, by_project(mirror), pure=False):
        yield from future.result()


def main() -> None:
    outcomes = set()
    with Client(sys.argv[2]) as client:
        for report in sweep(client, Path(sys.argv[1]).resolve()):
            print(json.dumps(report.to_dict()))
            outcomes.add(report.outcome)
    sys.exit(2 if not outcomes or "incomplete" in outcomes else int("failed" in outcomes))


if __name__ == "__main__":
    main()
