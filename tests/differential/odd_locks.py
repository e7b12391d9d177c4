"""Seeded pairs of locks, with the indexes and folders that they install from.

Every new wheel has a .pth file of its own name, which shows in an install and in a review's alerts.
"""

import hashlib
import io
import itertools
import json
import sys
import tarfile
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from urllib.parse import quote

from odd_wheels import WHEEL, Wheel
from packaging import tags

PLATFORMS = [platform for platform in tags.platform_tags() if not platform.startswith("linux_")]
PYTHON = f"cp3{sys.version_info.minor}"
PURE = "py3-none-any"
# pip ranks `linux_x86_64` first and uv last, so no one wheel is right there.
FITTING_TAGS = [
    PURE,
    "py2.py3-none-any",
    f"py3{sys.version_info.minor}-none-any",
    f"py3-none-{PLATFORMS[0]}",
    f"cp38-abi3-{PLATFORMS[0]}",
    f"{PYTHON}-{PYTHON}-{PLATFORMS[0]}",
    f"{PYTHON}-{PYTHON}-{PLATFORMS[min(5, len(PLATFORMS) - 1)]}",
]
UNFIT_TAGS = ["py2-none-any", "py399-none-any", "py3-none-win_arm64", f"cp399-cp399-{PLATFORMS[0]}"]
# The build backend of an sdist leaves this file in the case's folder, and then fails.
BUILT = "built"
BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


@dataclass
class Case:
    """`old` and `new` are folders in `folder`, each with a lock of this name."""

    folder: Path
    lock_name: str
    # The index that the user has configured.
    index: str
    # The lock has an `--index-url`, so no tool needs that index.
    names_index: bool = False


@dataclass
class Builder:
    """Writes one case into a folder that is served at `url`."""

    random: Random
    folder: Path
    url: str
    numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def wheel(self, place: str, version: str, tag: str = PURE, build: str = "", name: str = "demo") -> Path:
        hook = {f"planted_{next(self.numbers)}.pth": "import os\n"} if version != "1.0" else {}
        interpreters, rest = tag.split("-", 1)
        lines = "\nTag: ".join(f"{interpreter}-{rest}" for interpreter in interpreters.split("."))
        wheel_file = WHEEL.replace(PURE, lines) + (f"Build: {build}\n" if build else "")
        tags_in_name = f"{build}-{tag}" if build else tag
        return Wheel(hook, name=name, version=version, tags=tags_in_name, wheel_file=wheel_file).write(
            self.folder / place
        )

    def sdist(self, place: str, version: str) -> Path:
        files = {
            "PKG-INFO": f"Metadata-Version: 2.4\nName: demo\nVersion: {version}\n",
            "pyproject.toml": BUILD_SYSTEM,
            "backend.py": f"open({str(self.folder / BUILT)!r}, 'w').close()\nraise SystemExit(1)\n",
        }
        path = self.folder / place / f"demo-{version}.tar.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(path, "w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(f"demo-{version}/{name}")
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
        return path

    def release(self, place: str, version: str) -> list[Path]:
        """A few wheels, which may all be for other machines, and often an sdist."""
        chosen = self.random.sample(FITTING_TAGS, self.random.choice([0, 1, 1, 2, 3]))
        chosen += self.random.sample(UNFIT_TAGS, self.random.choice([0, 1, 2]))
        files = [self.wheel(place, version, tag) for tag in chosen]
        if chosen and self.chance(0.3):
            files += [self.wheel(place, version, chosen[0], build) for build in ("2", "10")]
        if not files or self.chance(0.4):
            files.append(self.sdist(place, version))
        self.random.shuffle(files)
        return files

    def fill(self, place: str, local_version: str) -> list[Path]:
        """A place has the old release, and some of the new one and of a local version of that."""
        self.wheel(place, "1.0")
        files = self.release(place, "1.1") if self.chance(0.85) else []
        if self.chance(0.35):
            files += self.release(place, f"1.1+{local_version}")
        return files

    def list_files(self, place: str) -> None:
        with_digests = self.chance(0.7)
        links = []
        for path in sorted((self.folder / place).iterdir()):
            fragment = f"#sha256={sha256(path)}" if with_digests else ""
            links.append(f'<a href="{quote(path.name)}{fragment}">{path.name}</a>')
        self.write(f"{place}/index.html", "<!DOCTYPE html>\n" + "\n".join(links))

    def url_of(self, path: Path) -> str:
        return f"{self.url}/{quote(path.relative_to(self.folder).as_posix())}"

    def write(self, name: str, text: str, encoding: str = "utf-8") -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def spelled(builder: Builder, option: str, value: str) -> str:
    """An option as pip takes it. uv takes the plainer spellings."""
    if builder.chance(0.6):
        return builder.random.choice([f"{option} {value}", f"{option}={value}", f"{option} '{value}'  # note"])
    return builder.random.choice(
        [
            f'--prefer-binary "{option}" {value}',
            f"{option[:4]}\\{option[4:]} {value}",
            f"{option[:-2]} {value}",
            f"{option[:5]}\\\n{option[5:]} \\\n    {value}",
            f"# note \\\n{option} {value}",
            f"# note\x0c{option} {value}",
            f"--only-binary=x\\\\ # note\n{option}\t{value}",
        ]
    )


