"""What Python makes of each kind of input, in the shape of probe.rs's answers. A ValueError is a refusal."""

import configparser
import csv
import email.parser
import hashlib
import io
import json
import zipfile
from collections.abc import Callable

from packaging import tags
from packaging.licenses import canonicalize_license_expression
from packaging.markers import Marker, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.specifiers import Specifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version


def record(text: str, _: str) -> object:
    reader = csv.reader(io.StringIO(text, newline=""))
    rows: list[list[str | int] | None] = []
    has_empty_line, line = False, 1
    for row in reader:
        if row:
            rows.append([*row, line] if len(row) == 3 and row[0] else None)
        has_empty_line |= not row
        line = reader.line_num + 1
    return [rows, has_empty_line]


def headers(text: str, _: str) -> object:
    message = email.parser.Parser().parsestr(text, headersonly=True)
    return [[list(header) for header in message.raw_items()], message.get_payload()]


class CaseSensitiveParser(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


def entry_points(text: str, _: str) -> object:
    parser = CaseSensitiveParser(delimiters=("=",))
    try:
        parser.read_file(io.StringIO(text, newline=None))
    except configparser.Error as error:
        raise ValueError from error
    return [[group, name, value] for group in parser.sections() for name, value in parser.items(group)]


def version(text: str, _: str) -> object:
    def saturated(number: int | None) -> int | None:
        return None if number is None else min(number, 2**64 - 1)

    parsed = Version(text)
    return {
        "normalized": str(parsed),
        "epoch": saturated(parsed.epoch),
        "release": [saturated(number) for number in parsed.release],
        "first": [saturated(number) for number in (parsed.major, parsed.minor, parsed.micro)],
        "pre": parsed.pre and {"kind": parsed.pre[0], "number": saturated(parsed.pre[1])},
        "post": saturated(parsed.post),
        "dev": saturated(parsed.dev),
        "local": parsed.local,
        "public": parsed.public,
        "base": parsed.base_version,
        "kinds": [parsed.is_prerelease, parsed.is_postrelease, parsed.is_devrelease],
    }


def order(text: str, other: str) -> object:
    return (Version(text) > Version(other)) - (Version(text) < Version(other))


def specifiers(text: str, other: str) -> object:
    candidate = Version(other)
    # A set gives its clauses in no fixed order, and without repeats.
    clauses = [Specifier(piece) for piece in text.split(",") if piece.strip()]
    return [
        SpecifierSet(text).contains(candidate, prereleases=True),
        [[clause.operator, clause.version, clause.contains(candidate, prereleases=True)] for clause in clauses],
    ]


def evaluation(text: str, other: str) -> object:
    environment = json.loads(other)
    extras = environment["extras"]
    environment["extra"] = extras[0] if len(extras) == 1 else set(extras)
    environment["extras"] = set(extras)
    environment["dependency_groups"] = set(environment["dependency_groups"])
    try:
        return Marker(text).evaluate(environment)
    except UndefinedEnvironmentName as error:
        raise ValueError from error


def requirement(text: str, _: str) -> object:
    parsed = Requirement(text)
    return [canonicalize_name(parsed.name), sorted(set(map(canonicalize_name, parsed.extras))), parsed.url, True]


def file_name(text: str, _: str) -> object:
    name, version, build, tag_set = parse_wheel_filename(text)
    return [name, str(version), bool(build), sorted(map(str, tag_set))]


def tags_of(interpreter: str) -> list[tags.Tag]:
    """What `sys_tags` would give there."""
    build = json.loads(interpreter)
    python, platforms = (build["major"], build["minor"]), build["platforms"]
    abis = [build["abi"]] if build["abi"] else None
    specific = tags.cpython_tags(python, abis, platforms)
    generic = tags.compatible_tags(python, f"cp{build['major']}{build['minor']}", platforms)
    return list(dict.fromkeys([*specific, *generic]))


def ranking(sets: str, interpreter: str) -> object:
    select = tags.create_compatible_tags_selector(tags_of(interpreter))
    return list(select((text, tags.parse_tag(text)) for text in sets.split()))


def wheel(_: str, content: str) -> object:
    with zipfile.ZipFile(io.BytesIO(bytes.fromhex(content))) as archive:
        files = {info.filename: archive.read(info) for info in archive.infolist() if not info.is_dir()}
    return {
        name: None if name.endswith("/RECORD") else hashlib.sha256(data).hexdigest() for name, data in files.items()
    }


# truewheel must find that an input means the same as packaging's spelling of it.
RESPELL: dict[str, Callable[[str], object]] = {
    "requirement": Requirement,
    "marker": Marker,
    "license": canonicalize_license_expression,
}

ORACLES: dict[str, Callable[[str, str], object]] = {
    "record": record,
    "headers": headers,
    "entry-points": entry_points,
    "version": version,
    "order": order,
    "specifiers": specifiers,
    "requirement": requirement,
    "marker": lambda text, _: bool(Marker(text)),
    "evaluation": evaluation,
    "license": lambda text, _: bool(canonicalize_license_expression(text)),
    "file-name": file_name,
    "supported-tags": lambda text, _: list(map(str, tags_of(text))),
    "ranking": ranking,
    "wheel": wheel,
}
