"""What a call takes from its folder and its machine, and the notes that it logs about that."""

import io
import logging
import shutil
import subprocess
import zipfile
from functools import partial
from pathlib import Path

import pytest
import truewheel
from conftest import GOOD, TAMPERED, command_json, without_help, write_wheel


def configure(settings, folder="."):
    Path(folder, "pyproject.toml").write_text(f"[tool.truewheel]\n{settings}\n")


def logged(caplog):
    return [(record.levelname, record.getMessage()) for record in caplog.records if record.name == "truewheel"]


@pytest.mark.parametrize("function", [truewheel.verify, truewheel.verify_all, truewheel.check, truewheel.audit])
def test_pyproject_applies_and_options_win(function):
    zipfile.ZipFile(TAMPERED).extractall("site")
    call = partial(function, "site" if function is truewheel.audit else TAMPERED)
    assert not call()
    configure("strict = false\nallow = ['hash-mismatch']")
    assert call()
    assert not call(no_config=True) and not call(deny="hash-mismatch")


def test_strict_comes_from_pyproject_unless_it_is_given():
    wheel = shutil.copy(GOOD, "demo-1.0-py2-none-any.whl")
    assert truewheel.verify(wheel) and not truewheel.check(wheel)
    configure("strict = true")
    assert not truewheel.verify(wheel) and truewheel.verify(wheel, strict=False)
    assert without_help([truewheel.verify(wheel).to_dict()]) == command_json("verify", wheel)
    configure("strict = false")
    assert truewheel.check(wheel) and not truewheel.check(wheel, strict=True)


def test_a_mistake_in_pyproject_is_an_error():
    configure("alow = []")
    with pytest.raises(truewheel.Error, match="line 2: unknown field `alow`") as caught:
        truewheel.verify(GOOD)
    assert caught.value.kind == "usage" and truewheel.verify(GOOD, no_config=True)


@pytest.mark.parametrize("function", [truewheel.verify, truewheel.verify_all, truewheel.check, truewheel.audit])
def test_settings_inside_what_is_checked_are_not_used(function, caplog):
    zipfile.ZipFile(TAMPERED).extractall()
    configure("allow = ['hash-mismatch']")
    assert ("hash-mismatch", "error") in [(it.rule, it.level) for it in function(".").findings]
    note = "note: pyproject.toml is part of what is being checked, so its settings are not used"
    assert logged(caplog) == [("WARNING", note)]


@pytest.mark.parametrize("function", [truewheel.verify, truewheel.check])
def test_pyproject_does_not_apply_to_an_upload(function, monkeypatch):
    monkeypatch.setattr("truewheel._inputs.MOST_IN_MEMORY", 300)
    configure("strict = false\nallow = ['hash-mismatch']")
    assert function(TAMPERED)
    for upload in (TAMPERED.read_bytes(), io.BytesIO(TAMPERED.read_bytes())):
        assert not function(upload, name=TAMPERED.name)
        assert function(upload, name=TAMPERED.name, strict=False, allow="hash-mismatch")


def test_notes_are_logged_even_if_the_call_fails(tmp_path, monkeypatch, caplog):
    (tmp_path / "netrc").write_text("machine example.invalid port 25\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    caplog.set_level(logging.INFO, "truewheel")
    with pytest.raises(truewheel.Error):
        truewheel.verify("demo==1.0")
    with pytest.raises(truewheel.Error):
        truewheel.verify("demo==1.0", offline=True)
    (note_level, note), (hint_level, hint) = logged(caplog)
    assert note_level == "WARNING" and "cannot be read as a netrc file" in note
    assert hint_level == "INFO" and hint.startswith("help: run it once without")


def test_a_file_that_a_patch_leaves_out_is_logged(tmp_path, caplog):
    old = write_wheel(tmp_path, "demo", "1", {"data\x1b.bin": b"\0a"})
    new = write_wheel(tmp_path, "demo", "2", {"data\x1b.bin": b"\0b"})
    truewheel.diff(old, new, format="patch")
    ((level, message),) = logged(caplog)
    assert level == "WARNING" and message.startswith("left out of the patch: data") and "\x1b" not in message


def test_a_lock_that_the_base_lacks_is_a_note_of_the_review():
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", *identity, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    Path("requirements.txt").write_text("")
    (note,) = truewheel.review(offline=True).notes
    assert note.startswith("HEAD has no requirements.txt, so all its packages count as added")
