"""Draws docs/page.png, the picture of `review --format html` in the README. Give it the path of the binary."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or sys.exit("install chromium, or set CHROMIUM")
    command = [os.path.abspath(sys.argv[1]), "review", "requirements.txt", "upgraded.txt", "--format", "html"]
    html = subprocess.run(command, cwd=ROOT / "fixtures/shop", check=True, capture_output=True).stdout
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1100, "height": 790})
        page.set_content(html.decode())
        page.get_by_label("Done").nth(2).check()
        page.screenshot(path=ROOT / "docs/page.png")


if __name__ == "__main__":
    main()
