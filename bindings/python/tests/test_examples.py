"""The recipes, run as their users would."""

import io
import json
import os
import runpy
import shutil
import subprocess
import sys
import time

import pytest
from conftest import EXAMPLES, GOOD, TAMPERED, command_json, without_help, write_wheel
from distributed import Client, LocalCluster

PYPROJECT = """[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"
[project]
name = "demo"
version = "1"
[tool.setuptools]
packages = {}
"""


@pytest.mark.parametrize(("packages", "words"), [(["demo", "demo.part"], "1 passed"), (["demo"], "demo.part")])
def test_a_projects_own_test_finds_a_left_out_subpackage(tmp_path, packages, words):
    (tmp_path / "demo/part").mkdir(parents=True)
    (tmp_path / "demo/__init__.py").write_text("import demo.part\n")
    (tmp_path / "demo/part/__init__.py").touch()
    (tmp_path / "pyproject.toml").write_text(PYPROJECT.format(packages))
    (tmp_path / "tests").mkdir()
    shutil.copy(EXAMPLES / "test_build.py", tmp_path / "tests")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", "--show-capture=no"], capture_output=True, text=True)
    assert (done.returncode == 0) == (len(packages) == 2) and words in done.stdout, done.stdout


def test_the_gate_stores_only_what_passes(tmp_path):
    client = runpy.run_path(str(EXAMPLES / "upload_gate.py"))["app"].test_client()

    def upload(wheel, name):
        return client.post("/", data={"content": (io.BytesIO(wheel.read_bytes()), name)})

    refused = upload(TAMPERED, TAMPERED.name)
    assert (refused.status_code, refused.json["findings"][0]["rule"]) == (400, "hash-mismatch")
    for name in (f"../{GOOD.name}", "other-1.0-py3-none-any.whl", "demo==1.0", ".."):
        assert upload(GOOD, name).status_code == 400
    assert not (tmp_path / "wheels").exists()
    assert [upload(GOOD, GOOD.name).status_code for _ in range(2)] == [201, 409]
    assert [path.read_bytes() for path in (tmp_path / "wheels").iterdir()] == [GOOD.read_bytes()]


def fill_mirror(mirror):
    for number in range(60):
        name = f"p{number:02}"
        write_wheel(mirror / name, name, "1", {"data.bin": bytes(30 << 20)})
    write_wheel(mirror / "p30", "p30", "1", {"p30.py": b""}, "Requires-Dist: other\n", "py3-none-win_amd64")
    shutil.copy(TAMPERED, mirror)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs SIGKILL")
def test_a_sweep_that_loses_a_worker_equals_one_verify(tmp_path):
    fill_mirror(mirror := tmp_path.resolve() / "mirror")
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        address, process_id = client.run(os.getpid).popitem()
        script = [sys.executable, EXAMPLES / "dask_sweep.py", mirror, cluster.scheduler_address]
        with subprocess.Popen(script, stdout=subprocess.PIPE) as sweep:
            # It is to lose results that it holds, and a task that it is running.
            while not (client.has_what()[address] and client.processing()[address]):
                assert sweep.poll() is None, "the sweep has ended before a worker could be killed"
                time.sleep(0.005)
            os.kill(process_id, 9)
            lines = sweep.communicate()[0].splitlines()

    expected = command_json("verify", mirror)
    assert without_help([json.loads(line) for line in lines]) == expected and sweep.returncode == 1
    rules = {finding["rule"] for report in expected for finding in report["findings"]}
    assert len(expected) == 62 and {"hash-mismatch", "release-inconsistent"} <= rules
