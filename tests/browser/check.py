"""Works in the HTML of `diff` and `review` as a reviewer would, in headless Chromium."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import diff_page
import review_page
from playwright.sync_api import sync_playwright


def run(check, browser, url):
    with browser.new_context(viewport={"width": 1000, "height": 400}) as context:
        page = context.new_page()
        requests, errors = set(), []
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        check(page)
        assert (requests, errors) == ({url}, []), (requests, errors)


def main():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or sys.exit("install chromium, or set CHROMIUM")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for module in (diff_page, review_page):
            url = module.make_page(Path(sys.argv[1]).resolve(), Path(folder)).as_uri()
            for check in module.CHECKS:
                run(check, browser, url)
    print(f"the pages work: {len(diff_page.CHECKS + review_page.CHECKS)} checks")


if __name__ == "__main__":
    main()
