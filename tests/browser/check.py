"""Opens `diff --format html` in headless Chromium: the filter works, and a wheel's text stays text."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ATTACK = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


def unpacked(folder, version, summary, files):
    metadata = f"Metadata-Version: 2.4\nName: demo\nVersion: {version}\nSummary: {summary}\n"
    for path, text in (files | {f"demo-{version}.dist-info/METADATA": metadata}).items():
        (folder / version / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / version / path).write_text(text)
    return folder / version


def make_page(binary, folder):
    modules = {f"demo/m{n}.py": "".join(f"v{n}_{k}: str\n" for k in range(5)) for n in range(12)}
    regenerated = {path: text.replace("str", "bytes") for path, text in modules.items()}
    old = unpacked(folder, "1.0", "plain", modules | {"demo/core.py": "x = 1\n"})
    new = unpacked(folder, "1.1", ATTACK, regenerated | {"demo/core.py": f"x = 2\n{ATTACK}\n", f"demo/{ATTACK}": "y\n"})
    page = folder / "review.html"
    page.write_bytes(
        subprocess.run([binary, "diff", old, new, "--format", "html"], check=True, capture_output=True).stdout
    )
    return page


def check(page):
    shown = page.locator(".file:visible")
    expect(shown).to_have_count(3)
    page.check("#folded")
    expect(shown).to_have_count(15)
    page.fill("#filter", "CORE demo")
    expect(shown.locator(".path")).to_have_text(["demo/core.py"])
    expect(shown.locator("mark")).to_have_text(["1", "2"])
    page.click("#collapse")
    expect(shown.locator(".hunks")).to_be_hidden()
    page.click("#expand")
    expect(shown.locator(".a").last).to_have_text(ATTACK)
    page.fill("#filter", "<script>")
    expect(shown.locator(".path")).to_have_text([f"demo/{ATTACK}"])
    expect(page.locator("#metadata ins")).to_have_text([ATTACK])
    expect(page.locator("script, img")).to_have_count(1)
    expect(page).to_have_title("demo 1.0 → 1.1 (upgrade)")

    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2, backgrounds


def main():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or sys.exit("install chromium, or set CHROMIUM")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        url = make_page(sys.argv[1], Path(folder)).as_uri()
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        check(page)
        assert (requests, errors) == ([url], []), (requests, errors)
    print("the page works")


if __name__ == "__main__":
    main()
