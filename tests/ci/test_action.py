import os
import shutil
import threading
from pathlib import Path

import pytest
from conftest import ROOT, commit, git, upgrade
from runner import TOKEN, Api, run_action


@pytest.fixture
def api():
    with Api() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def temp(tmp_path_factory):
    """All tests share it, so that truewheel is installed once."""
    return tmp_path_factory.mktemp("runner")


@pytest.fixture
def pull_request(repository, tmp_path, temp, api):
    """Runs the action as for a pull request with the upgrade, in a checkout that has only the merge."""
    base = git(repository, "rev-parse", "HEAD")
    git(repository, "switch", "-qc", "upgrade")
    upgrade(repository / "shop")
    head = commit(repository)
    git(repository, "switch", "-q", "main")
    (repository / "shop/later.txt").write_text("The base has moved on.")
    commit(repository)
    git(repository, "switch", "-qc", "merge")
    git(repository, "merge", "-q", "--no-edit", "upgrade")
    git(tmp_path, "clone", "-q", "--depth=1", repository.as_uri(), "checkout")
    usual = {"pull_request": {"number": 7, "base": {"sha": base}, "head": {"sha": head}}}

    def run(event=usual, matrix=None, **inputs):
        inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
        defaults = {"working-directory": "shop", "install-from": os.environ["TRUEWHEEL_WHEEL"]}
        return run_action(tmp_path / "checkout", temp, api, event, defaults | inputs, matrix)

    return run


def test_a_review_fails_the_job_and_reports_everywhere(pull_request, repository, api):
    job = pull_request()
    assert job.status == 1, job.log
    assert "::error file=shop/app.py,line=7,title=use-broken::" in job.log
    assert "::error file=shop/requirements.txt,line=4,title=runs-on-import::tinylog: " in job.log
    assert job.summary.startswith("## Your code breaks") and "(http://127.0.0.1/page)" in job.summary
    assert f"--base {git(repository, 'rev-parse', 'main')} " in job.summary
    assert [job.summary.strip() in comment["body"] for comment in api.comments] == [True]
    assert "id=worklist" in Path(job.used["actions/upload-artifact"]["path"]).read_text()
    assert TOKEN not in job.log + job.summary


def test_only_its_own_comment_is_updated(pull_request, api):
    for number in range(150):
        api.add(f"Comment {number} of another workflow")
    pull_request(matrix={"os": "other"})
    pull_request()
    own = api.comments.pop()
    forged = api.add(own["body"], {"login": "someone", "type": "User"})
    own = api.add(own["body"].partition("\n")[0] + "\nAn earlier result")
    before = [comment["body"] for comment in api.comments[:-1]]

    assert pull_request(fail_on="").status == 0
    assert [comment["body"] for comment in api.comments[:-1]] == before and forged["body"] == own["body"]


def test_a_personal_token_finds_its_comment(pull_request, api):
    api.user = {"login": "maintainer", "type": "User"}
    pull_request()
    pull_request()
    assert len(api.comments) == 1


@pytest.mark.parametrize(("status", "level"), [(403, "notice"), (500, "warning")])
def test_a_token_that_cannot_write_changes_no_verdict(pull_request, api, status, level):
    """Pull requests from forks and from Dependabot get such a token."""
    api.status_of_writes = status
    for fail_on, expected in (("risk", 1), ("yanked", 0)):
        job = pull_request(fail_on=fail_on)
        assert (job.status, api.comments) == (expected, []) and job.summary.startswith("## Your code breaks")
        assert f"::{level} title=truewheel::The result is only in the job summary" in job.log


def test_nothing_in_the_checkout_or_the_inputs_is_run(pull_request, tmp_path):
    for name in ("json.py", "comment.py", "sitecustomize.py"):
        (tmp_path / "checkout/shop" / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    job = pull_request(arguments=f"'$(touch {tmp_path / 'ran'})'")
    assert job.status == 2 and "could not check everything" in job.summary
    assert not (tmp_path / "ran").exists() and "actions/upload-artifact" not in job.used


def test_an_unchanged_lock_gets_no_new_comment(pull_request, api):
    assert (pull_request(base="HEAD").status, api.comments) == (0, [])
    pull_request()
    pull_request(base="HEAD")
    assert ["No package changes" in comment["body"] for comment in api.comments] == [True]


def test_other_events_have_a_base_or_say_so(pull_request, repository, api):
    before = git(repository, "rev-parse", "main")
    for event in ({"before": before}, {"merge_group": {"base_sha": before}}):
        assert pull_request(event).status == 1
    assert pull_request({}, base="origin/main").status == 1 and api.comments == []
    for job, words in (
        (pull_request({"before": "0" * 40}), "set the input `base`"),
        (pull_request(base="--upload-pack=x"), "cannot be fetched"),
        (pull_request(command="repair"), "must be `review` or `check`"),
    ):
        assert job.status == 2 and words in job.log, job.log


def test_check_comments_once_it_has_failed(pull_request, tmp_path, api):
    dist = tmp_path / "checkout/shop/dist"
    for fixture, status, comments in (("good", 0, 0), ("unfit", 1, 1), ("good", 0, 1)):
        shutil.rmtree(dist, ignore_errors=True)
        shutil.copytree(ROOT / "fixtures" / fixture, dist)
        job = pull_request(command="check")
        assert (job.status, len(api.comments)) == (status, comments), job.log
        assert ("import-broken" in job.summary) == ("::error file=shop/dist/demo" in job.log) == bool(status)
    assert "check passed" in api.comments[0]["body"]


def test_by_default_the_source_is_built_with_cargo_and_cached(pull_request, tmp_path, monkeypatch):
    """A real build takes minutes, so this cargo copies the installed program. `.ci/run` tries the real one."""
    cargo = tmp_path / "bin/cargo"
    cargo.parent.mkdir()
    copy = f'mkdir -p "$6/bin" && cp {shutil.which("truewheel")} "$6/bin"'
    cargo.write_text(f'#!/bin/sh\necho "cargo $1 in $PWD" && test -f "$4/Cargo.toml" && {copy}\n')
    cargo.chmod(0o755)
    monkeypatch.setenv("PATH", str(cargo.parent), prepend=os.pathsep)
    first, second = (pull_request(install_from="") for _ in range(2))
    assert (first.status, second.status) == (1, 1)
    assert f"cargo install in {ROOT}\n" in first.log and "cargo install" not in second.log
    assert first.used["actions/cache/save"] == second.used["actions/cache/restore"]
    assert Path(first.used["actions/cache/save"]["path"], "bin/truewheel").is_file()
    assert "actions/cache/save" not in second.used


def test_a_full_clone_keeps_its_history(pull_request, repository, tmp_path):
    git(tmp_path / "checkout", "fetch", "-q", "--unshallow")
    assert pull_request(base="main").status == 1
    assert git(tmp_path / "checkout", "rev-parse", "--is-shallow-repository") == "false"
