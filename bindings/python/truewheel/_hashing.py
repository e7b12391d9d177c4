"""Hashes in the format that RECORD uses."""

from dataclasses import dataclass

from . import _native
from ._inputs import Bytes, Source, pieces_of


@dataclass(frozen=True, slots=True)
class Hash:
    """A hash and the size of the hashed data. `str(hash)` returns `text`."""

    text: str
    """The hash as RECORD writes it, such as `sha256=47DEQpj8…`."""
    hex: str
    size: int
    """The size of the hashed data, in bytes."""

    def __str__(self) -> str:
        return self.text


class Hasher:
    """Hashes data incrementally, with the GIL released."""

    def __init__(self, algorithm: str = "sha256") -> None:
        self._native = _native.Hasher(algorithm)

    def update(self, data: Bytes) -> None:
        if not isinstance(data, (bytes, bytearray, memoryview)):
            raise TypeError(f"expected bytes, not {type(data).__name__}")
        for piece in pieces_of(data):
            self._native.update(piece)

    def finish(self) -> Hash:
        """Returns the hash. The hasher cannot be updated afterwards."""
        return Hash(*self._native.finish())


def hash_file(source: Source, algorithm: str = "sha256") -> Hash:
    """Hashes a path, bytes or a binary file, reading it in chunks."""
    hasher = _native.Hasher(algorithm)
    for piece in pieces_of(source):
        hasher.update(piece)
    return Hash(*hasher.finish())
