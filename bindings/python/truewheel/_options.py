"""Keyword options that several functions share. Each is named after its flag, and `None` means the default."""

from collections.abc import Iterable
from typing import TypedDict

from ._inputs import StrPath


class Limits(TypedDict, total=False):
    max_members: int | None
    max_total_size: int | None
    max_record_size: int | None
    max_metadata_size: int | None
    max_lines: int | None
    max_nesting: int | None
    max_text_size: int | None
    max_findings: int | None
    max_row_size: int | None
    max_value_size: int | None
    max_name_size: int | None
    max_text_lines: int | None
    max_diff_size: int | None
    max_entries: int | None
    max_source_size: int | None
    max_source_nesting: int | None
    max_download: int | None
    max_page_size: int | None
    max_provenance_size: int | None


class Work(Limits, total=False):
    jobs: int | None
    verbose: bool


class Fetching(Work, total=False):
    index_url: str | None
    cache_dir: StrPath | None
    offline: bool


class ByName(Fetching, total=False):
    platform: str | None
    python_version: str | None


class Rules(TypedDict, total=False):
    strict: bool | None
    no_config: bool
    allow: str | Iterable[str] | None
    deny: str | Iterable[str] | None
    lock: StrPath | None


class Reviewing(ByName, total=False):
    allow_host: str | Iterable[str] | None


class Verifying(ByName, Rules):
    pass


class Auditing(Fetching, Rules):
    pass
