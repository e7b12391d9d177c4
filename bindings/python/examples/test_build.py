"""A test for a project's own suite: its build is fit to publish. Run `pytest` in the project's folder."""

import subprocess
import sys
from pathlib import Path

import truewheel


def test_the_build_is_fit_to_publish(tmp_path: Path) -> None:
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path], check=True)
    reports = truewheel.check(tmp_path, source=".")
    assert reports.passed, str(reports)