def requirements(builder: Builder) -> Case:
    """Both sides search the same places, so that the review may ask them all."""
    random = builder.random
    case = Case(builder.folder, "requirements.txt", f"{builder.url}/default", names_index=builder.chance(0.8))
    files = []
    for index, local_version in (("default", "a"), ("first", "cpu"), ("second", "cu1"), ("extra", "cu2")):
        files += builder.fill(f"{index}/demo", local_version)
        builder.list_files(f"{index}/demo")
        builder.wheel(f"{index}/hidden", "2.0", name="hidden")
        builder.list_files(f"{index}/hidden")

    top: list[str] = []
    included: list[str] = []
    # A package that was built before gets no `wheel-missing`.
    only_new: list[str] = []
    if case.names_index:
        top.append(f"-i {builder.url}/first")
    for option, value, probability in (
        ("--index-url", f"{builder.url}/second", 0.3 * case.names_index),
        ("--extra-index-url", f"{builder.url}/extra", 0.35),
        ("--find-links", "wheels", 0.25),
        ("--find-links", f"{builder.url}/second/demo/", 0.1),
        ("--no-binary", random.choice(["demo", ":all:", "other"]), 0.1),
        ("--only-binary", "demo", 0.05),
    ):
        if builder.chance(probability):
            lines = included if builder.chance(0.4) else top
            line = spelled(builder, option, value)
            lines.insert(random.randint(0, len(lines)), line)
            if option == "--no-binary":
                only_new.append(line)
            if value == "wheels":
                folder = "more/wheels" if lines is included else "wheels"
                builder.wheel(f"old/{folder}", "1.0")
                files += builder.fill(f"new/{folder}", "own")
                if builder.chance(0.5):
                    lines.append("--no-index")
    top.insert(random.randint(0, len(top)), random.choice(["-r ", "-r ", "--requirement=", "-c "]) + "more/options.txt")

    pin = random.choice(["demo==1.1", "Demo == 1.1.0", "demo[x]==1.1 ; python_version >= '3'", "demo==1.1 # note"])
    if files and builder.chance(0.25):
        chosen = random.sample(files, random.randint(1, len(files)))
        pin = " \\\n    ".join(["demo==1.1", *(f"--hash=sha256:{sha256(path)}" for path in chosen)])
    elif builder.chance(0.15):
        # pip and uv disagree about these lines.
        pin += random.choice([" # note \\\nhidden==2.0", "\n--trusted-host \\\nhidden==2.0", " --no-binary demo"])

    encoding = random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])
    line_end = random.choice(["\n", "\n", "\r\n"])
    for side, line in (("old", "demo==1.0" if builder.chance(0.8) else ""), ("new", pin)):
        for name, lines in (("requirements.txt", [*top, line]), ("more/options.txt", included)):
            text = "".join(f"{it}\n" for it in lines if side == "new" or it not in only_new)
            builder.write(f"{side}/{name}", text.replace("\n", line_end), encoding)
    return case


def inline_table(keys: dict[str, object]) -> str:
    values = {key: inline_table(it) if isinstance(it, dict) else json.dumps(it) for key, it in keys.items()}
    return "{" + ", ".join(f"{key} = {value}" for key, value in values.items()) + "}"


def file_keys(tables: list[dict[str, object]], files: list[Path]) -> str:
    wheels = [inline_table(table) for table, path in zip(tables, files, strict=True) if path.suffix == ".whl"]
    sdists = [inline_table(table) for table, path in zip(tables, files, strict=True) if path.suffix != ".whl"]
    return f"wheels = [{', '.join(wheels)}]\n" + "".join(f"sdist = {table}\n" for table in sdists)


