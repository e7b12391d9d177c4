"""These tests run the ways into CI on the installed package, in repositories of their own."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "A change")
    return git(folder, "rev-parse", "HEAD")


def upgrade(project):
    shutil.copy(ROOT / "fixtures/shop/upgraded.txt", project / "requirements.txt")


@pytest.fixture(autouse=True)
def apart_from_the_machine(tmp_path, monkeypatch):
    """No test can reach an index."""
    (tmp_path / "gitconfig").write_text("[user]\nname = test\nemail = test@localhost\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("TRUEWHEEL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TRUEWHEEL_INDEX_URL", "http://127.0.0.1:9/simple")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def repository(tmp_path):
    """It has the project of fixtures/shop in the directory `shop`, and one commit."""
    folder = tmp_path / "repository"
    shutil.copytree(ROOT / "fixtures/shop", folder / "shop")
    git(folder, "init", "-qb", "main")
    commit(folder)
    return folder
