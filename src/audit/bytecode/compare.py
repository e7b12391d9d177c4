"""Tells whether bytecode is what its source compiles to. It runs neither, and opens no file.

It first writes a line with its cache tag, magic number and release. A request is a line with the level of optimization
and two lengths, then a source and a `.pyc` file. The answers are the single bytes below, as in worker.rs.
"""

from __future__ import annotations

import contextlib
import gc
import marshal
import signal
import sys
from importlib.util import MAGIC_NUMBER, source_hash
from operator import attrgetter
from types import CodeType
from typing import Any

STALE, NOT_COMPILED, COMPILED, SAME, DIFFERENT = b"s", b"x", b"c", b"=", b"!"
HEADER_LENGTH = 16
CHECKED_HASH = 3

# These say only where the code came from. All other fields decide what it does.
PLACES = {"co_filename", "co_firstlineno", "co_linetable", "co_lnotab", "co_lines", "co_positions", "co_branches"}
# `co_code` hides specialized instructions, which `_co_code_adaptive` shows.
FIELDS = {name for name in dir(CodeType) if name.startswith(("co_", "_co_"))} - PLACES - {"co_consts"}
fields_of = attrgetter(*FIELDS)


def same(ours: Any, theirs: Any) -> bool:
    """Stricter than `==`, for which 1 is 1.0, and lenient about NaN. It goes no deeper than `ours`."""
    kind = type(ours)
    if kind is not type(theirs):
        return False
    if kind is CodeType:
        return fields_of(ours) == fields_of(theirs) and same(ours.co_consts, theirs.co_consts)
    if kind is tuple:
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if kind in (str, bytes, int):
        return bool(ours == theirs)
    if kind is frozenset:
        return sorted(map(spell, ours)) == sorted(map(spell, theirs))
    return spell(ours) == spell(theirs)


def spell(constant: Any) -> bytes | str:
    # This version of the format has no references and no interning, so equal values have equal bytes.
    return repr(constant) if isinstance(constant, slice) else marshal.dumps(constant, 2)


def bound_reader(seconds: float, memory: int | None) -> None:
    """A few crafted bytes can keep `marshal` busy for ever, or have it fill gigabytes. 0 and None lift the bounds."""
    if sys.platform == "win32":
        return
    import resource

    signal.setitimer(signal.ITIMER_PROF, seconds)
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (memory or most, most))


def answer(reply: bytes) -> None:
    sys.stdout.buffer.write(reply)
    sys.stdout.buffer.flush()


def judge(source: bytes, bytecode: bytes, level: int, largest_source: int) -> bytes:
    if bytecode[4] == CHECKED_HASH and bytecode[8:HEADER_LENGTH] != source_hash(source):
        return STALE
    try:
        ours = compile(source, "<source>", "exec", dont_inherit=True, optimize=level)
    except (SyntaxError, ValueError, OverflowError):
        return NOT_COMPILED
    answer(COMPILED)

    # What the compiler took for an earlier source may still count as in use.
    bound_reader(seconds=2 + len(source) / 200_000, memory=(192 << 20) + 500 * largest_source)
    try:
        return SAME if same(ours, marshal.loads(bytecode[HEADER_LENGTH:])) else DIFFERENT
    except Exception:
        return DIFFERENT
    finally:
        bound_reader(seconds=0, memory=None)


def main() -> None:
    gc.disable()
    sys.setrecursionlimit(5000)
    release = ".".join(map(str, sys.version_info[:3]))
    answer(f"{sys.implementation.cache_tag} {MAGIC_NUMBER.hex()} {release}\n".encode())
    requests = sys.stdin.buffer
    largest_source = 0
    for line in requests:
        level, source_length, bytecode_length = map(int, line.split())
        largest_source = max(largest_source, source_length)
        source = requests.read(source_length)
        answer(judge(source, requests.read(bytecode_length), level, largest_source))


main()
