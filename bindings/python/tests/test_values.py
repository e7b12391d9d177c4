"""What goes in and what comes out: inputs, results and errors."""

import dataclasses
import hashlib
import io
import mmap
import os
import pickle
import sys
import tempfile
import zipfile

import pytest
import truewheel
from conftest import CEILINGS, GOOD, LATER, TAMPERED, write_wheel


class Trickle:
    """It cannot seek, and gives less than it is asked for, as a socket does."""

    def __init__(self, data):
        self.file = io.BytesIO(data)

    def read(self, size):
        return self.file.read(min(size, 100))


@pytest.mark.parametrize("most_in_memory", [1 << 20, 300])
def test_bytes_and_files_give_the_report_of_the_path(most_in_memory, monkeypatch):
    monkeypatch.setattr("truewheel._inputs.MOST_IN_MEMORY", most_in_memory)
    data, expected = TAMPERED.read_bytes(), truewheel.verify(str(TAMPERED)).findings
    with tempfile.SpooledTemporaryFile() as spooled, TAMPERED.open("rb") as file:
        spooled.write(data)
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        for source in (data, bytearray(data), memoryview(data), io.BytesIO(data), Trickle(data), spooled, mapped):
            assert truewheel.verify(source, name=TAMPERED.name).findings == expected
        file.seek(7)
        assert truewheel.verify(file).findings == expected
        assert (file.tell(), spooled.tell()) == (7, len(data))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_path_need_not_be_utf8(tmp_path):
    assert truewheel.verify(write_wheel(tmp_path / os.fsdecode(b"\xff"), "demo", "1", {"demo.py": b""}))


def test_what_cannot_be_read_raises(tmp_path):
    with pytest.raises(FileNotFoundError) as absent:
        truewheel.verify("absent.whl")
    assert absent.value.filename == "absent.whl"
    (tmp_path / "uv.lock").write_text("version = 1\n[[package")
    for kind, call in {
        "invalid-lock": lambda: truewheel.verify(GOOD, lock="uv.lock"),
        "not-a-wheel": lambda: truewheel.verify(b"", name="../demo-1.0-py3-none-any.whl"),
        "limit-exceeded": lambda: truewheel.inspect(GOOD, max_members=1),
        "not-an-environment": lambda: truewheel.audit(tmp_path),
        "usage": lambda: truewheel.review(GOOD.parent),
    }.items():
        with pytest.raises(truewheel.Error) as caught:
            call()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (copy.kind, copy.path, str(copy)) == (kind, caught.value.path, str(caught.value))

    with pytest.raises(truewheel.Error, match="max_record_size"):
        truewheel.parse_record(b"a.py,,\n", max_record_size=3)

    class Failing:
        def read(self, size):
            raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        truewheel.verify(Failing(), name=GOOD.name)


@pytest.mark.parametrize(
    ("error", "words", "source", "options"),
    [
        (TypeError, "file name as `name`", b"", {}),
        (TypeError, "binary file, not StringIO", io.StringIO(), {}),
        (TypeError, "not int", 3, {}),
        (TypeError, "unexpected keyword argument 'strikt'", GOOD, {"strikt": True}),
        (TypeError, "argument 'jobs'", GOOD, {"jobs": -1}),
        (TypeError, "argument 'strict'", GOOD, {"strict": "no"}),
        (ValueError, "did you mean `hash-weak`", GOOD, {"deny": "hash-weka"}),
        (ValueError, "version of Python", GOOD, {"python_version": "three"}),
    ],
)
def test_a_wrong_argument_is_named(error, words, source, options):
    with pytest.raises(error, match=words):
        truewheel.verify(source, **options)


def test_no_limit_without_a_ceiling_is_too_large():
    limits = dict.fromkeys(truewheel._options.Limits.__annotations__, 2**64 - 1) | CEILINGS
    assert truewheel.diff(GOOD, LATER, jobs=2**40, **limits).files


def all_results():
    return [
        truewheel.verify(TAMPERED),
        truewheel.verify_all(GOOD, TAMPERED),
        truewheel.inspect(LATER),
        truewheel.diff(GOOD, LATER),
        truewheel.diff(GOOD, LATER, max_source_size=1),
        truewheel.review(GOOD.parent, LATER.parent),
        truewheel.repair(TAMPERED, out_dir="fixed", dry_run=True),
        truewheel.parse_record(b"a.py,,\nb.py\n"),
        truewheel.parse_metadata(b"Name: demo\n"),
        truewheel.hash_file(b""),
    ]


def test_results_are_immutable_and_picklable():
    for result in all_results():
        copy = pickle.loads(pickle.dumps(result))
        assert copy == result and hash(copy) == hash(result) and str(copy) == str(result)
        assert type(result).__name__ in repr(result) and len(repr(result)) < 300
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(result, dataclasses.fields(result)[-1].name, None)
    report = truewheel.verify(TAMPERED)
    report.to_dict()["findings"].clear()
    assert report.to_dict()["findings"] and "hash-mismatch" in repr(report)


def assert_has_keys(value, data):
    for key, item in data.items():
        if key in ("schema", "metadata", "unverified"):
            continue
        attribute = getattr(value, key)
        for own, other in zip(attribute, item, strict=True) if isinstance(item, list) else [(attribute, item)]:
            if isinstance(other, dict):
                assert_has_keys(own, other)
            else:
                assert own == other, key


def test_each_key_of_the_json_is_an_attribute():
    for result in all_results():
        if hasattr(result, "to_dict"):
            assert_has_keys(result, result.to_dict())


def test_the_parsers():
    record = truewheel.parse_record(b'a.py,sha256=x,3\r\n"b,c.py",,\r\nshort\r\n')
    assert record.entries[:2] == (
        truewheel.RecordEntry("a.py", "sha256=x", 3, 1),
        truewheel.RecordEntry("b,c.py", None, None, 2),
    )
    assert [defect.line for defect in record.defects] == [3]
    assert truewheel.parse_record(b"a.py,,\n", max_row_size=3).defects[0].kind == "limit-exceeded"

    with zipfile.ZipFile(LATER).open("demo-1.1.dist-info/METADATA") as file:
        metadata = truewheel.parse_metadata(file)
    assert (metadata.name, metadata.version, metadata.requires_python) == ("demo", "1.1", ">=3.10")
    assert metadata.requires_dist[1] == "click>=8" and metadata.get("license-EXPRESSION") == "MIT"
    assert truewheel.parse_metadata(b"Name: a\nstray\nVersion: 1\n").defects


def test_hashing():
    data = bytes(range(256)) * 10_000
    hasher = truewheel.Hasher()
    for piece in (data[:5], bytearray(data[5:9]), memoryview(data)[9:]):
        hasher.update(piece)
    digest = hasher.finish()
    assert digest == truewheel.hash_file(Trickle(data))
    assert (digest.hex, digest.size) == (hashlib.sha256(data).hexdigest(), len(data))
    assert str(truewheel.hash_file(b"")) == "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU"
    assert truewheel.hash_file(GOOD, "sha512").hex == hashlib.sha512(GOOD.read_bytes()).hexdigest()
    with pytest.raises(ValueError, match="finished"):
        hasher.update(b"x")
    with pytest.raises(TypeError):
        truewheel.Hasher().update("a path")
