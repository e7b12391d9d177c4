"""Builds wheels for the checks, and looks at what a page shows."""

import zipfile
from base64 import urlsafe_b64encode
from hashlib import sha256

from playwright.sync_api import expect

ATTACK = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


def write_wheel(folder, name, version, files):
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n"
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = f"{info}/RECORD,,\n"
    for path, text in files.items():
        digest = urlsafe_b64encode(sha256(text.encode()).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(text)}\n"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in (files | {f"{info}/RECORD": record}).items():
            archive.writestr(path, text)


def row(page, path):
    return page.locator(f'.file[data-path="{path}"]')


def shown_paths(page):
    return page.locator(".file:visible .path")


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def expect_uncovered(locator):
    """It is on the screen, and nothing lies over it."""
    expect(locator).to_be_in_viewport()
    is_on_top = """(element) => {
        const box = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + 3));
    }"""
    locator.page.wait_for_function(is_on_top, arg=locator.element_handle(), timeout=5000)


def expect_target(page, text):
    expect(page.locator(".target")).to_have_text(text)
    expect_uncovered(page.locator(".target"))


def open_anew(page, address):
    url = page.url.partition("#")[0]
    page.goto("about:blank")
    page.goto(f"{url}#{address}")
