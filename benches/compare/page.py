"""Measures the HTML page of a review in headless Chromium."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from measure import TRUEWHEEL, medians, print_figures, run
from playwright.sync_api import Browser, sync_playwright
from upgrade import sides

# Each key of these is timed, until the packages that it opens are painted.
FILTERS = ["flask", "botocore", "*.py", "risk", "info", "import-broken"]
UNTIL_PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
TYPE = f"""async (text) => {{
    const [start, filter] = [performance.now(), document.getElementById("filter")];
    filter.value = text;
    filter.dispatchEvent(new Event("input", {{ bubbles: true }}));
    await Promise.all(Array.from(openedByFilter, openDetails));
    {UNTIL_PAINTED};
    return performance.now() - start;
}}"""


def make_page(folder: Path, copies: int) -> Path:
    """The upgrades of upgrades.txt. A further copy of a wheel has another file name, so it is another package."""
    for name, wheels in zip(("old", "new"), sides(), strict=True):
        (folder / name).mkdir()
        for wheel in wheels:
            for copy in range(copies):
                shutil.copy(wheel, folder / name / (f"copy{copy}_{wheel.name}" if copy else wheel.name))
    (folder / "app").mkdir()
    (folder / "app/main.py").write_text("import flask\n")
    page = folder / "review.html"
    page.write_text(
        run([TRUEWHEEL, "review", folder / "old", folder / "new", "--code", folder / "app", "--format=html"])
    )
    return page


def peak_megabytes(browser: Browser) -> float:
    """Of the largest process that renders a page, with all that Chromium itself needs in it."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    statuses = (Path(f"/proc/{it['id']}/status").read_text() for it in processes if it["type"] == "renderer")
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) * 1024 / 1e6


def measure_page(path: Path) -> list[float]:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or sys.exit("install chromium, or set CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        tab = browser.new_page(viewport={"width": 1280, "height": 900})
        tab.goto(path.as_uri())
        ready = tab.evaluate(f"async () => {{ {UNTIL_PAINTED}; return performance.now(); }}")
        elements = tab.evaluate("() => document.querySelectorAll('*').length")
        typed = (text[:length] for text in FILTERS for length in [*range(1, len(text) + 1), 0])
        slowest_key = max(tab.evaluate(TYPE, text) for text in typed)
        return [path.stat().st_size / 1000, elements, ready, slowest_key, peak_megabytes(browser)]


def page() -> None:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        pages = {"42 upgrades": make_page(Path(small), 1), "Ten times as many": make_page(Path(large), 10)}
        table = medians(pages, lambda label: measure_page(pages[label]))
    print_figures(["Page", "Size in kB", "Elements", "Ready after", "Slowest key in the filter", "Peak MB"], table)
