"""Seeded inputs near the edges of each grammar."""

import base64
import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from random import Random

WHEEL_NAME = "demo-1.0-py3-none-any.whl"


def soup(random: Random, pieces: Sequence[str], most: int) -> str:
    return "".join(random.choices(pieces, k=random.randint(0, most)))


def sometimes(random: Random, text: str, chance: float = 0.3) -> str:
    return text if random.random() < chance else ""


def mutated(random: Random, text: str) -> str:
    """The text, or now and then the text with one slip."""
    if random.random() < 0.7:
        return text
    at = random.randint(0, len(text))
    slip = random.choice(["", *" \t\n,.;()[]'\"*+-_!=<@0a\\é\u00a0"])
    return text[:at] + slip + text[at + random.randint(0, 1) :]


def record(random: Random) -> str:
    return soup(random, ["a/b.py,sha256=x,1", "\n", "\n", "\r\n", "\r", ",", '"', '""', "a", " ", "#", "é", ",,"], 12)


def headers(random: Random) -> str:
    starts = ["Name:", "Name: ", "A-b:\t", "From ", "From:", " ", "\t", ":", "Bad Key:", "é:", "word", "", "\ufeff"]
    values = ["x", " ", "\t", ":", "=?utf-8?q?a?=", "é", "\f", "\u2028", "|"]
    ends = ["\n", "\n", "\n", "\r\n", "\r", "\r\r\n", ""]
    weights = [8, 8, 4, 1, 1, 4, 2, 1, 0.5, 0.5, 0.5, 1, 0.2]
    lines = random.choices(starts, weights, k=random.randint(0, 7))
    return "".join(start + soup(random, values, 3) + random.choice(ends) for start in lines)


def entry_points(random: Random) -> str:
    lines = ["[g]", "[h.i]", "[ g ]", "a = m:f", "b=m.n:f.g [x]", "A = m", " c = m", "# c", "; c", "", "d", "= m"]
    body = "".join(mutated(random, line) + random.choice(["\n", "\r\n"]) for line in random.sample(lines, 3))
    return sometimes(random, "[g]\n", 0.8) + body


def version(random: Random) -> str:
    def number() -> str:
        return random.choice(["0", "0", "1", "1", "2", "01", "10", "18446744073709551616"])

    def label(*names: str) -> str:
        separators = ["", "", ".", "-", "_"]
        return (
            random.choice(separators)
            + random.choice(names)
            + random.choice(separators)
            + sometimes(random, number(), 0.8)
        )

    return (
        sometimes(random, "v", 0.05)
        + sometimes(random, number() + "!", 0.05)
        + ".".join(random.choice([number(), "0", "1"]) for _ in range(random.randint(1, 3)))
        + sometimes(random, label("a", "b", "c", "rc", "RC", "alpha", "beta", "pre", "preview"))
        + sometimes(random, random.choice([label("post", "rev", "r"), "-" + number()]))
        + sometimes(random, label("dev", "DEV"))
        + sometimes(random, "+" + ".".join(random.choices(["1", "01", "a", "B", "2a"], k=random.randint(1, 2))), 0.15)
    )


def near_version(random: Random) -> str:
    """One of few enough versions that bounds and candidates often meet."""
    parts = [
        ["1", "1.0", "1.1", "1.0.1", "2"],
        ["", "", "a1", "rc1"],
        ["", "", ".post0", ".post1"],
        ["", "", ".dev0", ".dev1"],
    ]
    return "".join(map(random.choice, parts)) + sometimes(random, "+x", 0.1)


def specifiers(random: Random) -> str:
    def clause() -> str:
        operator = random.choice(["==", "!=", "<", "<=", ">", ">=", "~=", "==="])
        operand = random.choice([version, near_version, near_version])(random)
        return operator + sometimes(random, " ") + operand + sometimes(random, ".*", 0.1)

    return random.choice([",", ", "]).join(clause() for _ in range(random.choice([0, 1, 1, 1, 2])))


