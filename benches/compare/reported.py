"""Prints the table of docs/comparison.md on broken releases: which tools name the fault that users reported."""

import re
import tempfile
from itertools import compress
from pathlib import Path

from checkers import TOOLS, objections, requirements_of
from measure import download_for, print_table, run, tool


def names_the_fault(wheel: Path, fault: str, pattern: str) -> list[bool]:
    """Where it matters, the requirements are installed as a publisher would have them."""
    with tempfile.TemporaryDirectory() as name:
        site = Path(name)
        for requirement in requirements_of(wheel) if "undeclared" in fault else []:
            run([tool("pip"), "install", "--only-binary=:all:", "--target", site, requirement], allowed=(0, 1))
        outputs = objections(wheel, site if any(site.iterdir()) else None)
    return [re.search(pattern, output or "") is not None for output in outputs]


def main() -> None:
    run(["cargo", "build", "--release", "--locked"])
    lines = Path(__file__).with_name("reported.txt").read_text().splitlines()
    rows = []
    for line in (line for line in lines if not line.startswith("#")):
        pin, platform, python, _report, fault, pattern = line.split(" | ")
        # Unlike the default resolver, the legacy one also downloads a wheel whose metadata is invalid.
        (wheel,) = download_for(pin, python, platform, "--use-deprecated=legacy-resolver", "--ignore-requires-python")
        rows.append((pin, fault, names_the_fault(wheel, fault, pattern)))
    named_by = ([pin, fault, ", ".join(compress(TOOLS, named)) or "none"] for pin, fault, named in rows)
    print_table(["Release", "Fault", "Named by"], named_by)
    totals = (sum(column) for column in zip(*(named for _, _, named in rows), strict=True))
    print_table([f"Of {len(rows)} releases", *TOOLS], [["Fault named", *map(str, totals)]])


if __name__ == "__main__":
    main()
