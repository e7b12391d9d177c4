import re
import shutil
import subprocess
import sys

import yaml
from conftest import ROOT, commit, git, upgrade


def pre_commit(repository, *arguments, **settings):
    """Runs the hook's definition with the installed package, which spares pre-commit a build of its own."""
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    hook |= {"language": "system", "entry": hook["entry"].replace("python", sys.executable, 1), **settings}
    config = repository.parent / "config.yaml"
    config.write_text(yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]}))
    command = [sys.executable, "-m", "pre_commit", "run", "--config", config, *arguments]
    done = subprocess.run(command, cwd=repository, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_each_changed_lock_is_reviewed_by_itself(repository):
    shutil.copytree(repository / "shop", repository / "other")
    commit(repository)
    for project in ("other", "shop"):
        upgrade(repository / project)
    assert pre_commit(repository)[0] == 0, "nothing is staged"
    git(repository, "add", ".")
    status, output = pre_commit(repository)
    assert status == 1 and "other/app.py:7" in output and "shop/app.py:7" in output, output

    (repository / "accepted.toml").write_text("version = 1\n")
    status, output = pre_commit(repository, "-v", args=["--fail-on", "yanked", "--accepted", "accepted.toml"])
    assert status == 0 and output.count("Your code breaks") == 2, output


def test_a_range_of_commits_is_compared_with_its_start(repository):
    git(repository, "switch", "-qc", "upgrade")
    upgrade(repository / "shop")
    commit(repository)
    status, output = pre_commit(repository, "--from-ref=main", "--to-ref=HEAD")
    assert status == 1 and "2 upgraded" in output, output
    git(repository, "switch", "-q", "main")
    status, output = pre_commit(repository, "--from-ref=main", "--to-ref=upgrade")
    assert status == 1 and "are not checked out" in output, output


def test_only_locks_are_reviewed():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    locks = ["a/uv.lock", "pylock.dev.toml", "dev-requirements.txt", "requirements_test.txt", "requirements/base.txt"]
    others = ["Cargo.lock", "pyproject.toml", "requirements.in", "notes.txt"]
    assert [path for path in locks + others if re.search(hook["files"], path)] == locks


def test_the_first_commit_adds_every_package(repository):
    git(repository, "checkout", "-q", "--orphan", "new")
    status, output = pre_commit(repository, "-v")
    assert status == 0 and "2 added" in output and "not affected" not in output, output