def marker(random: Random, depth: int = 2) -> str:
    def operand() -> str:
        variables = ["python_version", "os.name", "os_name", "extra", "python_implementation", "extras", "nonsense"]
        return random.choice([*variables[:-1] * 2, variables[-1], "'3.8'", '"A_b"', "''", '"it\'s"', "'nt'", "'linux'"])

    def space() -> str:
        return random.choice(["", " ", " ", " ", " ", " ", "\t"])

    if depth == 0 or random.random() < 0.5:
        operator = random.choice(["==", "!=", "<", ">=", "~=", "===", "in", "not in", "not  in"])
        return operand() + space() + operator + space() + operand()
    joined = marker(random, depth - 1) + space() + random.choice(["and", "or"]) + space() + marker(random, depth - 1)
    return random.choice([joined, f"({joined})"])


# The values that each marker variable takes in an environment, and is compared with.
MARKER_VALUES = {
    "implementation_name": ["cpython", "pypy"],
    "implementation_version": ["3.12.1", "7.3.17", "3.13.0rc1", "0"],
    "os_name": ["posix", "nt"],
    "platform_machine": ["x86_64", "AMD64", "arm64", ""],
    "platform_python_implementation": ["CPython", "PyPy"],
    "platform_release": ["23.1.0", "10", "6.1.0-18-amd64", "5.15.0-1", "2022Server", ""],
    "platform_system": ["Linux", "Windows", "Darwin"],
    "platform_version": ["10.0.19045", "#1 SMP", "10"],
    "python_full_version": ["3.9.18", "3.12.0", "3.12.1", "3.13.0rc1", "3.13.0", "3.13.0+"],
    "python_version": ["2.7", "3.9", "3.10", "3.12", "3.13"],
    "sys_platform": ["linux", "win32", "darwin"],
}
EXTRAS = ["cli", "A_b", "test"]


def environment(random: Random) -> str:
    """The JSON of a MarkerEnvironment."""
    values = {variable: random.choice(choices) for variable, choices in MARKER_VALUES.items()}
    names = {key: random.sample(EXTRAS, random.randint(0, 2)) for key in ("extras", "dependency_groups")}
    return json.dumps(values | names)


def comparison(random: Random) -> str:
    """A variable and a value that it may well have, mostly in a relation that is defined."""
    if random.random() < 0.1:
        name, names = random.choice([*EXTRAS, "a.B"]), random.choice(["extras", "dependency_groups"])
        return f"'{name}' {random.choice(['in', 'in', 'not in', 'not in', '==', '!='])} {names}"
    variable, choices = random.choice([*MARKER_VALUES.items(), *[("extra", [*EXTRAS, "a.B", ""])] * 2])
    value = random.choice(choices)
    value = random.choice([value] * 6 + [value[:3], value.upper(), f"{value[:4]}.*", f" {value}", " ".join(choices)])
    operator = random.choice(["==", "!=", "<", "<=", ">", ">=", "in", "not in"] * 3 + ["~=", "==="])
    return f"{variable} {operator} '{value}'" if random.random() < 0.8 else f"'{value}' {operator} {variable}"


def likely_marker(random: Random, depth: int = 2) -> str:
    if depth == 0 or random.random() < 0.6:
        return comparison(random)
    joined = likely_marker(random, depth - 1) + random.choice([" and ", " or "]) + likely_marker(random, depth - 1)
    return random.choice([joined, f"({joined})"])


def requirement(random: Random) -> str:
    clauses = specifiers(random)
    return (
        random.choice(["a", "Zope.Interface", "a_b-c", "a_", "9"])
        + sometimes(random, random.choice(["[]", "[x]", " [ X_y , z ]", "[x,]"]))
        + sometimes(random, " ")
        + random.choice([clauses, clauses, f"({clauses})", "@ https://example.org/a.zip ", "@file:a;b"])
        + sometimes(random, "; " + marker(random, 1), 0.4)
    )


