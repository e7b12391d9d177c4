"""The steps of action.yml. Each is run as `python3 -I steps.py STEP`, and takes its values from the environment."""

import hashlib
import html
import json
import os
import platform
import shlex
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[1]
# With -I, Python does not look beside a script for its modules.
sys.path.insert(0, str(SOURCE / "action"))

from comment import GitHub, Refused, update_comment  # noqa: E402

PASSED, FAILED, INCOMPLETE = 0, 1, 2
VERDICTS = {PASSED: "passed", FAILED: "failed", INCOMPLETE: "could not check everything"}
# A comment has at most 65,536 characters.
LONGEST_OUTPUT = 60_000


class Stop(Exception):
    """The step cannot go on, for a reason that the user can fix."""


@dataclass
class Result:
    """What the step `run` leaves for the step `report`."""

    # This tells the comment and the artifact from those of other jobs, and of other uses in one job.
    name: str
    status: int
    markdown: str
    # Whether the result deserves a new comment. An existing one is updated in any case.
    is_news: bool


def setting(name: str) -> str:
    return os.environ.get(f"INPUT_{name}", "").strip()


def append_to(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text + "\n")


def annotate(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A").replace("##[", "##\\[")
    print(f"::{level} title=truewheel::{escaped}", flush=True)


def event() -> Any:
    return json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())


def install_key() -> str:
    """Changes whenever another program would be installed."""
    digest = hashlib.sha256(setting("INSTALL_FROM").encode())
    built_from = [*SOURCE.glob("Cargo.*"), *SOURCE.glob("src/**/*"), *SOURCE.glob("crates/**/*")]
    for path in sorted(path for path in built_from if path.is_file()):
        digest.update(path.read_bytes())
    system = "-".join([sys.platform, platform.machine(), *platform.libc_ver()])
    return f"truewheel-{system}-{digest.hexdigest()[:32]}"


def install_directory() -> Path:
    return Path(os.environ["RUNNER_TEMP"], install_key())


def locate() -> int:
    append_to("GITHUB_OUTPUT", f"key={install_key()}\ndirectory={install_directory()}")
    return PASSED


def install() -> int:
    """Nothing is run in the checkout, whose settings for cargo or pip a pull request could have written."""
    directory = install_directory()
    if (directory / "bin/truewheel").is_file():
        return PASSED
    commands: list[list[str | Path]]
    if source := setting("INSTALL_FROM"):
        pip = directory / "bin/pip"
        if (path := Path(os.environ["GITHUB_WORKSPACE"], source)).suffix == ".whl" and path.is_file():
            source = str(path)
        commands = [[sys.executable, "-I", "-m", "venv", directory], [pip, "install", "--quiet", "--", source]]
    else:
        commands = [["cargo", "install", "--locked", "--path", "crates/cli", "--root", directory]]
    for command in commands:
        if subprocess.call(command, cwd=SOURCE) != 0:
            raise Stop("truewheel could not be installed; the log above says why")
    if not source:
        append_to("GITHUB_OUTPUT", "built=true")
    return PASSED


def git(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace", check=False)


def base_of_the_event() -> str:
    if pull_request := event().get("pull_request"):
        # The usual checkout is the merge of the pull request. Its first parent is the base as it is today.
        header = git("cat-file", "commit", "HEAD").stdout.partition("\n\n")[0]
        parents = [line.split()[1] for line in header.splitlines() if line.startswith("parent ")]
        is_the_merge = len(parents) == 2 and parents[1] == pull_request["head"]["sha"]
        return parents[0] if is_the_merge else str(pull_request["base"]["sha"])
    base = str(event().get("merge_group", {}).get("base_sha") or event().get("before", ""))
    # The push of a new branch has only zeros there.
    if not base.strip("0"):
        raise Stop("this event has no earlier commit to compare with; set the input `base`")
    return base


def fetched_base() -> str:
    """A checkout has only one commit by default, so the base may have to be fetched."""
    base = setting("BASE") or base_of_the_event()
    for name in (base, f"origin/{base}"):
        if git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}").returncode == 0:
            return name
    # A depth would cut the history of a full clone, which later steps may need.
    depth = ["--depth=1"] if git("rev-parse", "--is-shallow-repository").stdout.strip() == "true" else []
    if git("fetch", "--quiet", *depth, "--", "origin", base.removeprefix("origin/")).returncode != 0:
        raise Stop(f"the base {base} is not in the checkout and cannot be fetched; check out with `fetch-depth: 0`")
    return git("rev-parse", "FETCH_HEAD").stdout.strip()


