"""What Python makes of each kind of input, in the shape of probe.rs's answers. A ValueError is a refusal."""

import configparser
import csv
import email.parser
import hashlib
import io
import zipfile
from collections.abc import Callable

from packaging.licenses import canonicalize_license_expression
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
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


def order(text: str, other: str) -> object:
    return (Version(text) > Version(other)) - (Version(text) < Version(other))


def requirement(text: str, _: str) -> object:
    parsed = Requirement(text)
    return [canonicalize_name(parsed.name), sorted(set(map(canonicalize_name, parsed.extras))), parsed.url, True]


def file_name(text: str, _: str) -> object:
    name, version, build, tags = parse_wheel_filename(text)
    return [name, str(version), bool(build), sorted(map(str, tags))]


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
    "version": lambda text, _: str(Version(text)),
    "order": order,
    "specifiers": lambda text, other: SpecifierSet(text).contains(Version(other), prereleases=True),
    "requirement": requirement,
    "marker": lambda text, _: bool(Marker(text)),
    "license": lambda text, _: bool(canonicalize_license_expression(text)),
    "file-name": file_name,
    "wheel": wheel,
}
