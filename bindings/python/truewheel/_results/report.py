"""The results of `verify`, `check` and `audit`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, overload

from .base import Json, Outcome, Result, Value, build_result


@dataclass(frozen=True, slots=True)
class Finding(Value):
    """One problem or note. Text from the wheel is not escaped here; `str(report)` escapes it."""

    rule: str
    level: Literal["error", "warning", "note"]
    path: str | None
    line: int | None
    message: str
    help: str | None = field(repr=False)
    expected: str | None = field(repr=False)
    actual: str | None = field(repr=False)
    allowed: bool = field(repr=False)
    wheel: str | None = field(repr=False)
    limit: str | None = field(repr=False)


@dataclass(frozen=True, slots=True)
class ChangedFile(Value):
    path: str
    hunks: str | None = field(repr=False)


@dataclass(frozen=True, slots=True)
class Interpreter(Value):
    """A Python that checked bytecode. `own` is true if it is installed in the prefix that it checked."""

    path: str
    version: str
    own: bool


@dataclass(frozen=True, repr=False)
class Report(Result):
    """All that was found in one wheel, sdist or installed distribution."""

    target: str
    kind: str
    name: str | None
    version: str | None
    outcome: Outcome
    error: str | None
    files: int
    bytes: int
    findings: tuple[Finding, ...]
    unverified_paths: tuple[str, ...]
    changes: tuple[ChangedFile, ...]
    compared_with: Literal["locked-wheel", "wheel", "record", "package-manager", "nothing"] | None
    bytecode: Literal["checked", "skipped", "incomplete"] | None
    interpreters: tuple[Interpreter, ...]

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    def __bool__(self) -> bool:
        """True only if the report passed, so `assert truewheel.verify(wheel)` fails for an invalid wheel."""
        return self.passed

    def __str__(self) -> str:
        return Result.__str__(self) or f"{self.target!r}: {self.outcome}"

    def __repr__(self) -> str:
        rules = list(dict.fromkeys(finding.rule for finding in self.findings))
        return f"<Report {self.target!r} {self.outcome}, findings={rules}>"


@dataclass(frozen=True, slots=True, repr=False)
class Reports(Sequence[Report]):
    """The reports of one run, in order. Like a single report, it is truthy only if the run passed."""

    outcome: Outcome
    _reports: tuple[Report, ...]
    _summary: str

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for report in self for finding in report.findings)

    def to_list(self) -> list[Json]:
        """The lines of the command's JSON."""
        return [report.to_dict() for report in self]

    @overload
    def __getitem__(self, index: int) -> Report: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Report, ...]: ...
    def __getitem__(self, index: int | slice) -> Report | tuple[Report, ...]:
        return self._reports[index]

    def __iter__(self) -> Iterator[Report]:
        return iter(self._reports)

    def __len__(self) -> int:
        return len(self._reports)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "".join(report._text.decode() for report in self) + self._summary

    def __repr__(self) -> str:
        return f"<Reports {self._summary}>"


def build_reports(outputs: list[tuple[str, bytes]], summary: tuple[str, bytes]) -> Reports:
    reports = tuple(build_result(Report, output) for output in outputs)
    return Reports(json.loads(summary[0])["outcome"], reports, summary[1].decode().rstrip())
