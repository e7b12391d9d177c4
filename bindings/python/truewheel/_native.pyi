import os
from collections.abc import Mapping, Sequence
from typing import TypeAlias, final

from ._inputs import Named, NativeInput

__all__ = [
    "VERSION",
    "Hasher",
    "audit",
    "check",
    "diff",
    "inspect",
    "parse_metadata",
    "parse_record",
    "repair",
    "review",
    "verify",
    "verify_all",
]

_Path: TypeAlias = str | os.PathLike[str]
_Options: TypeAlias = Mapping[str, object]
_Output: TypeAlias = tuple[str, bytes]
_Reports: TypeAlias = tuple[list[_Output], _Output]

VERSION: str

def verify(wheel: NativeInput, options: _Options) -> _Output: ...
def verify_all(paths: Sequence[Named], options: _Options) -> _Reports: ...
def check(release: Sequence[Named] | NativeInput, options: _Options) -> _Reports: ...
def audit(environments: Sequence[_Path], options: _Options) -> _Reports: ...
def inspect(wheel: NativeInput, options: _Options) -> _Output: ...
def repair(wheel: NativeInput, out_dir: _Path, options: _Options) -> _Output: ...
def diff(old: NativeInput, new: NativeInput, options: _Options) -> tuple[_Output, bool]: ...
def review(old: _Path | None, new: _Path | None, options: _Options) -> _Output: ...
def parse_record(data: bytes, options: _Options) -> str: ...
def parse_metadata(data: bytes, options: _Options) -> str: ...

@final
class Hasher:
    def __new__(cls, algorithm: str) -> Hasher: ...
    def update(self, data: bytes) -> None: ...
    def finish(self) -> tuple[str, str, int]: ...