def as_code_block(text: str) -> str:
    """Text from a wheel must not become markup or a mention."""
    escaped = html.escape(text.strip())
    if len(escaped) > LONGEST_OUTPUT:
        escaped = escaped[:LONGEST_OUTPUT].rpartition("\n")[0] + "\n… and more; see the log"
    return f"<pre>{escaped}</pre>\n"


def run() -> int:
    """The step passes whatever the verdict is, so that the page is uploaded and the comment is posted."""
    command, arguments = setting("COMMAND"), setting("ARGUMENTS")
    if command not in ("review", "check"):
        raise Stop("the input `command` must be `review` or `check`")
    words: list[str | Path] = [install_directory() / "bin/truewheel", command, *shlex.split(arguments)]
    if command == "review":
        words += [f"--base={fetched_base()}"]
        words += [f"--fail-on={name}" for name in setting("FAIL_ON").replace(",", " ").split()]

    directory = os.path.relpath(Path.cwd(), Path(os.environ["GITHUB_WORKSPACE"]).resolve())
    use = [os.environ["GITHUB_WORKFLOW"], os.environ["GITHUB_JOB"], os.environ["MATRIX"], directory, arguments]
    name = f"truewheel-{command}-{hashlib.sha256(json.dumps(use).encode()).hexdigest()[:12]}"
    files = Path(os.environ["RUNNER_TEMP"], name)
    files.mkdir(exist_ok=True)

    # Only the first run downloads anything. The worst status counts, should an index fail in between.
    statuses = [subprocess.call([*words, "--format=github"])]

    def output(form: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([*words, f"--format={form}"], capture_output=True, encoding="utf-8", check=False)
        statuses.append(done.returncode)
        return done

    summary = output("markdown" if command == "review" else "text")
    if command == "review" and summary.stdout and (page := output("html").stdout):
        (files / "review.html").write_text(page, encoding="utf-8")
        append_to("GITHUB_OUTPUT", f"page={files / 'review.html'}")
    status = max(it if it in VERDICTS else INCOMPLETE for it in statuses)
    if command == "review" and summary.stdout:
        markdown = summary.stdout
        if directory != ".":
            markdown += (
                f"\nThe paths and commands above are for the directory <code>{html.escape(directory[:200])}</code>.\n"
            )
    else:
        markdown = f"## truewheel {command} {VERDICTS[status]}\n\n{as_code_block(summary.stdout + summary.stderr)}"

    is_uneventful = command == "check" or markdown.startswith("## No package changes")
    result = Result(name, status, markdown, is_news=status != PASSED or not is_uneventful)
    (files / "result.json").write_text(json.dumps(asdict(result)))
    append_to("GITHUB_OUTPUT", f"status={status}\nname={name}\nresult={files / 'result.json'}")
    return PASSED


def report() -> int:
    result = Result(**json.loads(Path(os.environ["RESULT"]).read_bytes()))
    markdown = result.markdown
    if url := os.environ.get("PAGE_URL"):
        markdown += f"\n[Download the review page]({url}) to read the changed code.\n"
    append_to("GITHUB_STEP_SUMMARY", markdown)

    pull_request = event().get("pull_request")
    if pull_request and setting("COMMENT").lower() == "true":
        github = GitHub(os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"], setting("TOKEN"))
        try:
            update_comment(github, int(pull_request["number"]), result.name, markdown, may_create=result.is_news)
        except Refused:
            why = "the token cannot write comments, as on a pull request from a fork or without `pull-requests: write`"
            annotate("notice", f"The result is only in the job summary, since {why}.")
        except (OSError, ValueError) as error:
            annotate("warning", f"The result is only in the job summary, since the comment failed: {error}")
    return result.status


if __name__ == "__main__":
    steps = {step.__name__: step for step in (locate, install, run, report)}
    try:
        sys.exit(steps[sys.argv[1]]())
    except (Stop, OSError, ValueError) as error:
        annotate("error", str(error))
        sys.exit(INCOMPLETE)
