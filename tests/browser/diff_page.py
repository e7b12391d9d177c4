"""The checks of the page of `diff`."""

import subprocess

from pages import ATTACK, bottom, expect_target, expect_uncovered, open_anew, row, shown_paths
from playwright.sync_api import expect

OLD, NEW = "1.0.0a1750140900+local.1", "1.1.0a1750140900+local.2"


def unpacked(folder, version, summary, files):
    metadata = f"Metadata-Version: 2.4\nName: demo\nVersion: {version}\nSummary: {summary}\n"
    for path, text in (files | {f"demo-{version}.dist-info/METADATA": metadata}).items():
        (folder / version / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / version / path).write_text(text)
    return folder / version


def make_page(binary, folder):
    modules = {f"demo/m{n:02}.py": "".join(f"v{n}_{k}: str\n" for k in range(20)) for n in range(12)}
    regenerated = {path: text.replace("str", "bytes") for path, text in modules.items()}
    long = "".join(f"# line {n}\n" for n in range(300))
    old_files = {
        "demo/core.py": "x = 1\n\ndef gone(): ...\n",
        "demo/before/moved.txt": "moved\n",
        "demo/image.png": "\0old",
        "demo/tool": "#!/bin/sh\n",
        "demo/page.html": "1\n",
    }
    new_files = {
        "demo/core.py": "x = 2\n\n",
        "demo/after/moved.txt": "moved\n",
        "demo/image.png": "\0new",
        "demo/tool": "#!/bin/sh\n",
        "demo/page.html": f"2\n{ATTACK}\n",
        "demo/long.py": f"{long}import os\nos.system('x')\n{long}",
        f"demo/{ATTACK}": "y\n",
    }
    old = unpacked(folder, OLD, "plain", modules | old_files)
    new = unpacked(folder, NEW, ATTACK, regenerated | new_files)
    (new / "demo/tool").chmod(0o755)
    page = folder / "review.html"
    page.write_bytes(
        subprocess.run([binary, "diff", old, new, "--format", "html"], check=True, capture_output=True).stdout
    )
    return page


def text_stays_text(page):
    expect(row(page, "demo/page.html").locator(".a").last).to_have_text(ATTACK)
    page.fill("#filter", "<script>")
    expect(shown_paths(page)).to_have_text([f"demo/{ATTACK}"])
    expect(page.locator(".metadata ins")).to_have_text([ATTACK])
    expect(page.locator("script, img")).to_have_count(1)
    expect(page).to_have_title(f"demo {OLD} → {NEW} (upgrade)")


def hunks_open_and_close(page):
    core = row(page, "demo/core.py")
    expect(core.locator("mark")).to_have_text(["1", "2"])
    expect(page.locator(".file").last.locator(".hunks")).to_be_hidden()
    expect(page.locator(".file").last).to_contain_text("METADATA")
    page.click("#collapse")
    expect(core.locator(".hunks")).to_be_hidden()
    page.click("#expand")
    expect(core.locator(".hunks")).to_be_visible()


def links_lead_to_their_lines(page):
    page.click("#collapse")
    page.click(".alerts a:has-text('capability-added')")
    expect_target(page, "os.system('x')")
    expect_uncovered(row(page, "demo/long.py").locator(".path"))

    page.click("#tools a")
    expect(page.locator("h1")).to_be_in_viewport()
    page.fill("#filter", "nothing")
    page.click(".api a")
    expect_target(page, "def gone(): ...")

    page.click(".edit summary")
    page.click(".edit a")
    expect_target(page, "v0_0: bytes")


def each_file_and_line_has_an_address(page):
    metadata = page.locator(".file").last
    metadata.locator(".head a").click()
    line = metadata.locator(".hunks p").nth(1)
    line.click(position={"x": 20, "y": 5})
    expect(page.locator(".target")).to_have_text("Name: demo")
    file_id = metadata.get_attribute("id")
    assert page.url.endswith(f"#{file_id}R2"), page.url

    for address in (f"{file_id}R2", f"{file_id}L2", file_id):
        open_anew(page, address)
        expect_uncovered(line)


