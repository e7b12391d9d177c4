"""Digests as RECORD spells them."""

from dataclasses import dataclass

from . import _native
from ._inputs import Bytes, Source, pieces_of


@dataclass(frozen=True, slots=True)
class Hash:
    """`str` gives its `text`."""

    text: str
    """As in RECORD, such as `sha256=47DEQpj8…`."""
    hex: str
    size: int
    """Of the data."""

    def __str__(self) -> str:
        return self.text


class Hasher:
    """Hashes data that comes in pieces, with the GIL released."""

    def __init__(self, algorithm: str = "sha256") -> None:
        self._native = _native.Hasher(algorithm)

    def update(self, data: Bytes) -> None:
        if not isinstance(data, (bytes, bytearray, memoryview)):
            raise TypeError(f"expected bytes, not {type(data).__name__}")
        for piece in pieces_of(data):
            self._native.update(piece)

    def finish(self) -> Hash:
        """It takes no more data after this."""
        return Hash(*self._native.finish())


def hash_file(source: Source, algorithm: str = "sha256") -> Hash:
    """Of a path, bytes or a binary file, a piece at a time."""
    hasher = _native.Hasher(algorithm)
    for piece in pieces_of(source):
        hasher.update(piece)
    return Hash(*hasher.finish())
