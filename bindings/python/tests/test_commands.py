"""Each function gives what its command does."""

import hashlib
import io
import marshal
import platform
import py_compile
import re
import shutil
import socket
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from pathlib import Path

import pytest
import truewheel
from conftest import CEILINGS, GOOD, LATER, TAMPERED, command, command_json, without_help, write_wheel
from truewheel._options import Limits


def test_a_faulty_wheel_is_a_result():
    report = truewheel.verify(TAMPERED)
    assert not report.passed and not report and report.outcome == "failed"
    assert [(finding.rule, finding.path, finding.line) for finding in report.findings] == [
        ("hash-mismatch", "demo/core.py", 2)
    ]
    assert "error[hash-mismatch]" in str(report)
    assert without_help([report.to_dict()]) == command_json("verify", TAMPERED)
    assert truewheel.verify(b"no zip", name=GOOD.name).outcome == "failed"
    assert truewheel.verify(GOOD.parent, strict=True).passed


def test_options_are_the_flags(tmp_path):
    assert truewheel.verify(TAMPERED, allow="hash-mismatch:demo/*").findings[0].allowed
    assert not truewheel.verify(TAMPERED, allow=["hash-mismatch"], deny={"hash-mismatch"}, jobs=1)
    assert truewheel.verify(GOOD, max_total_size=10).outcome == "incomplete"
    (tmp_path / "lock.txt").write_text("demo==2\n")
    assert truewheel.verify(GOOD, lock="lock.txt").findings[0].rule == "lock-unlisted"
    mistagged = partial(truewheel.verify, GOOD.read_bytes(), name="demo-1.0-py2-none-any.whl")
    assert mistagged() and not mistagged(strict=True)

    flags = re.findall(r"^ +--(max-[a-z-]+)", command("diff", "--help").stdout.decode(), re.MULTILINE)
    assert {flag.replace("-", "_") for flag in flags} == set(Limits.__annotations__)
    assert truewheel.verify(GOOD, **dict.fromkeys(Limits.__annotations__, 10_000) | CEILINGS)


@pytest.mark.parametrize(("option", "ceiling"), CEILINGS.items())
def test_a_value_above_a_ceiling_is_refused(option, ceiling):
    assert truewheel.diff(GOOD, LATER, **{option: ceiling}).files
    with pytest.raises(ValueError, match="can be at most"):
        truewheel.diff(GOOD, LATER, **{option: ceiling + 1})


def test_many_wheels():
    reports = truewheel.verify_all(GOOD.parent, TAMPERED, "absent.whl")
    assert [report.outcome for report in reports] == ["passed", "failed", "incomplete"]
    assert reports.outcome == "incomplete" and len(reports) == 3 and len(reports.findings) == 1
    assert without_help(reports.to_list()) == command_json("verify", GOOD.parent, TAMPERED, "absent.whl")
    assert not truewheel.verify_all()


def test_check(tmp_path):
    wheel = write_wheel(tmp_path / "dist", "demo", "1", {"demo/__init__.py": b"import demo.gone\n"})
    for reports in (truewheel.check(), truewheel.check(wheel.read_bytes(), name=wheel.name)):
        assert [finding.rule for finding in reports.findings] == ["import-broken"] and not reports.passed
    assert without_help(truewheel.check().to_list()) == command_json("check")


def test_check_reads_the_environment(tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    code = {"app/__init__.py": b"import demo\nimport forgotten\n"}
    write_wheel(tmp_path / "dist", "app", "1", code, "Requires-Dist: helper\n")
    helper = write_wheel(tmp_path, "helper", "1", {"demo/__init__.py": b""})
    zipfile.ZipFile(helper).extractall("env/lib/python3.12/site-packages")
    Path("env/pyvenv.cfg").touch()
    assert [finding.rule for finding in truewheel.check().findings] == ["not-examined"]
    assert [finding.rule for finding in truewheel.check(env="env").findings] == ["dependency-undeclared"]
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "env"))
    assert [finding.rule for finding in truewheel.check().findings] == ["dependency-undeclared"]


