"""Prints the table of docs/comparison.md on broken uses: how many known breaks `review` and ty point to."""

import json
import shutil
import tempfile
import venv
from dataclasses import dataclass
from pathlib import Path

from measure import TRUEWHEEL, Command, download, print_table, run, tool
from upgrade import unpack

# ty reports a call at the argument or at the start of the statement, which may be a few lines apart.
NEARBY_LINES = 5


@dataclass
class Case:
    importer: Path
    old: Path
    new: Path
    path: str
    line: int
    word: str

    @staticmethod
    def parse(row: str) -> "Case":
        python, importer, project, old, new, place, word = row.split()
        wheels = [download(pin, python) for pin in (importer, f"{project}=={old}", f"{project}=={new}")]
        path, line = place.split(":")
        return Case(wheels[0], wheels[1], wheels[2], path, int(line), word)


def alerts_of_truewheel(case: Case, folder: Path) -> list[bool]:
    """Whether each breaking alert is about the known break."""
    for name, wheel in (("old", case.old), ("new", case.new)):
        (folder / name).mkdir()
        shutil.copy(wheel, folder / name)
        shutil.copy(case.importer, folder / name)
    gate = ("import-broken", "use-broken", "use-uncertain")
    output = run([TRUEWHEEL, "review", folder / "old", folder / "new", "--format", "json"])
    alerts = [alert for line in output.splitlines() for alert in json.loads(line)["alerts"] if alert["alert"] in gate]
    return [alert["path"] == case.path and case.word in alert["message"] for alert in alerts]


def new_diagnostics_of_ty(case: Case, folder: Path) -> list[bool]:
    """Whether each line of the importer that has a diagnostic only with the new version is the known break."""
    importer = unpack([case.importer], folder / "importer")
    venv.create(folder / "empty")
    places = []
    for wheel in (case.old, case.new):
        site = unpack([wheel], folder / wheel.name)
        options: Command = ["--python", folder / "empty", "--extra-search-path", site]
        output = run([tool("ty"), "check", "--project", importer, *options, "--output-format=concise", "--exit-zero"])
        rows = (row.removeprefix(f"{importer}/").split(":") for row in output.splitlines())
        places.append({(row[0], int(row[1]), row[3].split()[0]) for row in rows if len(row) > 3 and row[1].isdigit()})
    new = {(path, line) for path, line, _rule in places[1] - places[0]}
    return [path == case.path and abs(line - case.line) <= NEARBY_LINES for path, line in new]


def main() -> None:
    run(["cargo", "build", "--release", "--locked", "--bins"])
    lines = Path(__file__).with_suffix(".txt").read_text().splitlines()
    cases = [Case.parse(line) for line in lines if not line.startswith("#")]
    rows = []
    for name, find in (("`truewheel review`", alerts_of_truewheel), ("ty, run twice", new_diagnostics_of_ty)):
        found = others = 0
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                reports = find(case, Path(folder))
            found += any(reports)
            others += reports.count(False)
        rows.append([name, f"{found} of {len(cases)}", str(others)])
    print_table(["Tool", "Breaks found", "Other reports"], rows)


if __name__ == "__main__":
    main()
