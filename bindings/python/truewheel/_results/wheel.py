"""The results of `inspect` and `repair`."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

from .base import Result, Value
from .report import Finding


@dataclass(frozen=True, slots=True)
class WheelFile(Value):
    version: str | None
    generators: tuple[str, ...]
    root_is_purelib: bool | None
    build: str | None


@dataclass(frozen=True, slots=True)
class EntryPoint(Value):
    group: str
    name: str
    value: str


@dataclass(frozen=True, slots=True)
class ListedFile(Value):
    path: str
    size: int
    executable: bool


@dataclass(frozen=True, repr=False)
class Inspection(Result):
    """A wheel's metadata and file list. Nothing in it is verified."""

    target: str
    name: str | None
    version: str | None
    tags: tuple[str, ...]
    wheel: WheelFile | None
    entry_points: tuple[EntryPoint, ...]
    files: tuple[ListedFile, ...]

    @property
    def metadata(self) -> Mapping[str, str | tuple[str, ...]]:
        """Each known field by its name: a tuple if it may repeat."""
        fields = self.to_dict()["metadata"].items()
        return MappingProxyType({name: value if isinstance(value, str) else tuple(value) for name, value in fields})

    def __repr__(self) -> str:
        return f"<Inspection {self.target!r}, files={len(self.files)}>"


@dataclass(frozen=True, slots=True)
class Discrepancy(Value):
    path: str
    kind: Literal["changed", "added", "missing", "unhashed"]
    accepted: bool


@dataclass(frozen=True, repr=False)
class Repair(Result):
    target: str
    output: str | None
    """The new wheel, if one was written."""
    refused: bool
    changes: tuple[Discrepancy, ...]
    mended: tuple[Finding, ...]
    obstacles: tuple[Finding, ...]
    old_hash: str
    new_hash: str | None

    def __repr__(self) -> str:
        return f"<Repair {self.target!r}, refused={self.refused}, output={self.output!r}>"