def license_expression(random: Random, depth: int = 2) -> str:
    if depth == 0 or random.random() < 0.5:
        names = [
            "MIT",
            "mit",
            "Apache-2.0",
            "GPL-2.0",
            "GPL-2.0+",
            "MIT+",
            "BSD",
            "LicenseRef-a.1",
            "licenseref-",
            "NOASSERTION",
        ]
        exception = random.choice([" WITH LLVM-exception", " with classpath-exception-2.0", " WITH MIT"])
        return random.choice(names) + sometimes(random, exception, 0.2)
    operator = random.choice([" AND ", " OR ", " or ", " And "])
    joined = license_expression(random, depth - 1) + operator + license_expression(random, depth - 1)
    return random.choice([joined, f"({joined})"])


def file_name(random: Random) -> str:
    name = random.choice(["demo", "Demo.X", "a_b", "a__b", "a-b"])
    build = sometimes(random, random.choice(["-1", "-2fix", "-fix"]))
    tags = random.choice(["py3-none-any", "py2.py3-none-any", "CP311-abi3-linux_x86_64.win32", "3-none-any", "py3-any"])
    return f"{name}-{version(random).replace('-', '_')}{build}-{tags}.whl"


PLATFORMS = ["manylinux_2_28_x86_64", "manylinux2014_x86_64", "linux_x86_64", "win_amd64", "macosx_11_0_arm64"]


def interpreter(random: Random) -> str:
    """The JSON of a build of CPython on some machine."""
    major, minor = random.choice([(2, 7), (3, 1), (3, 2), (3, 7), (3, 8), (3, 9), (3, 12), (3, 13), (3, 15)])
    own = f"cp{major}{minor}"
    abi = random.choice([own, f"{own}t", f"{own}d", f"{own}td", "abi3", "abi3t", "none"])
    # Before 3.8, packaging derives the default ABI from the build of the Python that runs it.
    if (major, minor) >= (3, 8) and random.random() < 0.5:
        abi = ""
    platforms = random.sample(PLATFORMS, random.randint(1, 3))
    return json.dumps({"major": major, "minor": minor, "abi": abi or None, "platforms": platforms})


def tag_sets(random: Random) -> str:
    """The tags of the wheels of one release, with spaces between them."""
    parts = [
        ["py2", "py3", "py3", "py38", "cp27", "cp38", "cp39", "CP312", "cp313", "cp315", "pp310"],
        ["none", "none", "abi3", "abi3t", "cp39", "cp312", "cp313", "cp313t"],
        ["any", *PLATFORMS],
    ]

    def dotted() -> str:
        return "-".join(".".join(random.sample(words, random.randint(1, 3))) for words in parts)

    return " ".join(dotted() for _ in range(8))


class Unseekable(io.BytesIO):
    """Makes zipfile write data descriptors."""

    def seek(self, offset: int, whence: int = 0) -> int:
        raise OSError


def small_wheels() -> Iterator[bytes]:
    """One wheel as zipfile writes it in five ways."""
    files = {
        "demo/é.py": b"x = 1\n" + b" " * 600,
        "demo/text.txt": "".join(f"line {n * n} of the text\n" for n in range(40)).encode(),
        "demo-1.0.dist-info/METADATA": b"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n",
        "demo-1.0.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    digests = {
        name: base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()[:-1] for name, data in files.items()
    }
    rows = "".join(f"{name},sha256={digests[name]},{len(data)}\n" for name, data in files.items())
    files["demo-1.0.dist-info/RECORD"] = f"{rows}demo-1.0.dist-info/RECORD,,\n".encode()
    stored, deflated = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
    for method, zip64, output in [
        (stored, False, io.BytesIO()),
        (deflated, False, io.BytesIO()),
        (deflated, True, io.BytesIO()),
        (deflated, False, Unseekable()),
        (deflated, True, Unseekable()),
    ]:
        with zipfile.ZipFile(output, "w") as archive:
            archive.writestr(zipfile.ZipInfo("demo/"), b"")
            for name, data in files.items():
                info = zipfile.ZipInfo(name)
                info.compress_type = method
                with archive.open(info, "w", force_zip64=zip64) as member:
                    member.write(data)
        yield output.getvalue()


def bit_flips(wheel: bytes) -> Iterator[bytes]:
    for at in range(len(wheel)):
        for bit in range(8):
            yield wheel[:at] + bytes([wheel[at] ^ 1 << bit]) + wheel[at + 1 :]
