"""The commands as functions."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from . import _native
from ._inputs import Source, StrPath, named, wheel_input
from ._options import Auditing, ByName, Reviewing, Verifying, Work
from ._results.base import build_result
from ._results.delta import Delta, Review
from ._results.report import Report, Reports, build_reports
from ._results.wheel import Inspection, Repair

if TYPE_CHECKING:
    from typing_extensions import Unpack


def verify(wheel: Source, *, name: str | None = None, **options: Unpack[Verifying]) -> Report:
    """Checks one wheel against its RECORD, METADATA and WHEEL.

    `wheel` is a path, bytes or a binary file; for the last two, pass the wheel's file name as `name`. A `str` that is
    not an existing path may also be `name==version`, `name@latest` or a URL, which is downloaded.

    `[tool.truewheel]` in the current directory's pyproject.toml applies, unless `no_config` is set or the wheel is
    bytes or a file object.
    """
    with wheel_input(wheel, name) as given:
        return build_result(Report, _native.verify(given, options))


def verify_all(*paths: StrPath, **options: Unpack[Verifying]) -> Reports:
    """Verifies wheels, and all wheels under directories. A path that cannot be read gets an incomplete report."""
    return build_reports(*_native.verify_all([named(path) for path in paths], options))


def check(
    *release: Source,
    name: str | None = None,
    source: StrPath | None = None,
    no_source: bool = False,
    env: StrPath | None = None,
    **options: Unpack[Verifying],
) -> Reports:
    """Checks that a release is ready to publish: wheels, sdists and directories of them, by default `dist`.

    The release can also be one wheel as bytes or a binary file. Warnings fail, unless `strict` is false.
    """
    settings = {"source": source, "no_source": no_source, "env": env, **options}
    paths = [named(path) for path in release if isinstance(path, (str, os.PathLike))]
    if len(paths) == len(release) and name is None:
        return build_reports(*_native.check(paths or [named("dist")], settings))
    if len(release) != 1:
        raise TypeError("check() takes paths, or one wheel as bytes or a file")
    with wheel_input(release[0], name) as given:
        return build_reports(*_native.check(given, settings))


def inspect(wheel: Source, *, name: str | None = None, **options: Unpack[ByName]) -> Inspection:
    """Reads a wheel's metadata and its list of files, without verifying them."""
    with wheel_input(wheel, name) as given:
        return build_result(Inspection, _native.inspect(given, options))


def diff(
    old: Source,
    new: Source,
    *,
    old_name: str | None = None,
    new_name: str | None = None,
    format: Literal["text", "markdown", "html", "json", "listing", "patch"] = "text",
    summary: bool = False,
    no_fold: bool = False,
    fail_on: str | Iterable[str] = (),
    **options: Unpack[ByName],
) -> Delta:
    """Compares two wheels. `format` selects the output that `str(result)` returns."""
    settings = {"format": format, "summary": summary, "no_fold": no_fold, "fail_on": fail_on, **options}
    with wheel_input(old, old_name, "old_name") as before, wheel_input(new, new_name, "new_name") as after:
        output, passed = _native.diff(before, after, settings)
    return build_result(Delta, output, passed=passed)


def review(
    old: StrPath | None = None,
    new: StrPath | None = None,
    *,
    base: str | None = None,
    code: StrPath | Iterable[StrPath] = (),
    no_code: bool = False,
    accept: str | Iterable[str] = (),
    reason: str | None = None,
    accepted: StrPath | None = None,
    format: Literal["text", "markdown", "html", "json", "github", "sarif"] = "text",
    summary: bool = False,
    fail_on: str | Iterable[str] = (),
    **options: Unpack[Reviewing],
) -> Review:
    """Compares two lock files or directories of wheels, or one lock file with its version at the git revision `base`.

    The directories in `code` are searched for lines that the upgrade breaks. The default is the directory of the new
    lock file.

    Each `NAME` or `NAME:ALERT` in `accept` is recorded with the `reason` in the file `accepted`, by default
    truewheel-accepted.toml next to the new lock file. An alert accepted in that file does not trigger `fail_on`.
    """
    settings = {"base": base, "format": format, "summary": summary, "fail_on": fail_on, **options}
    settings |= {"code": code, "no_code": no_code, "accept": accept, "reason": reason, "accepted": accepted}
    return build_result(Review, _native.review(old, new, settings))


def audit(
    *environments: StrPath,
    wheels: StrPath | None = None,
    fetch: bool = False,
    bytecode: StrPath | None = None,
    no_bytecode: bool = False,
    show_changes: bool = False,
    **options: Unpack[Auditing],
) -> Reports:
    """Checks installed environments, by default the one that this Python runs in.

    With `lock`, files are compared with the locked wheels, which are downloaded unless they are in `wheels`. Cached
    bytecode is checked by an interpreter with the environment's Python version: `bytecode`, or else one that is found
    automatically.

    This Python has already run its own environment's startup hooks. If you do not trust that environment, use the
    `truewheel audit` command instead.
    """
    settings = {
        "wheels": wheels,
        "fetch": fetch,
        "bytecode": bytecode,
        "no_bytecode": no_bytecode,
        "show_changes": show_changes,
        **options,
    }
    return build_reports(*_native.audit(environments or [sys.prefix], settings))


def repair(
    wheel: Source,
    *,
    out_dir: StrPath,
    name: str | None = None,
    accept: str | Iterable[str] = (),
    accept_all: bool = False,
    dry_run: bool = False,
    allow: str | Iterable[str] = (),
    **options: Unpack[Work],
) -> Repair:
    """Writes a copy of a wheel with a corrected RECORD. No other file changes."""
    settings = {"accept": accept, "accept_all": accept_all, "dry_run": dry_run, "allow": allow, **options}
    with wheel_input(Path(wheel) if isinstance(wheel, str) else wheel, name) as given:
        return build_result(Repair, _native.repair(given, out_dir, settings))
