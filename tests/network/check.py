"""Fetches published wheels from real indexes, through pip, over TLS and through a proxy. All are on loopback."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import servers
import trustme
from servers import HOST, tool

BINARY = Path(sys.argv[1]).resolve()
WHEELS = Path(sys.argv[2]).resolve()
UNCHANGED = ["flask==2.2.2", "click==8.1.7", "itsdangerous==2.2.0", "jinja2==3.1.4", "markupsafe==2.1.5"]
OLD, NEW = "werkzeug==2.3.8", "werkzeug==3.0.0"
WHEEL = "werkzeug-3.0.0-py3-none-any.whl"
BREAK = "flask 2.2.2 imports `werkzeug.urls.url_quote` (flask/app.py:30), which werkzeug 3.0.0 removes"
# Nothing but what a check names can lead to an index.
PLAIN = {"PATH": "", "PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def download():
    for pins in ([*UNCHANGED, OLD], [NEW]):
        options = ["-q", "--no-deps", "--only-binary=:all:", "-d", WHEELS]
        subprocess.run([tool("pip"), "download", *options, *pins], check=True)
    windows = ["--platform=win_amd64", "--python-version=3.12", "markupsafe==2.1.5"]
    subprocess.run([tool("pip"), "download", *options, *windows], check=True)


def expect(status, words, *arguments, **variables):
    with tempfile.TemporaryDirectory() as home:
        environment = PLAIN | {"HOME": home} | variables
        done = subprocess.run([BINARY, *arguments], env=environment, capture_output=True, text=True, timeout=120)
    output = done.stdout + done.stderr
    assert done.returncode == status and words in output and "s3cret" not in output, (arguments, output)
    return done.stdout


def locked(folder, index, pin):
    """The locks that uv writes."""
    folder.mkdir()
    project = 'name = "app"\nversion = "1"\nrequires-python = ">=3.11"'
    pins = [*UNCHANGED, pin]
    # The servers have no colorama, which click needs on Windows.
    only_here = f"environments = [\"sys_platform == '{sys.platform}'\"]"
    (folder / "pyproject.toml").write_text(f"[project]\n{project}\ndependencies = {pins}\n[tool.uv]\n{only_here}\n")
    for command in (["lock"], ["export", "-o", "pylock.toml"], ["export", "-o", "requirements.txt"]):
        options = ["--no-cache", "--python", sys.executable, "--default-index", index]
        subprocess.run([tool("uv"), *command, *options], cwd=folder, env=PLAIN, check=True, capture_output=True)
    return folder


def from_an_index(index, folder):
    expect(0, "2.3.8 → 3.0.0", "diff", OLD, "Werkzeug@latest", "--summary", "--index-url", index)
    expect(0, "cp312-win_amd64", "verify", "markupsafe==2.1.5", "--platform=win_amd64", PIP_INDEX_URL=index)
    expect(2, "no such release", "verify", "flask==0.1", "--index-url", index)
    expect(2, "has no project", "verify", "absent==1", "--index-url", index)

    old, new = locked(folder / "old", index, OLD), locked(folder / "new", index, NEW)
    for name in ("uv.lock", "pylock.toml", "requirements.txt"):
        expect(1, BREAK, "review", old / name, new / name, "--fail-on", "import-broken", "--index-url", index)

    venv = folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    install = ["--python", venv / "bin/python", "install", "-q", "--no-deps", "-i", index, *UNCHANGED, NEW]
    subprocess.run([tool("pip"), *install], env=PLAIN, check=True)
    audit = ["audit", venv, "--fetch", "--strict", "--index-url", index]
    expect(0, "6 distributions", *audit)
    site = next(venv.glob("lib/python*/site-packages"))
    (site / "flask/app.py").write_text("edited")
    record = next(site.glob("[Ff]lask-*/RECORD"))
    record.write_text(re.sub(r"flask/app.py,.*", "flask/app.py,,", record.read_text()))
    expect(1, "origin-mismatch", *audit, "--lock", new / "uv.lock")


def through_pip(index, folder):
    """Only pip's own settings name the index."""
    (folder / "pip.conf").write_text(f"[global]\nindex-url = {index}\nno-cache-dir = true\n")
    runs = folder / "runs.txt"
    (folder / "bin").mkdir()
    script = f'#!/bin/sh\necho run >> {shlex.quote(str(runs))}\nexec {shlex.quote(str(tool("pip")))} "$@"\n'
    (folder / "bin/pip").write_text(script)
    (folder / "bin/pip").chmod(0o755)
    settings = {"PATH": folder / "bin", "PIP_CONFIG_FILE": folder / "pip.conf"}

    def count_runs():
        count = runs.read_text().count("run")
        runs.unlink()
        return count

    expect(0, "6 wheels through pip", "verify", *UNCHANGED, "werkzeug@latest", **settings)
    assert count_runs() == 1
    reports = expect(2, "pip finds no wheel", "verify", "absent==1", *UNCHANGED, "--format=json", **settings)
    assert [json.loads(line)["outcome"] for line in reports.splitlines()] == ["incomplete"] + ["passed"] * 5
    assert count_runs() == 2
    expect(0, BREAK, "review", folder / "old/requirements.txt", folder / "new/requirements.txt", **settings)
    assert count_runs() == 3
    windows = ["--platform=win_amd64", "--python-version=3.12"]
    expect(0, "cp312-win_amd64", "verify", "markupsafe==2.1.5", *windows, **settings)


