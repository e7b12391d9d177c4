"""Servers on loopback: pypiserver, devpi, one with TLS, and a proxy."""

import select
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from passlib.apache import HtpasswdFile

HOST = "127.0.0.1"


def tool(name):
    return Path(sys.executable).with_name(name)


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, port):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 120
            while not is_listening(port):
                assert process.poll() is None and time.monotonic() < deadline, f"{command} does not start"
                time.sleep(0.1)
            yield
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def pypiserver(wheels, folder):
    """It speaks HTML, and wants the login that is in its URL."""
    passwords = HtpasswdFile(str(folder / "passwords"), new=True)
    passwords.set_password("me", "s3cret")
    passwords.save()
    port = free_port()
    options = ["-i", HOST, "-p", str(port), "--disable-fallback", "-a", "list,download", "-P", passwords.path]
    with running([tool("pypi-server"), "run", *options, wheels], port):
        yield f"http://me:s3cret@{HOST}:{port}/simple"


@contextmanager
def devpi(wheels, folder):
    """It speaks JSON, and mirrors nothing."""
    port = free_port()
    state = ["--serverdir", folder / "devpi"]
    subprocess.run([tool("devpi-init"), *state, "--no-root-pypi"], check=True, capture_output=True)
    with running([tool("devpi-server"), *state, "--host", HOST, "--port", str(port), "--offline-mode"], port):
        for command in (
            ["use", f"http://{HOST}:{port}"],
            ["login", "root", "--password="],
            ["index", "-c", "wheels", "bases="],
            ["use", "root/wheels"],
            ["upload", *wheels.glob("*.whl")],
        ):
            subprocess.run([tool("devpi"), "--clientdir", folder / "client", *command], check=True, capture_output=True)
        yield f"http://{HOST}:{port}/root/wheels/+simple/"


@contextmanager
def serving(handler, certificate=None):
    with ThreadingHTTPServer((HOST, 0), handler) as server:
        server.handle_error = lambda *_: None
        server.log = []
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


class SelfSigned:
    """A certificate that is its own authority, as `openssl req -x509` makes it. It ends in so many days."""

    def __init__(self, path, address, days):
        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
        now = datetime.now(timezone.utc)
        builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(9), now + timedelta(days))
        builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        pem = serialization.Encoding.PEM
        self.path, self.key_path = path, path.with_suffix(".key")
        self.path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
        self.key_path.write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )

    def configure_cert(self, context):
        context.load_cert_chain(self.path, self.key_path)


class Files(SimpleHTTPRequestHandler):
    """`/to/URL` redirects there."""

    def do_GET(self):
        self.server.log.append(self.path)
        if not self.path.startswith("/to/"):
            return super().do_GET()
        self.send_response(302)
        self.send_header("Location", self.path.removeprefix("/to/"))
        self.end_headers()

    def log_message(self, *_):
        pass


class Failing(Files):
    def do_GET(self):
        self.send_error(503)


def files(folder, certificate=None):
    return serving(partial(Files, directory=folder), certificate)


class Proxy(BaseHTTPRequestHandler):
    """It leads only to loopback, and wants the login `me:s3cret`."""

    def do_CONNECT(self):
        if self.is_admitted():
            self.send_response(200)
            self.end_headers()
            self.relay(int(self.path.rpartition(":")[2]), b"")

    def do_GET(self):
        if self.is_admitted():
            url = urlsplit(self.path)
            self.relay(url.port, f"GET {url.path} HTTP/1.0\r\n\r\n".encode())

    def is_admitted(self):
        self.server.log.append(self.path)
        is_admitted = self.headers["Proxy-Authorization"] == "Basic bWU6czNjcmV0"
        if not is_admitted:
            self.send_error(407)
        return is_admitted

    def relay(self, port, first_bytes):
        with socket.create_connection((HOST, port)) as upstream:
            upstream.sendall(first_bytes)
            other = {upstream: self.connection, self.connection: upstream}
            while True:
                source = select.select(list(other), [], [])[0][0]
                if not (piece := source.recv(65536)):
                    return
                other[source].sendall(piece)

    def log_message(self, *_):
        pass
