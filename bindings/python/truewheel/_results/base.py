"""Making immutable values from JSON."""

import json
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, cast, get_args, get_origin

Outcome: TypeAlias = Literal["passed", "failed", "incomplete"]
Side: TypeAlias = Literal["old", "new"]
Json: TypeAlias = dict[str, Any]

V = TypeVar("V", bound="Value")
R = TypeVar("R", bound="Result")


@dataclass(frozen=True, slots=True)
class Value:
    """Its annotations say how it is made from JSON."""


@dataclass(frozen=True)
class Result(Value):
    """A result of a command. `str(result)` returns what the command prints."""

    _json: str = field(repr=False)
    _text: bytes = field(repr=False, compare=False)

    def to_dict(self) -> Json:
        """The command's JSON, as a new `dict`."""
        result: Json = json.loads(self._json)
        return result

    def __str__(self) -> str:
        return self._text.decode(errors="replace").removesuffix("\n")


class Attribute(NamedTuple):
    name: str
    if_absent: object
    part: type[Value] | None
    """The type of the value, or of its items, if that is one of ours."""


@cache
def attributes(kind: type) -> tuple[Attribute, ...]:
    return tuple(attribute(it.name, it.type) for it in fields(kind))


def attribute(name: str, annotation: object) -> Attribute:
    if annotation is bool:
        return Attribute(name, False, None)
    inner = next(iter(get_args(annotation)), annotation)
    part = inner if isinstance(inner, type) and issubclass(inner, Value) else None
    return Attribute(name, () if get_origin(annotation) is tuple else None, part)


def build(kind: type[V], data: Json) -> V:
    values = []
    for name, if_absent, part in attributes(cast(type, kind)):
        value = data.get(name)
        if value is None:
            value = if_absent
        elif isinstance(value, list):
            value = tuple(build(part, item) for item in value) if part else tuple(value)
        elif part:
            value = build(part, value)
        values.append(value)
    return kind(*values)


def build_result(kind: type[R], output: tuple[str, bytes], **others: object) -> R:
    text, shown = output
    return build(kind, json.loads(text) | {"_json": text, "_text": shown} | others)
