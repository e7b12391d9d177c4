"""From paths, bytes and binary files to what the native module takes."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol, TypeAlias


class BinaryFile(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


StrPath: TypeAlias = str | os.PathLike[str]
Bytes: TypeAlias = bytes | bytearray | memoryview
Source: TypeAlias = StrPath | Bytes | BinaryFile

# A larger file is copied to a temporary one. Either way no other thread has to call into the caller's.
MOST_IN_MEMORY = 32 << 20
PIECE = 1 << 20


class Named(NamedTuple):
    path: StrPath
    may_be_fetched: bool


NativeInput: TypeAlias = Named | tuple[str, bytes] | tuple[str, str]


def named(path: StrPath) -> Named:
    """Only a `str` can stand for a release or a URL."""
    return Named(os.fsdecode(path), isinstance(path, str))


@contextmanager
def wheel_input(source: Source, name: str | None, keyword: str = "name") -> Iterator[NativeInput]:
    if isinstance(source, (str, os.PathLike)):
        if name is not None:
            raise TypeError(f"`{keyword}` is only for bytes and file objects; a path already has a file name")
        yield named(source)
        return
    if isinstance(source, (bytes, bytearray, memoryview)):
        yield file_name(name, None, keyword), bytes(source)
        return

    with from_its_start(source):
        name = file_name(name, getattr(source, "name", None), keyword)
        start = join_up_to(iter(lambda: source.read(PIECE), b""), MOST_IN_MEMORY)
        if len(start) < MOST_IN_MEMORY:
            yield name, start
            return
        with tempfile.TemporaryDirectory() as folder:
            with open(os.path.join(folder, "wheel"), "wb") as copy:
                copy.write(start)
                del start
                shutil.copyfileobj(source, copy, PIECE)
            yield name, copy.name


def file_name(given: str | None, of_file: object, keyword: str) -> str:
    if given is not None:
        return given
    if isinstance(of_file, str) and of_file.endswith(".whl"):
        return os.path.basename(of_file)
    raise TypeError(f"give the wheel's file name as `{keyword}`: it is checked against the content")


@contextmanager
def from_its_start(file: BinaryFile) -> Iterator[None]:
    """A file that can seek is read whole, and left where it was."""
    if isinstance(file, io.TextIOBase) or not hasattr(file, "read"):
        raise TypeError(f"expected a path, bytes or a binary file, not {type(file).__name__}")
    try:
        position = file.tell()  # type: ignore[attr-defined]
        file.seek(0)  # type: ignore[attr-defined]
    except (AttributeError, OSError):
        position = None
    try:
        yield
    finally:
        if position is not None:
            file.seek(position)  # type: ignore[attr-defined]


def pieces_of(source: Source) -> Iterator[bytes]:
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb") as file:
            yield from iter(lambda: file.read(PIECE), b"")
    elif isinstance(source, (bytes, bytearray, memoryview)):
        view = memoryview(source).cast("B")
        for start in range(0, len(view), PIECE):
            yield bytes(view[start : start + PIECE])
    else:
        with from_its_start(source):
            yield from iter(lambda: source.read(PIECE), b"")


def join_up_to(pieces: Iterator[bytes], size: int) -> bytes:
    """The last piece may take it past that size."""
    data = bytearray()
    for piece in pieces:
        data += piece
        if len(data) >= size:
            break
    return bytes(data)
