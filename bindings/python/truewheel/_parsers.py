"""RECORD and METADATA alone. A fault in one is a defect, and the rest is still read."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from . import _native
from ._inputs import Source, join_up_to, pieces_of
from ._options import Limits
from ._results.base import build
from ._results.documents import Metadata, Record

if TYPE_CHECKING:
    from typing_extensions import Unpack

LARGEST_DEFAULT_SIZE = 256 << 20


def parse_record(source: Source, **limits: Unpack[Limits]) -> Record:
    """A `str` is a path."""
    return build(Record, json.loads(_native.parse_record(read(source, limits), limits)))


def parse_metadata(source: Source, **limits: Unpack[Limits]) -> Metadata:
    """A `str` is a path."""
    return build(Metadata, json.loads(_native.parse_metadata(read(source, limits), limits)))


def read(source: Source, limits: Limits) -> bytes:
    """No more than it takes to see that a file is past its limit."""
    sizes = [LARGEST_DEFAULT_SIZE, limits.get("max_record_size") or 0, limits.get("max_metadata_size") or 0]
    return join_up_to(pieces_of(source), max(sizes) + 1)
