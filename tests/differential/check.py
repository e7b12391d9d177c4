"""Compares truewheel's parsers with Python's on seeded inputs and on the metadata of published wheels."""

import argparse
import email.parser
import json
import re
import subprocess
import sys
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import inputs
from oracles import ORACLES, RESPELL
from packaging.licenses._spdx import EXCEPTIONS, LICENSES

Question = tuple[str, str, str]


def question(kind: str, text: str, other: str = "") -> Question:
    try:
        return kind, text, str(RESPELL[kind](text)) if kind in RESPELL else other
    except ValueError:
        return kind, text, other


def generated(random: Random, count: int) -> Iterator[Question]:
    for _ in range(count):
        yield question("record", inputs.record(random))
        yield question("headers", inputs.headers(random))
        yield question("entry-points", inputs.entry_points(random))
        yield question("version", inputs.mutated(random, inputs.version(random)))
        yield question("order", inputs.version(random), inputs.version(random))
        yield question("order", inputs.near_version(random), inputs.near_version(random))
        yield question("specifiers", inputs.mutated(random, inputs.specifiers(random)), inputs.near_version(random))
        yield question("requirement", inputs.mutated(random, inputs.requirement(random)))
        yield question("marker", inputs.mutated(random, inputs.marker(random)))
        yield question("evaluation", inputs.likely_marker(random), inputs.environment(random))
        yield question("evaluation", inputs.mutated(random, inputs.marker(random, 1)), inputs.environment(random))
        yield question("ranking", inputs.tag_sets(random), inputs.interpreter(random))
        yield question("license", inputs.mutated(random, inputs.license_expression(random)))
        yield question("file-name", inputs.mutated(random, inputs.file_name(random)))
    yield from (question("supported-tags", inputs.interpreter(random)) for _ in range(count // 20))
    yield from (question("license", name) for name in LICENSES)
    yield from (question("license", f"MIT WITH {name}") for name in EXCEPTIONS)
    for wheel in inputs.small_wheels():
        yield from (question("wheel", inputs.WHEEL_NAME, flipped.hex()) for flipped in inputs.bit_flips(wheel))


def published(random: Random, wheel: Path) -> Iterator[Question]:
    yield question("file-name", wheel.name)
    yield question("ranking", "-".join(wheel.stem.split("-")[-3:]), inputs.interpreter(random))
    kinds = {"RECORD": "record", "METADATA": "headers", "WHEEL": "headers", "entry_points.txt": "entry-points"}
    fields = {
        "Version": "version",
        "Requires-Python": "specifiers",
        "Requires-Dist": "requirement",
        "License-Expression": "license",
    }
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            folder, _, file = name.partition("/")
            if folder.endswith(".dist-info") and file in kinds:
                text = archive.read(name).decode()
                yield question(kinds[file], text)
                headers = email.parser.HeaderParser().parsestr(text).items() if file == "METADATA" else []
                for field, value in headers:
                    if field in fields:
                        yield question(fields[field], value, "3.11")
                    if field == "Requires-Dist" and ";" in value:
                        yield question("evaluation", value.partition(";")[2], inputs.environment(random))


def is_deliberate(kind: str, text: str, ours: object, theirs: object) -> bool:
    """The differences that docs/trust.md lists."""
    if kind == "file-name":
        return ours is None and bool(re.search(r"^[._]|^[^-]*[._]-|[^\w.!+-]|[!+][^-]*(-[^-]*){0,2}$", text, re.ASCII))
    if kind == "entry-points":
        return ours is None and bool(
            re.search(r"\\n", json.dumps(theirs)) or re.search(r"(?m)^\s*\[.+\][^\]\n]*[^\]\s]", text)
        )
    if kind in ("marker", "requirement"):
        return (ours is None and bool(re.search(r"===[^;)]*,", text))) or (None not in (ours, theirs) and "\\" in text)
    if kind == "evaluation":
        return ours is None and "\\" in text
    return False


def compare(probe: Path, questions: list[Question]) -> int:
    """Prints the counts and the disagreements, and gives the number of those."""
    lines = "".join(json.dumps(asked) + "\n" for asked in questions)
    output = subprocess.run([probe], input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in ORACLES}
    for (kind, text, other), line in zip(questions, output.splitlines(), strict=True):
        ours = json.loads(line)
        # truewheel refuses much that zipfile reads. What matters is that the reverse never happens.
        if kind == "wheel" and ours is None:
            counts[kind]["refused"] += 1
            continue
        try:
            theirs = ORACLES[kind](text, other)
        except ValueError:
            theirs = None
        if ours == theirs:
            counts[kind]["refused" if ours is None else "accepted"] += 1
        elif is_deliberate(kind, text, ours, theirs):
            counts[kind]["deliberate"] += 1
        else:
            counts[kind]["disagreed"] += 1
            if counts[kind]["disagreed"] <= 8:
                print(f"{kind} {text!r:.200} {other!r:.80}\n  truewheel {ours!r:.200}\n  Python    {theirs!r:.200}")
    columns = ["accepted", "refused", "deliberate", "disagreed"]
    print(f"{'':14}" + "".join(f"{column:>12}" for column in columns))
    for kind, count in counts.items():
        print(f"{kind:14}" + "".join(f"{count[column]:12,}" for column in columns))
    return sum(count["disagreed"] + (not count["accepted"]) for count in counts.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("probe", type=Path, help="the differential-probe example, built")
    parser.add_argument("wheels", type=Path, help="a folder of published wheels")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20_000, help="generated inputs of each kind")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # packaging evaluates marker strings, and Python warns of odd escapes.
    wheels = sorted(args.wheels.glob("*.whl"))
    if not wheels:
        parser.error(f"{args.wheels} holds no wheel")
    random = Random(args.seed)
    questions = [*generated(random, args.count), *(asked for wheel in wheels for asked in published(random, wheel))]
    print(f"{len(questions):,} inputs, with the metadata of {len(wheels)} published wheels")
    return int(compare(args.probe, questions) > 0)


if __name__ == "__main__":
    sys.exit(main())
