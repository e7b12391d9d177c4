"""Fetches published wheels from real indexes, with pip and uv, over TLS and through a proxy. All are on loopback."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import servers
import trustme
from pip._internal.models.index import PyPI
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


def expect(status, words, *arguments, cwd=None, **variables):
    with tempfile.TemporaryDirectory() as home:
        environment = PLAIN | {"HOME": home} | variables
        done = subprocess.run(
            [BINARY, *arguments], cwd=cwd, env=environment, capture_output=True, text=True, timeout=120
        )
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
    audit = ["audit", venv, "--fetch", "--strict", "--no-bytecode", "--index-url", index]
    expect(0, "6 distributions", *audit)
    site = next(venv.glob("lib/python*/site-packages"))
    (site / "flask/app.py").write_text("edited")
    record = next(site.glob("[Ff]lask-*/RECORD"))
    record.write_text(re.sub(r"flask/app.py,.*", "flask/app.py,,", record.read_text()))
    expect(1, "origin-mismatch", *audit, "--lock", new / "uv.lock")


def on_path(folder, name):
    """A PATH with only this tool, which notes each of its runs in runs.txt."""
    (path := folder / f"path-of-{name}").mkdir()
    runs = shlex.quote(str(folder / "runs.txt"))
    (path / name).write_text(f'#!/bin/sh\necho "$1 $$" >> {runs}\nexec {shlex.quote(str(tool(name)))} "$@"\n')
    (path / name).chmod(0o755)
    return path


def take_runs(folder):
    """The first argument of each run since the last call."""
    runs = [line.split()[0] for line in (folder / "runs.txt").read_text().splitlines()]
    (folder / "runs.txt").unlink()
    return runs


def by_the_settings_of_pip(index, folder):
    """Only pip's own settings name the index. It is asked directly, unless one of them takes pip itself."""
    settings = {"PATH": on_path(folder, "pip"), "PIP_CONFIG_FILE": folder / "pip.conf"}
    locks = [folder / "old/requirements.txt", folder / "new/requirements.txt"]
    (folder / "pip.conf").write_text(f"[install]\nindex-url = {index}\n")
    expect(0, "6 wheels from the index at", "verify", *UNCHANGED, "werkzeug@latest", **settings)
    assert sorted(take_runs(folder)) == ["config", "download"]
    assert "is unknown" not in expect(0, BREAK, "review", *locks, "--fail-on", "yanked", **settings)
    take_runs(folder)

    (folder / "constraints.txt").write_text("flask==3\n")
    for_installing = f"require-hashes = true\nconstraint = {folder}/constraints.txt\nquiet = 3\n"
    for_pip = "keyring-provider = import\nno-cache-dir = true\n"
    (folder / "pip.conf").write_text(f"[global]\n{for_pip}{for_installing}[install]\nindex-url = {index}\n")
    expect(0, "6 wheels through pip", "verify", *UNCHANGED, NEW, **settings)
    assert take_runs(folder).count("download") == 2, "one for the help, and one for all the wheels"
    reports = expect(2, "pip finds no wheel", "verify", "absent==1", *UNCHANGED, "--format=json", **settings)
    assert [json.loads(line)["outcome"] for line in reports.splitlines()] == ["incomplete"] + ["passed"] * 5
    expect(0, f"{WHEEL} through pip", "verify", "werkzeug@latest", **settings)
    expect(0, BREAK, "review", *locks, "--fail-on", "yanked", **settings)
    windows = ["--platform=win_amd64", "--python-version=3.12"]
    expect(0, "cp312-win_amd64", "verify", "markupsafe==2.1.5", *windows, **settings)