def test_inspect():
    inspection = truewheel.inspect(LATER)
    assert (inspection.tags, inspection.entry_points[0].value) == (("py3-none-any",), "demo.cli:main")
    assert inspection.metadata["Provides-Extra"] == ("color",) and inspection.wheel.root_is_purelib
    assert [inspection.to_dict()] == command_json("inspect", LATER)


def test_diff():
    delta = truewheel.diff(GOOD, LATER)
    assert [delta.to_dict()] == command_json("diff", GOOD, LATER)
    assert (delta.direction, delta.new.version, delta.lines.changed) == ("upgrade", "1.1", 4)
    assert delta.passed and not truewheel.diff(GOOD, LATER, fail_on="script-added").passed
    assert not truewheel.diff(GOOD, LATER, fail_on=["risk"], max_source_size=1).passed
    for form in ("text", "markdown", "html", "json", "listing", "patch"):
        assert bytes(truewheel.diff(GOOD, LATER, format=form)) == command("diff", GOOD, LATER, "--format", form).stdout
    assert "return 42" in str(delta) and "return 42" not in str(truewheel.diff(GOOD, LATER, summary=True))
    from_memory = truewheel.diff(
        GOOD.read_bytes(), io.BytesIO(LATER.read_bytes()), old_name=GOOD.name, new_name=LATER.name
    )
    assert from_memory.files == delta.files


def test_review(tmp_path):
    write_wheel(tmp_path / "old", "tools", "1", {"tools.py": b"def quote(): pass\n"})
    write_wheel(tmp_path / "new", "tools", "2", {"tools.py": b""})
    (tmp_path / "app.py").write_text("from tools import quote\n")
    review = truewheel.review("old", "new", code=Path(), fail_on="import-broken", format="markdown")
    assert [alert.alert for alert in review.alerts] == ["api-removed", "import-broken"] and not review.passed
    assert review.packages[0].delta.api[0].name == "tools.quote" and str(review).startswith("## ")
    assert review.to_list() == command_json("review", "old", "new", "--code", ".")
    removal, broken = review.alerts
    assert (removal.group, broken.name, broken.use.source) == ("info", "tools.quote", "from tools import quote")
    unsearched = truewheel.review("old", "new", no_code=True)
    assert (review.searched_files, unsearched.searched_files, unsearched.alerts[0].group) == (1, None, "breaking")


def test_accepting_an_alert(tmp_path):
    write_wheel(tmp_path / "old", "tools", "1", {"tools.py": b""})
    write_wheel(tmp_path / "new", "tools", "2", {"tools.py": b"", "tools.pth": b"import tools\n"})
    assert not truewheel.review("old", "new", fail_on="risk", accepted="a.toml").passed
    assert truewheel.review("old", "new", fail_on="risk", accepted="a.toml", accept="tools", reason="read").passed
    [package] = truewheel.review("old", "new", accepted="a.toml").packages
    [alert] = package.alerts
    assert (alert.accepted, alert.reason, alert.newly_accepted, alert.wheel) == (True, "read", True, None)
    assert (package.wheel, package.wheels, package.direct) == ("tools-2-py3-none-any.whl", 1, None)
    with pytest.raises(ValueError, match="reason"):
        truewheel.review("old", "new", accept="tools")


def test_audit(tmp_path):
    zipfile.ZipFile(TAMPERED).extractall(tmp_path / "site")
    reports = truewheel.audit("site", wheels=GOOD.parent, show_changes=True)
    assert "+    return 42" in reports[0].changes[0].hunks and "demo/core.py" in str(reports)
    assert without_help(reports.to_list()) == command_json("audit", "site", "--wheels", GOOD.parent, "--show-changes")
    assert next(report for report in truewheel.audit() if report.name == "truewheel").passed


