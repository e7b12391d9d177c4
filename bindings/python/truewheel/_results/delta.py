"""The results of `diff` and `review`."""

from dataclasses import dataclass, field
from typing import Literal

from .base import Json, Outcome, Result, Side, Value


@dataclass(frozen=True, slots=True)
class BrokenUse(Value):
    """Details of a line that the upgrade breaks."""

    package: str
    """The package whose change breaks the line."""
    version: str | None
    source: str
    other_lines: tuple[int, ...]
    old_signature: str | None
    new_signature: str | None
    moved_to: str | None
    reached_by: Literal["import", "command", "project", "unknown"] | None
    """For a line in a dependency, what is certain to run it."""
    command: str | None


@dataclass(frozen=True, slots=True)
class Alert(Value):
    alert: str
    group: Literal["risk", "breaking", "info"]
    path: str | None
    line: int | None
    side: Side | None = field(repr=False)
    message: str
    name: str | None = field(repr=False)
    use: BrokenUse | None = field(repr=False)
    wheel: str | None = field(repr=False)
    """The wheel that raises the alert, if that is not the one whose diff a review shows."""
    accepted: bool = field(repr=False)
    reason: str | None = field(repr=False)
    """Why the alert was accepted."""
    newly_accepted: bool = field(repr=False)
    """Whether the change under review has added the entry that accepts the alert."""


@dataclass(frozen=True, slots=True)
class ComparedWheel(Value):
    target: str
    name: str | None
    version: str | None
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class ApiChange(Value):
    name: str
    change: str
    parameter: str | None
    path: str
    line: int | None
    side: Side = field(repr=False)
    detail: str = field(repr=False)
    also: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Unexamined(Value):
    path: str
    line: int | None
    side: Side
    reason: str
    limit: str | None
    could_run: bool
    """False if the file does not compile on any Python 3."""
    wheel: str | None = field(repr=False)
    """The wheel that has the file, if that is not the one whose diff a review shows."""


@dataclass(frozen=True, slots=True)
class FieldDelta(Value):
    file: str
    field: str
    removed: tuple[str, ...]
    added: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class RequirementDelta(Value):
    name: str
    change: Literal["added", "removed", "changed"]
    old: str | None
    new: str | None
    parts: tuple[str, ...]
    extra_only: bool


@dataclass(frozen=True, slots=True)
class EntryPointDelta(Value):
    group: str
    name: str
    change: Literal["added", "removed", "changed"]
    old: str | None
    new: str | None


@dataclass(frozen=True, slots=True)
class FileDelta(Value):
    path: str
    change: Literal["added", "removed", "modified", "renamed"]
    insertions: int
    deletions: int
    folded: int = field(repr=False)
    comparison: str = field(repr=False)
    binary: bool = field(repr=False)
    limit: str | None = field(repr=False)
    old_path: str | None = field(repr=False)
    old_size: int | None = field(repr=False)
    new_size: int | None = field(repr=False)
    old_hash: str | None = field(repr=False)
    new_hash: str | None = field(repr=False)
    old_executable: bool | None = field(repr=False)
    new_executable: bool | None = field(repr=False)
    old_link: bool = field(repr=False)
    new_link: bool = field(repr=False)


@dataclass(frozen=True, slots=True)
class RepeatedEdit(Value):
    old: str
    new: str
    count: int
    files: int
    whole_line: bool
    literals: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Lines(Value):
    changed: int
    folded: int


@dataclass(frozen=True, repr=False)
class Changes(Value):
    """Every difference between two wheels."""

    old: ComparedWheel
    new: ComparedWheel
    direction: Literal["upgrade", "downgrade", "same"] | None
    alerts: tuple[Alert, ...]
    api: tuple[ApiChange, ...]
    api_added: int
    unexamined: tuple[Unexamined, ...]
    fields: tuple[FieldDelta, ...]
    requirements: tuple[RequirementDelta, ...]
    entry_points: tuple[EntryPointDelta, ...]
    files: tuple[FileDelta, ...]
    repeated_edits: tuple[RepeatedEdit, ...]
    lines: Lines

    def __repr__(self) -> str:
        alerts = list(dict.fromkeys(alert.alert for alert in self.alerts))
        release = f"{self.new.name} {self.old.version} -> {self.new.version}"
        return f"<{type(self).__name__} {release}, files={len(self.files)}, alerts={alerts}>"


@dataclass(frozen=True, repr=False)
class Delta(Changes, Result):
    """The result of `diff`. `str(delta)` is the rendered output; `bytes(delta)` is a patch or listing byte for byte."""

    passed: bool
    """True if no alert matches `fail_on`, and all the code needed to decide that was examined."""

    def __bytes__(self) -> bytes:
        return self._text


@dataclass(frozen=True, slots=True)
class Publisher(Value):
    kind: str
    """The service that attested the upload, such as `GitHub`."""
    identity: str
    """The repository, or else the account or project, at that service."""


@dataclass(frozen=True, slots=True)
class PackageReview(Value):
    name: str | None
    """The package name, or `None` for your own project."""
    change: Literal["upgraded", "downgraded", "rebuilt", "added", "removed", "unchanged"]
    old: str | None
    new: str | None
    outcome: Literal["compared", "skipped", "incomplete"]
    alerts: tuple[Alert, ...]
    reason: str | None = field(repr=False)
    error: str | None = field(repr=False)
    status_error: str | None = field(repr=False)
    """The error from the index, if the yanked status of the new file could not be checked."""
    search_error: str | None = field(repr=False)
    """Why the wheel of a removed package could not be fetched, in which case imports of it were not searched for."""
    wheels_error: str | None = field(repr=False)
    """Why one of the release's other wheels was not examined."""
    publisher_error: str | None = field(repr=False)
    """The error from the index, if the publisher of a release could not be checked."""
    wheel: str | None = field(repr=False)
    """The new wheel whose `delta` is shown."""
    wheels: int = field(repr=False)
    """How many wheels of the new release were examined for risk alerts."""
    direct: bool | None = field(repr=False)
    dev: bool | None = field(repr=False)
    """Whether the package is only a development dependency."""
    publishers: tuple[Publisher, ...] = field(repr=False)
    changelog: str | None = field(repr=False)
    repository: str | None = field(repr=False)
    upload_time: str | None = field(repr=False)
    age_days: int | None = field(repr=False)
    unused_changes: tuple[str, ...] = field(repr=False)
    """The names in the API changes that the searched code does not use."""
    unexamined: tuple[Unexamined, ...] = field(repr=False)
    """Importing modules that could not be read. The changed modules that were not examined are in `delta`."""
    delta: Changes | None = field(repr=False)


@dataclass(frozen=True, repr=False)
class Review(Result):
    """The result of `review`: everything that an upgrade changes. `to_dict` returns these attributes."""

    packages: tuple[PackageReview, ...]
    unchanged: int
    searched_files: int | None
    """How many files of the project's own code were searched, or `None` if none was."""
    notes: tuple[str, ...]
    passed: bool
    """True if every package was fully reviewed and no alert matches `fail_on`."""

    @property
    def alerts(self) -> tuple[Alert, ...]:
        return tuple(alert for package in self.packages for alert in package.alerts)

    def to_list(self) -> list[Json]:
        """The lines of the command's JSON."""
        lines: list[Json] = self.to_dict()["packages"]
        return lines

    def __repr__(self) -> str:
        alerts = list(dict.fromkeys(alert.alert for alert in self.alerts))
        return f"<Review packages={len(self.packages)}, alerts={alerts}>"