def stand_in(builder: Builder, path: Path) -> str:
    """Another wheel beside the new lock, under the name of this one."""
    other = builder.wheel("new/unused", "1.1")
    return other.rename(other.parent.with_name(path.name)).name


def uv_file(builder: Builder, path: Path) -> dict[str, object]:
    table: dict[str, object] = {"url": builder.url_of(path)}
    if builder.chance(0.6):
        table["hash"] = f"sha256:{sha256(path)}"
    elif builder.chance(0.4):
        table["hash"] = f"md5:{hashlib.md5(path.read_bytes()).hexdigest()}"
    if path.suffix == ".whl" and builder.chance(0.25):
        table["path"] = stand_in(builder, path)
    if path.suffix == ".whl" and builder.chance(0.25):
        false_name = f"demo-1.1-{builder.random.choice(FITTING_TAGS + UNFIT_TAGS)}.whl"
        table[builder.random.choice(["filename", "name", "file"])] = false_name
    return table


def uv_lock(builder: Builder) -> Case:
    case = Case(builder.folder, "uv.lock", f"{builder.url}/default")
    old, files = builder.wheel("default/demo", "1.0"), builder.release("default/demo", "1.1")
    builder.list_files("default/demo")
    source: dict[str, object] = {"registry": case.index}
    if builder.chance(0.1):
        source[builder.random.choice(["virtual", "editable", "path"])] = "."
    elif builder.chance(0.2):
        files = [builder.wheel("shown", "1.1")]
        source = {"url": builder.url_of(builder.wheel("direct", "1.1"))}
    new_keys = f"source = {inline_table(source)}\n" + file_keys([uv_file(builder, it) for it in files], files)
    old_keys = f'source = {{registry = "{case.index}"}}\n' + file_keys([{"url": builder.url_of(old)}], [old])

    table = "distribution" if builder.chance(0.1) else "package"
    project = 'name = "app"\nversion = "1"\n'
    for side, version, keys in (("old", "1.0", old_keys), ("new", "1.1", new_keys)):
        text = f'version = 1\nrequires-python = ">=3.{sys.version_info.minor}"\n'
        text += f'[[{table}]]\n{project}source = {{virtual = "."}}\ndependencies = [{{name = "demo"}}]\n'
        builder.write(f"{side}/uv.lock", f'{text}[[{table}]]\nname = "demo"\nversion = "{version}"\n{keys}')
        builder.write(f"{side}/pyproject.toml", f'[project]\n{project}dependencies = ["demo"]\n')
    return case


def pylock_file(builder: Builder, path: Path) -> dict[str, object]:
    table: dict[str, object] = {"url": builder.url_of(path)}
    if path.suffix == ".whl" and builder.chance(0.25):
        table["path"] = stand_in(builder, path)
        path = builder.folder / "new" / path.name
    if builder.chance(0.5):
        table["name"] = path.name
    elif builder.chance(0.4):
        table[builder.random.choice(["file", "filename"])] = "demo-1.1-py2-none-any.whl"
    return table | {"hashes": {"sha256": sha256(path)}}


def pylock(builder: Builder) -> Case:
    case = Case(builder.folder, "pylock.toml", f"{builder.url}/default")
    old, files = builder.wheel("default/demo", "1.0"), builder.release("default/demo", "1.1")
    builder.list_files("default/demo")
    if builder.chance(0.15):
        new_keys = f"archive = {inline_table(pylock_file(builder, files[0]))}\n"
    else:
        new_keys = f'index = "{case.index}"\n' + file_keys([pylock_file(builder, it) for it in files], files)
    if builder.chance(0.1):
        new_keys += 'source = {virtual = "."}\n'
    old_keys = f'index = "{case.index}"\n'
    old_keys += file_keys([{"url": builder.url_of(old), "hashes": {"sha256": sha256(old)}}], [old])
    for side, version, keys in (("old", "1.0", old_keys), ("new", "1.1", new_keys)):
        start = 'lock-version = "1.0"\ncreated-by = "test"\n[[packages]]\nname = "demo"\n'
        builder.write(f"{side}/pylock.toml", f'{start}version = "{version}"\n{keys}')
    return case


def case(seed: str, number: int, folder: Path, url: str) -> Case:
    """Half of the cases are requirements files."""
    make = [requirements, uv_lock, requirements, pylock][number % 4]
    return make(Builder(Random(f"{seed} {number}"), folder, url))