def over_tls_and_through_a_proxy(folder):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(roots := folder / "roots.pem")
    with (
        servers.files(WHEELS, authority.issue_cert(HOST)) as secure,
        servers.files(WHEELS, authority.issue_cert("other.test")) as misnamed,
        servers.files(WHEELS) as plain,
        servers.serving(servers.Proxy) as proxy,
    ):
        https, http = f"https://{HOST}:{secure.server_port}", f"http://{HOST}:{plain.server_port}"
        expect(2, "no TLS connection that can be trusted", "verify", f"{https}/{WHEEL}")
        for name in ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE"):
            expect(0, "passed", "verify", f"{https}/{WHEEL}", **{name: roots})
        expect(2, "no TLS connection", "verify", f"https://{HOST}:{misnamed.server_port}/{WHEEL}", SSL_CERT_FILE=roots)
        expect(2, "from https to http", "verify", f"{https}/to/{http}/{WHEEL}", SSL_CERT_FILE=roots)
        assert not plain.log
        expect(0, "passed", "verify", f"{http}/to/{https}/{WHEEL}", SSL_CERT_FILE=roots)

        with_login = f"http://me:s3cret@{HOST}:{proxy.server_port}"
        expect(0, "passed", "verify", f"{https}/{WHEEL}", SSL_CERT_FILE=roots, HTTPS_PROXY=with_login)
        expect(0, "passed", "verify", f"{http}/{WHEEL}", http_proxy=with_login)
        expect(0, "passed", "verify", f"{http}/{WHEEL}", https_proxy=with_login)
        expect(0, "passed", "verify", f"{http}/{WHEEL}", ALL_PROXY=with_login, NO_PROXY=f"example.test, {HOST}")
        assert len(proxy.log) == 2, proxy.log
        refused = with_login.replace("s3cret", "s3crets")
        expect(2, "proxy", "verify", f"{https}/{WHEEL}", SSL_CERT_FILE=roots, HTTPS_PROXY=refused)


def main():
    download()
    for server in (servers.pypiserver, servers.devpi):
        with tempfile.TemporaryDirectory() as folder, server(WHEELS, Path(folder)) as index:
            from_an_index(index, Path(folder))
            through_pip(index, Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        over_tls_and_through_a_proxy(Path(folder))
    print("fetching works with pypiserver, devpi, pip, TLS and a proxy")


if __name__ == "__main__":
    main()