def test_audit_checks_bytecode_unless_told_not_to(tmp_path):
    zipfile.ZipFile(GOOD).extractall(tmp_path / "site")
    cached = Path(py_compile.compile("site/demo/core.py"))
    assert truewheel.audit("site")[-1].interpreters[0].version == platform.python_version()
    cached.write_bytes(cached.read_bytes()[:16] + marshal.dumps(compile("print(1)", "", "exec")))
    assert [finding.rule for finding in truewheel.audit("site").findings] == ["bytecode-mismatch"]
    skipped = truewheel.audit("site", no_bytecode=True)
    assert skipped.passed and skipped[-1].bytecode == "skipped"


def test_audit_compares_with_the_locked_wheels(tmp_path):
    zipfile.ZipFile(GOOD).extractall(tmp_path / "site")
    shutil.copy(GOOD, tmp_path)
    digest = hashlib.sha256(GOOD.read_bytes()).hexdigest()
    (tmp_path / "lock.txt").write_text(f"./{GOOD.name} --hash=sha256:{digest}\n")
    reports = truewheel.audit("site", lock="lock.txt", offline=True)
    assert reports.passed and reports[0].compared_with == "locked-wheel"


def test_repair(tmp_path):
    assert truewheel.repair(TAMPERED, out_dir="fixed").refused and not list(tmp_path.glob("fixed/*"))
    repair = truewheel.repair(TAMPERED.read_bytes(), name=TAMPERED.name, out_dir="fixed", accept="demo/*")
    assert repair.changes[0].accepted and truewheel.verify(repair.output, strict=True)
    assert repair.new_hash == str(truewheel.hash_file(repair.output))


def test_fetching(tmp_path):
    (tmp_path / "demo").mkdir()
    for wheel in (GOOD, LATER):
        shutil.copy(wheel, tmp_path / "demo")
        (tmp_path / f"{wheel.parent.name}.txt").write_text(f"demo=={wheel.name.split('-')[1]}\n")
    zipfile.ZipFile(GOOD).extractall(tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        index = f"http://127.0.0.1:{server.server_port}"
        assert truewheel.diff("demo==1.0", "demo@latest", index_url=index).new.version == "1.1"
        assert truewheel.review("good.txt", "later.txt", index_url=index).packages[0].outcome == "compared"
        assert truewheel.audit("site", fetch=True, strict=True, index_url=index)
        with pytest.raises(truewheel.Error) as caught:
            truewheel.verify("demo==3", index_url=index)
        server.shutdown()
    assert caught.value.kind == "not-found"
    assert truewheel.verify("demo==1.0", index_url=index, offline=True)
    with pytest.raises(FileNotFoundError):
        truewheel.verify(Path("demo==1.0"), index_url=index, offline=True)


def test_the_command_is_a_native_program_of_the_same_version():
    installed = distribution("truewheel")
    (program,) = (file for file in installed.files if file.name in ("truewheel", "truewheel.exe"))
    assert not program.read_binary().startswith(b"#!") and not installed.entry_points
    assert command("--version").stdout.decode().split() == ["truewheel", truewheel.__version__]
    assert truewheel.__version__ == installed.version
    assert command("verify", TAMPERED).returncode == 1


def test_a_new_lock_reaches_a_private_host_only_if_that_is_allowed(tmp_path, monkeypatch):
    # The host of the user's own index is allowed, so that index gets another name.
    monkeypatch.setenv("TRUEWHEEL_INDEX_URL", "http://localhost:9/simple")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    (tmp_path / "old.txt").write_text("")
    (tmp_path / "new.txt").write_text(f"demo @ http://127.0.0.1:{port}/demo-1-py3-none-any.whl")
    sides = tmp_path / "old.txt", tmp_path / "new.txt"
    assert "private address" in truewheel.review(*sides, cache_dir=tmp_path).packages[0].error
    allowed = truewheel.review(*sides, cache_dir=tmp_path, allow_host="127.0.0.1")
    assert "cannot be reached" in allowed.packages[0].error
