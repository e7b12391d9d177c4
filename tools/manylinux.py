"""Prints src/check/binaries/manylinux.txt from the policies of the installed auditwheel."""

import json
from importlib.metadata import version
from importlib.resources import files


def newest(names: list[str]) -> str:
    """Some versions, such as `TM_1`, name a feature and have no order."""
    return max((name for name in names if name[0].isdigit()), key=lambda name: [*map(int, name.split("."))])


def main() -> None:
    print(
        f"# Made by tools/manylinux.py from auditwheel {version('auditwheel')}. The number is the N of manylinux_2_N."
    )
    print("# `library N` gives the first policy that promises a library.")
    print("# `libstdc++ N` gives the newest GLIBCXX and CXXABI versions that a policy promises on a processor.")
    policies = json.loads((files("auditwheel") / "policy/manylinux-policy.json").read_text())
    by_minor = {int(it["name"].rpartition("_")[2]): it for it in policies if it["name"] != "linux"}
    first_minors: dict[str, int] = {}
    for minor, policy in sorted(by_minor.items()):
        for library in policy["lib_whitelist"]:
            first_minors.setdefault(library, minor)
        for processor, versions in sorted(policy["symbol_versions"].items()):
            if versions.get("GLIBCXX"):
                print("libstdc++", minor, processor, newest(versions["GLIBCXX"]), newest(versions["CXXABI"]))
    for library, minor in sorted(first_minors.items()):
        print("library", minor, library)


if __name__ == "__main__":
    main()
