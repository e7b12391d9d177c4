"""The results of the parsers."""

from dataclasses import dataclass, field

from .base import Value


@dataclass(frozen=True, slots=True)
class Defect(Value):
    """A syntax error in a file."""

    kind: str
    line: int
    message: str


@dataclass(frozen=True, slots=True)
class RecordEntry(Value):
    path: str
    hash: str | None
    """The hash as written in the row, such as `sha256=…`."""
    size: int | None
    line: int


@dataclass(frozen=True, slots=True, repr=False)
class Record(Value):
    entries: tuple[RecordEntry, ...]
    defects: tuple[Defect, ...]

    def __repr__(self) -> str:
        return f"<Record entries={len(self.entries)}, defects={[defect.kind for defect in self.defects]}>"


@dataclass(frozen=True, slots=True)
class Header(Value):
    name: str
    value: str
    line: int


@dataclass(frozen=True, slots=True, repr=False)
class Metadata(Value):
    """A parsed METADATA file. Continuation lines are joined, and values are not validated."""

    headers: tuple[Header, ...]
    description: str | None = field(repr=False)
    defects: tuple[Defect, ...]

    def get_all(self, name: str) -> tuple[str, ...]:
        """The values of a field, whose name may be in any letter case."""
        return tuple(header.value for header in self.headers if header.name.lower() == name.lower())

    def get(self, name: str) -> str | None:
        return next(iter(self.get_all(name)), None)

    @property
    def name(self) -> str | None:
        return self.get("Name")

    @property
    def version(self) -> str | None:
        return self.get("Version")

    @property
    def requires_python(self) -> str | None:
        return self.get("Requires-Python")

    @property
    def requires_dist(self) -> tuple[str, ...]:
        return self.get_all("Requires-Dist")

    def __repr__(self) -> str:
        return f"<Metadata {self.name!r} {self.version!r}, defects={[defect.kind for defect in self.defects]}>"
