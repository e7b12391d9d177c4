"""`python -m truewheel` runs the command that was installed with this package."""

import os
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

PROGRAM = "truewheel.exe" if sys.platform == "win32" else "truewheel"


def find_program() -> Path:
    """RECORD says where it is, which PATH may not."""
    site = Path(__file__).parent.parent
    listed = (file for it in distributions(name="truewheel", path=[str(site)]) for file in it.files or ())
    places = [site / file for file in listed if file.name == PROGRAM]
    # `pip install --target` puts it here, whatever it writes in RECORD.
    places.append(site / "bin" / PROGRAM)
    for place in places:
        if place.is_file():
            return place
    print(f"error: the program {PROGRAM} is not installed with this package", file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    program = find_program()
    if sys.platform == "win32":
        # There, `execv` would return to the shell at once.
        sys.exit(subprocess.call([program, *sys.argv[1:]]))
    os.execv(program, ["truewheel", *sys.argv[1:]])
