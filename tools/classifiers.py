"""Prints src/check/upload/classifiers.txt from the installed trove-classifiers, which is PyPI's own list."""

from importlib.metadata import version

from trove_classifiers import classifiers, deprecated_classifiers


def main() -> None:
    print(f"# Made by tools/classifiers.py from trove-classifiers {version('trove-classifiers')}.")
    print("# A line that starts with `!` has a deprecated classifier.")
    print(*sorted(classifiers), *(f"!{name}" for name in sorted(deprecated_classifiers)), sep="\n")


if __name__ == "__main__":
    main()
