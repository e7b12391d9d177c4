import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema
from conftest import ROOT, upgrade


def results_of(folder, *arguments):
    """Validates the log against the schema of SARIF 2.1.0, and gives the results that it has."""
    output = subprocess.run(["truewheel", *arguments, "--format=sarif"], cwd=folder, capture_output=True).stdout
    log, schema = json.loads(output), json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())
    assert "2.1.0" in schema["title"]
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    (run,) = log["runs"]
    assert {result["ruleId"] for result in run["results"]} == {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    return run["results"]


def test_reports_are_valid(tmp_path):
    shutil.copytree(ROOT / "fixtures/tampered", tmp_path / "a b:{é}")
    assert results_of(ROOT, "check", "fixtures/good") == []
    results = results_of(ROOT, "check", "fixtures/unfit", tmp_path / "a b:{é}", "absent.whl")
    assert {result["ruleId"] for result in results} == {
        "import-broken",
        "python-too-new",
        "hash-mismatch",
        "incomplete",
    }


def test_reviews_are_valid(repository):
    upgrade(repository / "shop")
    results = results_of(repository / "shop", "review", "-v", "--accept=tinylog:runs-on-import", "--reason=Read")
    assert [result["ruleId"] for result in results if "suppressions" in result] == ["runs-on-import"]


def files_of(results):
    return {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results}


def test_each_result_is_on_a_file_of_the_repository(repository):
    """Code scanning refuses a log in which a result has no location."""
    results = results_of(ROOT, "review", "fixtures/later", "fixtures/good")
    assert files_of(results) == {"fixtures/good/demo-1.0-py3-none-any.whl"}
    results = results_of(repository / "shop", "review", "main:shop/requirements.txt", "main:shop/upgraded.txt")
    assert files_of(results) == {"shop/upgraded.txt"}
