"""Parsers for RECORD and METADATA files. A syntax error is returned as a `Defect`, and parsing continues."""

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
    """Parses a RECORD file from a path, bytes or a binary file. A `str` is a path, not the content."""
    return build(Record, json.loads(_native.parse_record(read(source, limits), limits)))


def parse_metadata(source: Source, **limits: Unpack[Limits]) -> Metadata:
    """Parses a METADATA file from a path, bytes or a binary file. A `str` is a path, not the content."""
    return build(Metadata, json.loads(_native.parse_metadata(read(source, limits), limits)))


def read(source: Source, limits: Limits) -> bytes:
    """Reads the source, stopping once it is known to exceed the size limit."""
    sizes = [LARGEST_DEFAULT_SIZE, limits.get("max_record_size") or 0, limits.get("max_metadata_size") or 0]
    return join_up_to(pieces_of(source), max(sizes) + 1)