def from_the_links_of_pip(folder):
    """pip alone would go back to a release that it can use, or only say that it finds none."""
    (links := folder / "some links").mkdir()
    for wheel in (WHEELS / WHEEL, *WHEELS.glob("[Mm]arkup[Ss]afe-*win_amd64.whl")):
        shutil.copy(wheel, links)
    (links / "werkzeug-4.tar.gz").touch()
    for name, text in {"old": f"{NEW}\n", "new": "werkzeug==4\nmarkupsafe==2.1.5 ; os_name == 'nt'\n"}.items():
        (links / name).write_text(text)
    settings = {"PATH": on_path(folder, "pip"), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ".", "cwd": links}
    expect(2, "only an sdist", "verify", "werkzeug@latest", **settings)
    reports = map(json.loads, expect(0, "", "review", "old", "new", "--format=json", **settings).splitlines())
    found = {report["name"]: (report["outcome"], [alert["alert"] for alert in report["alerts"]]) for report in reports}
    assert found["werkzeug"] == ("skipped", ["wheel-missing"]) and found["markupsafe"][0] == "compared", found

    # A file that pip finds by a link says nothing of yanking, so the index has to answer.
    (links / "new").write_text("markupsafe==2.1.5\n")
    with servers.serving(servers.Failing) as failing:
        index = {"PIP_NO_INDEX": "0", "PIP_RETRIES": "0", "PIP_INDEX_URL": f"http://{HOST}:{failing.server_port}/"}
        expect(2, "yanked status was not checked", "review", "old", "new", "--fail-on", "yanked", **settings | index)


def a_signal_ends_pip(folder):
    (temporary := folder / "temporary").mkdir()
    with socket.create_server((HOST, 0)) as silent:
        links = f"http://{HOST}:{silent.getsockname()[1]}/"
        settings = {"PATH": on_path(folder, "pip"), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": links, "TMPDIR": temporary}
        command = [BINARY, "verify", NEW, "--cache-dir", folder / "cache"]
        with subprocess.Popen(command, env=PLAIN | settings, stderr=subprocess.DEVNULL) as run:
            silent.settimeout(120)
            with silent.accept()[0]:
                run.terminate()
                assert run.wait() == 2
    pip = (folder / "runs.txt").read_text().split()[-1]
    assert not Path("/proc", pip).exists() and not list(temporary.iterdir())


def the_default_index_is_that_of_the_installer(folder):
    """The proxy refuses every request, so none leaves this machine."""
    for name in ("pip", "uv"):
        with servers.serving(servers.Proxy) as proxy:
            settings = {"PATH": on_path(folder, name), "ALL_PROXY": f"http://{HOST}:{proxy.server_port}"}
            expect(2, "proxy", "verify", NEW, UV_NO_CONFIG="1", **settings)
            assert set(proxy.log) == {f"{PyPI.netloc}:443"}, (name, proxy.log)


def with_a_self_signed_certificate(folder):
    for days, host, is_root, words in (
        (1, HOST, True, "passed"),
        (-1, HOST, True, "expired"),
        (1, "127.0.0.9", True, "not valid for"),
        (1, HOST, False, "failed to establish a trusted TLS connection"),
    ):
        certificate = servers.SelfSigned(folder / "own.pem", host, days)
        roots = certificate.path if is_root else servers.SelfSigned(folder / "other.pem", HOST, 1).path
        with servers.files(WHEELS, certificate) as server:
            url = f"https://{HOST}:{server.server_port}/{WHEEL}"
            expect(0 if words == "passed" else 2, words, "verify", url, SSL_CERT_FILE=roots)

    # pip's configuration is read once a server is not trusted without it.
    certificate = servers.SelfSigned(folder / "own.pem", HOST, 1)
    (folder / "pip.conf").write_text(f"[global]\ncert = {certificate.path}\n")
    with servers.files(WHEELS, certificate) as server:
        url = f"https://{HOST}:{server.server_port}/{WHEEL}"
        expect(0, "passed", "verify", url, PATH=on_path(folder, "pip"), PIP_CONFIG_FILE=folder / "pip.conf")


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
        expect(2, "failed to establish a trusted TLS connection", "verify", f"{https}/{WHEEL}")
        for name in ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE"):
            expect(0, "passed", "verify", f"{https}/{WHEEL}", **{name: roots})
        wrong_host = f"https://{HOST}:{misnamed.server_port}/{WHEEL}"
        expect(2, "failed to establish a trusted TLS connection", "verify", wrong_host, SSL_CERT_FILE=roots)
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
            by_the_settings_of_pip(index, Path(folder))
    for check in (
        from_the_links_of_pip,
        a_signal_ends_pip,
        the_default_index_is_that_of_the_installer,
        with_a_self_signed_certificate,
        over_tls_and_through_a_proxy,
    ):
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
    print("fetching works with pypiserver, devpi, pip, uv, TLS and a proxy")


if __name__ == "__main__":
    main()