def line_numbers_have_a_column_each(page):
    numbers = """(line) => ["::before", "::after"].map((part) => getComputedStyle(line, part))
        .map((style) => [style.content, parseFloat(style.left), parseFloat(style.width)])"""
    context = row(page, "demo/core.py").locator(".hunks p:not([class])")
    (old, left, width), (new, next_left, _) = context.evaluate(numbers)
    assert "2" in old and "2" in new and left + width <= next_left + 1, (old, new)


def read_marks_are_counted_and_survive_a_reload(page):
    expect(page.locator("#read")).to_have_text("0 of 8 read")
    core = row(page, "demo/core.py")
    core.get_by_label("Read").check()
    row(page, "demo/image.png").get_by_label("Read").check()
    for _ in range(2):
        expect(page.locator("#read")).to_have_text("2 of 8 read")
        expect(core.locator(".hunks")).to_be_hidden()
        page.reload()
    core.get_by_label("Read").uncheck()
    page.reload()
    expect(page.locator("#read")).to_have_text("1 of 8 read")


def the_filter_finds_files(page):
    page.keyboard.press("/")
    page.keyboard.type("CORE demo/")
    expect(shown_paths(page)).to_have_text(["demo/core.py"])
    for path in ("demo/before/moved.txt", "demo/after/moved.txt"):
        page.fill("#filter", path)
        expect(shown_paths(page)).to_have_text(["demo/{before → after}/moved.txt"])
    page.fill("#filter", "*.py")
    expect(shown_paths(page)).to_have_text(["demo/core.py", "demo/long.py"])
    expect(page.locator("#count")).to_have_text("2 of 20 files, and 12 with only repeated edits")
    page.check("#folded")
    expect(shown_paths(page)).to_have_count(14)

    page.click("#expand")
    page.locator("#files .a").nth(400).scroll_into_view_if_needed()
    page.fill("#filter", "demo/*o*.py")
    expect_uncovered(shown_paths(page).first)


def the_filter_survives_back_and_a_reload(page):
    page.check("#folded")
    page.fill("#filter", "m0")
    page.click(".api a")
    expect(page.locator("#filter")).to_have_value("")
    page.go_back()
    expect(shown_paths(page)).to_have_count(10)
    page.goto("about:blank")
    page.go_back()
    expect(shown_paths(page)).to_have_count(10)
    page.reload()
    expect(shown_paths(page)).to_have_count(10)
    expect(page.locator("#filter")).to_have_value("m0")


def a_row_that_does_not_open_says_why(page):
    page.check("#folded")
    for path, why in {
        "demo/image.png": "binary",
        "demo/after/moved.txt": "same content",
        "demo/m05.py": "only repeated edits",
    }.items():
        expect(row(page, path).locator("div.head")).to_contain_text(why)


def a_narrow_screen_loses_nothing(page):
    page.set_viewport_size({"width": 400, "height": 700})
    for words in ("binary", "now executable"):
        remark = page.locator(".remark", has_text=words)
        remark.scroll_into_view_if_needed()
        expect(remark).to_be_in_viewport(ratio=0.99)
    heights = {word.bounding_box()["height"] for word in page.locator("h1 span").all()}
    assert len(heights) == 1, heights
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def focus_is_never_under_the_toolbar(page):
    page.check("#folded")
    page.locator(".file").last.get_by_label("Read").focus()
    for _ in range(40):
        page.keyboard.press("Shift+Tab")
        top = page.evaluate("document.activeElement.getBoundingClientRect().top")
        assert top >= bottom(page.locator("#tools")) - 1, page.evaluate("document.activeElement.outerHTML")


def it_follows_the_colour_scheme(page):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2, backgrounds


CHECKS = [
    text_stays_text,
    hunks_open_and_close,
    links_lead_to_their_lines,
    each_file_and_line_has_an_address,
    line_numbers_have_a_column_each,
    read_marks_are_counted_and_survive_a_reload,
    the_filter_finds_files,
    the_filter_survives_back_and_a_reload,
    a_row_that_does_not_open_says_why,
    a_narrow_screen_loses_nothing,
    focus_is_never_under_the_toolbar,
    it_follows_the_colour_scheme,
]
