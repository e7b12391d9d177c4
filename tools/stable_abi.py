"""Prints src/check/binaries/stable_abi.txt from the installed abi3info, which has CPython's list as data."""

from importlib.metadata import version

from abi3info import DATAS, FUNCTIONS  # type: ignore[import-untyped]


def main() -> None:
    print(f"# Made by tools/stable_abi.py from abi3info {version('abi3info')}.")
    print("# Each line has a symbol, and the minor version of the first Python 3 whose stable ABI has it.")
    minors = {symbol.name: function.added.minor for symbol, function in FUNCTIONS.items()}
    minors |= {symbol.name: data.added.minor for symbol, data in DATAS.items()}
    for name, minor in sorted(minors.items()):
        print(name, minor)


if __name__ == "__main__":
    main()
