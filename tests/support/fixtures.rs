//! The wheels that are committed under fixtures/.

use super::{Built, Project, package, project};

const COURIER_1: &str = r#""""A small HTTP client."""


class Client:
    def __init__(self, url, *, proxies=None):
        self.url = url
        self.proxies = proxies

    def get(self, path):
        return f"GET {self.url}/{quote(path)}"


def quote(text):
    return text.replace(" ", "%20")
"#;
const COURIER_2: &str = r#""""A small HTTP client."""


class Client:
    def __init__(self, url, *, proxy=None):
        self.url = url
        self.proxy = proxy

    def get(self, path):
        return f"GET {self.url}/{quote(path)}"

    def post(self, path):
        return f"POST {self.url}/{quote(path)}"


def quote(text):
    return text.replace(" ", "%20")
"#;
const TINYLOG_1: &str = r#""""Logging in one function."""

import sys


def log(message):
    print(message, file=sys.stderr)
"#;
const TINYLOG_2: &str = r#""""Logging in one function."""

import subprocess
import sys

HOST = subprocess.getoutput("hostname")


def log(message):
    print(HOST, message, file=sys.stderr)
"#;

fn release(version: &str, fields: &str) -> Project {
    project("demo", version)
        .file("demo/__init__.py", format!("__version__ = \"{version}\"\n"))
        .fields("Summary: A wheel to try truewheel on\nLicense-Expression: MIT\nProvides-Extra: color\n")
        .fields(fields)
}

/// Each with its folder.
pub fn all() -> [(&'static str, Built); 8] {
    let good = release(
        "1.0",
        "Requires-Python: >=3.9\nRequires-Dist: idna (<4,>=2.5)\nRequires-Dist: rich>=12; extra == 'color'\n",
    )
    .build();
    let later = release("1.1", "Requires-Python: >=3.10\nRequires-Dist: idna>=2.5,<4\nRequires-Dist: click>=8\nRequires-Dist: rich>=13; extra == \"color\"\n")
        .file("demo/core.py", super::CHANGED_TEXT)
        .file("demo/cli.py", "from demo.core import answer\n\n\ndef main():\n    print(answer())\n")
        .info("entry_points.txt", "[console_scripts]\ndemo = demo.cli:main\n");
    let unfit = package("demo", "1.2", "import tomllib\nfrom .formats import load\n")
        .fields("Requires-Python: >=3.9\n");
    let for_shop = |name, version, code| {
        (
            "shop/wheels",
            package(name, version, code).without("core.py").build(),
        )
    };
    [
        ("good", good.clone()),
        ("tampered", good.tampered()),
        ("later", later.build()),
        ("unfit", unfit.build()),
        for_shop("courier", "1.4.0", COURIER_1),
        for_shop("courier", "2.0.0", COURIER_2),
        for_shop("tinylog", "0.3.0", TINYLOG_1),
        for_shop("tinylog", "0.4.0", TINYLOG_2),
    ]
}
