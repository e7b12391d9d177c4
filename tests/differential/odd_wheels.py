"""Wheels at the edges of what installers take."""

import base64
import csv
import hashlib
import io
import struct
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
SCRIPT = "#!python\nprint(1)\n"


@dataclass
class Wheel:
    files: dict[str, str] = field(default_factory=dict)
    fields: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    name: str = "demo"
    version: str = "1.0"
    tags: str = "py3-none-any"
    wheel_file: str = WHEEL
    # Writes further entries, before the archive is closed.
    finish: Callable[[zipfile.ZipFile], None] | None = None

    def write(self, folder: Path) -> Path:
        stem = f"{self.name.lower()}-{self.version}"
        info = f"{stem}.dist-info"
        headers = ["Metadata-Version: 2.4", f"Name: {self.name}", f"Version: {self.version}", *self.fields]
        files = {f"{self.name}.py": "def main(): pass\n", **self.files}
        files[f"{info}/METADATA"] = "\n".join(headers) + "\n"
        files[f"{info}/WHEEL"] = self.wheel_file
        if self.commands:
            files[f"{info}/entry_points.txt"] = "\n".join(["[console_scripts]", *self.commands]) + "\n"
        files[f"{info}/RECORD"] = record(files, f"{info}/RECORD")

        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{stem}-{self.tags}.whl"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
            if self.finish:
                self.finish(archive)
        return path


def record(files: dict[str, str], own_path: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content.encode()).digest()).rstrip(b"=")
        writer.writerow([name, f"sha256={digest.decode()}", len(content.encode())])
    writer.writerow([own_path, "", ""])
    return text.getvalue()


def add_needless_zip64(archive: zipfile.ZipFile) -> None:
    member = archive.filelist[0]
    member.extra = struct.pack("<HHQQ", 1, 16, member.file_size, member.compress_size)


def add_deflated_folder(archive: zipfile.ZipFile) -> None:
    archive.writestr("folder/", "", zipfile.ZIP_DEFLATED)


def add_deflated_folder_without_data(archive: zipfile.ZipFile) -> None:
    archive.writestr("folder/", "", zipfile.ZIP_STORED)
    member = archive.filelist[-1]
    member.compress_type = zipfile.ZIP_DEFLATED
    assert archive.fp
    archive.fp.seek(member.header_offset)
    archive.fp.write(member.FileHeader())


def set_central_level_bits(archive: zipfile.ZipFile) -> None:
    archive.filelist[0].flag_bits |= 0b110


SOUND_PATHS = [
    *["a b.py", "é/数据.txt", "a\u00a0b", "a..b", 'a,"b"', ".hidden", "x" * 255, "python", "bin/tool", "a/b.data/c"],
    *[f"demo-1.0.data/{inside}" for inside in ["purelib/p.py", "platlib/q.py", "data/share/r", "data/bin/s"]],
    *[f"demo-1.0.data/{inside}" for inside in ["headers/h.h", "headers/sub/i.h", "scripts/run", "scripts/python2"]],
]
SOUND_COMMANDS = [
    *["a = demo:main", "b.c-d=demo:main", "e = demo:main [x]", "f = demo:main[x-y, z]", "g = demo.sub:A.b"],
    *["Upper = demo:main", "h+i = demo:main", "é = demo:main", "python-tool = demo:main", "j.py = demo:main"],
    *["k#l = demo:main", "m;n = demo:main"],
]
SOUND_FIELDS = [
    *[f"Requires-Dist: {text}" for text in ["dep", "Dep (>=1)", "dep[]", "dep===1.0", "dep>=1,", "dep ~= 1.0"]],
    *[f"Requires-Dist: {text}" for text in ["dep==1.*", "dep!=2,<3", "dep; extra == 'x'", "dep;os_name=='nt'"]],
    *[f"Requires-Dist: dep; {text}" for text in ["python_version not in '3.0,3.1'", "os_name<'a'or(os_name>'a')"]],
    *["Summary: é", "Keywords: a,b", "Author: a\n  b"],
]

DIFFERING_PATHS = [
    *["Demo-1.0.data/scripts/run", "demo-1.0.0.data/purelib/p.py", "demo-1.0.data/scripts/sub/run"],
    *["demo-1.0.data/scripts/python", "demo-1.0.data/scripts/python3.12", "demo-1.0.data/data/bin/python3"],
    *["a\u200bb", "a\ue000b", "a\u00adb", "a\U000e0fffb", "x" * 256],
]
DIFFERING_COMMANDS = [
    *["a = demo : main", "a = demo:main [x,y-z]", "a = demo:main [x.y]", "a = demo:main []", "a[b = demo:main"],
    *["a b = demo:main", "python3 = demo:main", "x" * 256 + " = demo:main"],
]
DIFFERING_REQUIREMENTS = [
    *["dep ()", "dep_", "dep===foo", f"dep<{2**64}", "dep.zip", "UNKNOWN"],
    *["dep; 'a' in extras", "dep; 'a' in dependency_groups", "dep; os_name ~= 'posix'", "dep; 'a' == 'b'"],
    *["dep; python_version < '3,8'", "dep; python_version == '3.x'", "dep; os_name == sys_platform"],
    *["dep; os_name === 'posix'", "dep; extra > 'a'", "dep; extra == ''", "dep; os_name=='a' or'b'==os_name"],
    *["dep; os_name == 'a' or python_version != 'x'", "dep; '3.0' ~= python_version", "dep; 'x' != python_version"],
    "dep; platform_version > ''",
]


def sound(random: Random, count: int) -> Iterator[Wheel]:
    """Each should pass. The first has every odd form at once."""
    yield Wheel(dict.fromkeys(SOUND_PATHS, SCRIPT), ["Provides-Extra: x", *SOUND_FIELDS], SOUND_COMMANDS)
    yield Wheel(finish=add_deflated_folder)
    yield Wheel(finish=set_central_level_bits)
    yield Wheel(tags="1a_b.c-py3-none-any", wheel_file=WHEEL + "Build: 1a_b.c\n")
    for _ in range(count):
        yield Wheel(
            files={path: random.choice([SCRIPT, "", "#!/bin/sh\n"]) for path in random.sample(SOUND_PATHS, 3)},
            fields=["Provides-Extra: x", *random.sample(SOUND_FIELDS, 2)],
            commands=random.sample(SOUND_COMMANDS, 2),
            wheel_file=WHEEL.replace("true", random.choice(["true", "false"])),
        )


def differing() -> Iterator[Wheel]:
    """Each should get `installers-differ`."""
    yield from (Wheel(files={path: SCRIPT}) for path in DIFFERING_PATHS)
    yield from (Wheel(commands=[command]) for command in DIFFERING_COMMANDS)
    yield from (Wheel(fields=[f"Requires-Dist: {text}"]) for text in DIFFERING_REQUIREMENTS)
    yield Wheel(files={"demo-1.0.data/data/bin/a": "data"}, commands=["a = demo:main"])
    yield Wheel(fields=["Requires-Python: >=3.8,,<4"])
    yield Wheel(wheel_file=WHEEL.replace("Wheel-Version", "wheel-version"))
    yield Wheel(wheel_file=WHEEL.replace("1.0", "01.0"))
    yield Wheel(tags="1+x-py3-none-any", wheel_file=WHEEL + "Build: 1+x\n")
    yield Wheel(tags="PY3-none-any")
    yield Wheel(version=str(2**64))
    yield Wheel(name="UNKNOWN")
    yield Wheel(finish=add_needless_zip64)
    yield Wheel(finish=add_deflated_folder_without_data)
