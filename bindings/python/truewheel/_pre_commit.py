"""The hook of .pre-commit-hooks.yaml. It reviews each lock by itself, since `review` takes two paths as old and new."""

import os
import subprocess
import sys
from pathlib import Path

from .__main__ import find_program


def split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """pre-commit passes the user's options, and then the changed files."""
    options, locks = list(arguments), list[str]()
    while options and Path(options[-1]).is_file() and options[-2:-1] != ["--accepted"]:
        locks.insert(0, options.pop())
    return options, locks


def git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], input="", capture_output=True, text=True, check=False)
    return done.stdout.strip()


def base() -> str:
    """Where the pushed or checked commits start, or else HEAD. Before the first commit, the base is empty."""
    if start := os.environ.get("PRE_COMMIT_FROM_REF"):
        return git("merge-base", "--", start, "HEAD") or start
    return "HEAD" if git("rev-parse", "--verify", "--quiet", "HEAD") else git("hash-object", "-t", "tree", "--stdin")


def main() -> int:
    end = os.environ.get("PRE_COMMIT_TO_REF")
    if end and git("rev-parse", "--verify", "--end-of-options", f"{end}^{{commit}}") != git("rev-parse", "HEAD"):
        print("error: the commits to review are not checked out; switch to their branch", file=sys.stderr)
        return 2
    options, locks = split(sys.argv[1:])
    if not any(option.partition("=")[0] == "--base" for option in options):
        options.append(f"--base={base()}")
    statuses = [0]
    for lock in locks:
        print(f"{lock!r}:", flush=True)
        statuses.append(subprocess.call([find_program(), "review", *options, "--", lock]))
    # A program that a signal has ended has a negative status.
    return max(status if status >= 0 else 2 for status in statuses)


if __name__ == "__main__":
    sys.exit(main())
