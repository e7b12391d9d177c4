"""Verify Python wheels, review upgrades and audit environments. No package's code is run.

An invalid wheel does not raise: its problems are in the result. Input that cannot be read raises `OSError` or
`truewheel.Error`.
"""

from . import _native
from ._commands import audit, check, diff, inspect, repair, review, verify, verify_all
from ._errors import Error
from ._hashing import Hash, Hasher, hash_file
from ._parsers import parse_metadata, parse_record
from ._results.delta import (
    Alert,
    ApiChange,
    BrokenUse,
    Changes,
    ComparedWheel,
    Delta,
    EntryPointDelta,
    FieldDelta,
    FileDelta,
    Lines,
    PackageReview,
    Publisher,
    RepeatedEdit,
    RequirementDelta,
    Review,
    Unexamined,
)
from ._results.documents import Defect, Header, Metadata, Record, RecordEntry
from ._results.report import ChangedFile, Finding, Interpreter, Report, Reports
from ._results.wheel import Discrepancy, EntryPoint, Inspection, ListedFile, Repair, WheelFile

__version__: str = _native.VERSION
__all__ = [
    "Alert",
    "ApiChange",
    "BrokenUse",
    "ChangedFile",
    "Changes",
    "ComparedWheel",
    "Defect",
    "Delta",
    "Discrepancy",
    "EntryPoint",
    "EntryPointDelta",
    "Error",
    "FieldDelta",
    "FileDelta",
    "Finding",
    "Hash",
    "Hasher",
    "Header",
    "Inspection",
    "Interpreter",
    "Lines",
    "ListedFile",
    "Metadata",
    "PackageReview",
    "Publisher",
    "Record",
    "RecordEntry",
    "Repair",
    "RepeatedEdit",
    "Report",
    "Reports",
    "RequirementDelta",
    "Review",
    "Unexamined",
    "WheelFile",
    "audit",
    "check",
    "diff",
    "hash_file",
    "inspect",
    "parse_metadata",
    "parse_record",
    "repair",
    "review",
    "verify",
    "verify_all",
]
