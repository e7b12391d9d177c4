"""Enough of GitHub to run action.yml: a runner for composite actions, and an API for comments on loopback."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import yaml
from conftest import ROOT

TOKEN = "a-secret-token"
BOT = {"login": "github-actions[bot]", "type": "Bot"}


class Api(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.comments = []
        self.status_of_writes = 200
        # The owner of a personal token. That of a workflow has none.
        self.user = None

    def add(self, body, user=BOT):
        self.comments.append({"id": len(self.comments), "body": body, "user": user})
        return self.comments[-1]


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body=None):
        self.send_response(status if self.headers["Authorization"] == f"Bearer {TOKEN}" else 401)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == "/user":
            return self.answer(200 if self.server.user else 403, self.server.user)
        assert url.path == "/repos/owner/shop/issues/7/comments"
        page, size = (int(parse_qs(url.query)[key][0]) for key in ("page", "per_page"))
        self.answer(200, self.server.comments[(page - 1) * size : page * size])

    def write(self, change):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        status = 422 if len(body) > 65_536 else self.server.status_of_writes
        self.answer(status, change(body) if status == 200 else None)

    def do_POST(self):
        assert self.path == "/repos/owner/shop/issues/7/comments"
        self.write(lambda body: self.server.add(body, self.server.user or BOT))

    def do_PATCH(self):
        number = int(self.path.removeprefix("/repos/owner/shop/issues/comments/"))
        self.write(lambda body: self.server.comments[number].update(body=body))

    def log_message(self, *arguments):
        pass


@dataclass
class Job:
    status: int = 0
    log: str = ""
    summary: str = ""
    # The inputs of each step that uses another action, by the name of that action.
    used: dict = field(default_factory=dict)


def run_action(workspace, temp, api, event, inputs, matrix):
    """Runs the steps in order until one fails. Steps that use another action are only recorded."""
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    assert inputs.keys() <= action["inputs"].keys()
    values = {"github.token": TOKEN, "toJSON(matrix)": json.dumps(matrix)}

    def expand(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda name: values.get(name[1], ""), str(text))

    def holds(condition):
        name, sign = re.fullmatch(r"(\S+) (==|!=) ''", condition).groups()
        return bool(values.get(name)) == (sign == "!=")

    for name, definition in action["inputs"].items():
        values[f"inputs.{name}"] = inputs.get(name, expand(definition["default"]))
    files = Path(tempfile.mkdtemp(dir=temp))
    (files / "event").write_text(json.dumps(event))
    (files / "summary").touch()
    variables = {
        "GITHUB_ACTION_PATH": ROOT,
        "GITHUB_API_URL": f"http://127.0.0.1:{api.server_port}",
        "GITHUB_EVENT_PATH": files / "event",
        "GITHUB_JOB": "review",
        "GITHUB_OUTPUT": files / "output",
        "GITHUB_REPOSITORY": "owner/shop",
        "GITHUB_STEP_SUMMARY": files / "summary",
        "GITHUB_WORKFLOW": "Upgrades",
        "GITHUB_WORKSPACE": workspace,
        "RUNNER_TEMP": temp,
    }
    job = Job()
    for step in action["runs"]["steps"]:
        if "if" in step and not holds(step["if"]):
            continue
        if "uses" in step:
            job.used[step["uses"].partition("@")[0]] = {key: expand(value) for key, value in step["with"].items()}
            values["steps.upload.outputs.artifact-url"] = "http://127.0.0.1/page" if "id" in step else ""
            continue
        assert "${{" not in step["run"]
        (files / "output").write_text("")
        own = {name: expand(value) for name, value in (variables | step["env"]).items()}
        folder = workspace / expand(step.get("working-directory", "."))
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(["bash", "-ec", step["run"]], cwd=folder, env=os.environ | own, **options)
        job.status, job.log = done.returncode, job.log + done.stdout
        for line in (files / "output").read_text().splitlines():
            name, _, value = line.partition("=")
            values[f"steps.{step['id']}.outputs.{name}"] = value
        if job.status != 0:
            break
    job.summary = (files / "summary").read_text()
    return job
