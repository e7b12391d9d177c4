"""The checks of the page of `review`."""

import re
import subprocess

from pages import ATTACK, bottom, expect_target, expect_uncovered, open_anew, row, shown_paths, write_wheel
from playwright.sync_api import expect


def make_page(binary, folder):
    """`quiet` breaks `user` and the project, `risky` starts a process, and `big` is too large to be stored plainly."""
    filler = "".join(f"# line {n}\n" for n in range(40))
    old = {
        "quiet": {"__init__.py": f"def gone(): ...\n{filler}x = 1\n", "data.txt": "1", "removed.json": "deleted text"},
        "risky": {"__init__.py": "import os\n", "data.txt": "1"},
        "big": {"__init__.py": ""},
    }
    new = {
        "quiet": {"__init__.py": f"{filler}x = 2\ndef fresh(): ...\n", "data.txt": "2"},
        "risky": {"__init__.py": "import os\nos.system('x')\n", "data.txt": "2"},
        "big": {f"m{n:02}.py": "".join(f"# {n} {k} {ATTACK}\n" for k in range(300)) for n in range(30)} | old["big"],
    }
    for side, version, packages in (("old", "1", old), ("new", "2", new)):
        (folder / side).mkdir()
        for name, files in packages.items():
            write_wheel(folder / side, name, version, {f"{name}/{path}": text for path, text in files.items()})
        write_wheel(
            folder / side, "user", "1", {"user/__init__.py": f"# {ATTACK}\nfrom quiet import gone\nafter = 1\n"}
        )
    (folder / "app").mkdir()
    (folder / "app/main.py").write_text("import quiet\n\nquiet.gone()\n")
    command = [binary, "review", "old", "new", "--code", "app", "--format", "html"]
    page = folder / "upgrade.html"
    page.write_bytes(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)
    return page


def alert(page, kind):
    return page.locator(f"#worklist > li[data-tags~={kind}]")


def expect_alerts(page, kinds):
    expect(page.locator("#worklist > li:visible")).to_have_count(len(kinds))
    for kind in kinds:
        expect(alert(page, kind)).to_be_visible()


def package(page, name):
    return page.locator(f".package[data-name={name}]")


def expect_open_packages(page, names):
    expect(page.locator(".package[open]")).to_have_count(len(names))
    for name in names:
        expect(package(page, name)).to_have_attribute("open", "")


OPEN_ALERTS = ["use-broken", "import-broken", "runs-on-import", "capability-added"]


def alerts_are_marked_as_done_and_stay_so(page):
    expect_uncovered(alert(page, "use-broken"))
    expect_alerts(page, OPEN_ALERTS)
    expect(page.locator("#left")).to_have_text("4 of 4 left")
    alert(page, "runs-on-import").get_by_label("Done").check()
    for _ in range(2):
        expect(page.locator("#left")).to_have_text("3 of 4 left")
        expect(alert(page, "runs-on-import").get_by_label("Done")).to_be_checked()
        page.reload()
    page.check("#unread")
    expect_alerts(page, [kind for kind in OPEN_ALERTS if kind != "runs-on-import"])
    page.check("#minor")
    expect(alert(page, "api-removed")).to_be_visible()


def a_tick_shows_in_another_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    alert(other, "use-broken").get_by_label("Done").check()
    other.click(".packages a:has-text('risky')")
    row(other, "risky/data.txt").get_by_label("Read").check()
    expect(page.locator("#left")).to_have_text("3 of 4 left")
    page.click(".packages a:has-text('risky')")
    expect(row(page, "risky/data.txt").get_by_label("Read")).to_be_checked()
    alert(page, "use-broken").get_by_label("Done").uncheck()
    expect(alert(other, "use-broken").get_by_label("Done")).not_to_be_checked()


def packages_count_their_read_files(page):
    page.click(".packages a:has-text('risky')")
    expect_uncovered(package(page, "risky").locator("summary").first)
    row(page, "risky/data.txt").get_by_label("Read").check()
    page.reload()
    expect(package(page, "risky").locator("summary output")).to_have_text("1 of 4 read")
    expect(page.locator(".packages tr:has-text('risky') output")).to_have_text("1 of 4 read")
    page.check("#unread")
    for left in (3, 2, 1):
        expect(shown_paths(page)).to_have_count(left)
        page.locator(".file:visible").first.get_by_label("Read").click()
    expect(package(page, "risky")).to_be_hidden()
    expect(package(page, "user")).to_be_visible()


def a_broken_use_and_its_cause_lead_to_each_other(page):
    for kind, lines, broken in (
        ("use-broken", ["import quiet", "", "quiet.gone()"], "line 3 of app/main.py"),
        ("import-broken", [f"# {ATTACK}", "from quiet import gone", "after = 1"], "line 2 of user/__init__.py"),
    ):
        expect(alert(page, kind).locator(".source p")).to_have_text(lines)
        expect(alert(page, kind).locator(".highlighted")).to_contain_text("gone")
        alert(page, kind).get_by_text("See the change in quiet").click()
        expect_target(page, "def gone(): ...")
        page.locator(".hunks .note a", has_text=broken).click()
        expect(page.locator(".target")).to_have_attribute("data-tags", f"breaking {kind}")
        expect_uncovered(alert(page, kind))


def a_file_is_rendered_when_it_is_opened(page):
    assert page.locator("*").count() < 1_000
    last = row(page, "big/m29.py")
    assert last.locator("[data-deflated]").count() == 1
    package(page, "big").locator("summary").first.click()
    last.locator("summary").click()
    expect(last.locator("p")).to_have_count(300)
    expect(last.locator("p[data-n='300']")).to_have_text(f"# 29 299 {ATTACK}")
    expect(page.locator("script, img")).to_have_count(1)
    open_anew(page, last.get_attribute("id") + "R250")
    expect_target(page, f"# 29 249 {ATTACK}")


def deleted_files_and_new_names_are_listed(page):
    page.fill("#filter", "quiet")
    expect(row(page, "quiet/removed.json")).to_contain_text("the text of a deleted file is left out")
    package(page, "quiet").get_by_text("1 new name", exact=True).click()
    page.click(".names a:has-text('quiet.fresh')")
    expect_target(page, "def fresh(): ...")


def the_filter_takes_packages_alerts_and_groups(page):
    page.fill("#filter", "Risky")
    expect_alerts(page, ["runs-on-import", "capability-added"])
    expect(package(page, "risky").locator(".about")).to_be_visible()
    expect(page.locator(".packages a:visible")).to_have_text(["risky"])
    page.fill("#filter", "quiet")
    expect_alerts(page, ["use-broken", "import-broken", "api-removed", "content-removed"])
    page.fill("#filter", "runs-on-import")
    expect_alerts(page, ["runs-on-import"])
    expect(shown_paths(page)).to_have_text(["risky/__init__.py"])
    page.fill("#filter", "breaking user")
    expect_alerts(page, ["import-broken"])
    page.fill("#filter", "info")
    expect_alerts(page, ["api-removed", "content-removed"])
    expect(page.locator("#left")).to_have_text("4 of 4 left")
    page.fill("#filter", "*.txt")
    expect(shown_paths(page)).to_have_text(["risky/data.txt", "quiet/data.txt"])
    page.click("#expand")
    expect(page.locator(".file[open] .a")).to_have_text(["2", "2"])


def clearing_the_filter_closes_what_it_opened(page):
    package(page, "quiet").locator("summary").first.click()
    page.fill("#filter", "*.txt")
    expect_open_packages(page, ["risky", "quiet"])
    page.reload()
    expect_open_packages(page, ["risky", "quiet"])
    page.fill("#filter", "")
    expect_open_packages(page, ["quiet"])
    page.fill("#filter", "risky")
    package(page, "risky").locator("summary").first.click()
    page.check("#unread")
    expect_open_packages(page, ["quiet"])


def no_tick_can_be_made_before_the_marks_are_known(page):
    with page.context.browser.new_context(java_script_enabled=False) as context:
        loading = context.new_page()
        loading.goto(page.url)
        expect(alert(loading, "use-broken")).to_contain_text("quiet.gone()")
        expect(loading.locator(".read")).to_have_count(0)


def top_of(locator):
    return round(locator.bounding_box()["y"])


def a_reload_and_back_keep_the_place(page):
    last = row(page, "big/m29.py")
    open_anew(page, last.get_attribute("id"))
    expect_uncovered(last.locator("p").first)
    line = last.locator("p[data-n='200']")
    page.wait_for_function("() => history.state")
    line.scroll_into_view_if_needed()
    page.wait_for_function("() => history.state.top < -1000")
    top = top_of(line)
    for leave_and_return in (
        page.reload,
        lambda: (page.click("#tools a"), page.wait_for_function("() => history.state"), page.go_back()),
    ):
        leave_and_return()
        expect(line).to_be_in_viewport()
        page.wait_for_function("() => moves === 0")
        assert abs(top_of(line) - top) <= 2, (top, top_of(line))


def a_reload_keeps_the_place_among_the_lists(page):
    page.check("#minor")
    page.click(".packages a:has-text('big')")
    package(page, "big").get_by_text("30 new names", exact=True).click()
    for name in (page.locator(".names a").last, page.locator(".packages a").first):
        name.evaluate("(element) => element.scrollIntoView()")
        top = top_of(name)
        page.wait_for_timeout(400)
        page.reload()
        expect(name).to_be_in_viewport()
        page.wait_for_function("() => moves === 0")
        assert abs(top_of(name) - top) <= 2, (top, top_of(name))


def a_closed_file_is_not_said_to_lack_its_line(page):
    alert(page, "use-broken").get_by_text("See the change").click()
    expect_target(page, "def gone(): ...")
    row(page, "quiet/__init__.py").get_by_label("Read").check()
    page.reload()
    row(page, "quiet/__init__.py").locator(".path").click()
    expect(row(page, "quiet/__init__.py").locator("p.note")).to_have_text([re.compile("^Breaks")] * 2)


def an_address_outside_the_hunks_says_so(page):
    open_anew(page, row(page, "quiet/__init__.py").get_attribute("id") + "R20")
    expect_target(page, "Line 20 of the new file is not in this diff.")
    expect(page.locator("p:has(+ .target)")).to_have_text("# line 2")
    page.evaluate("(id) => (location.hash = id)", row(page, "quiet/removed.json").get_attribute("id") + "L1")
    expect_target(page, "Line 1 of the old file is not in this diff.")


def a_narrow_table_breaks_no_word(page):
    page.set_viewport_size({"width": 400, "height": 700})
    broken_words = """() => Array.from(document.querySelectorAll(".packages td")).flatMap((cell) => {
        const [nodes, broken] = [document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), []];
        while (nodes.nextNode()) {
            for (const word of nodes.currentNode.data.matchAll(/[\\w.]+/g)) {
                const range = new Range();
                range.setStart(nodes.currentNode, word.index);
                range.setEnd(nodes.currentNode, word.index + word[0].length);
                if (range.getClientRects().length !== 1) broken.push(word[0]);
            }
        }
        return broken;
    })"""
    assert page.evaluate(broken_words) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def page_down_skips_no_line(page):
    last = row(page, "big/m29.py")
    for width in (400, 1000):
        page.set_viewport_size({"width": width, "height": 500})
        open_anew(page, last.get_attribute("id") + "R50")
        page.wait_for_function("() => history.state")
        before = page.evaluate("scrollY")
        page.evaluate("addEventListener('scrollend', () => (window.endedAt = scrollY))")
        page.keyboard.press("PageDown")
        page.wait_for_function("(before) => window.endedAt > before", arg=before)
        covered = max(bottom(page.locator("#tools")), bottom(last.locator(".head")))
        assert page.evaluate("scrollY") - before <= 500 - covered, (width, covered)


def focus_in_the_toolbar_moves_nothing(page):
    open_anew(page, row(page, "big/m29.py").get_attribute("id") + "R250")
    page.wait_for_function("() => history.state")
    before = page.evaluate("scrollY")
    page.keyboard.press("/")
    page.keyboard.press("Tab")
    assert page.evaluate("scrollY") == before


CHECKS = [
    alerts_are_marked_as_done_and_stay_so,
    a_tick_shows_in_another_tab,
    packages_count_their_read_files,
    a_broken_use_and_its_cause_lead_to_each_other,
    a_file_is_rendered_when_it_is_opened,
    deleted_files_and_new_names_are_listed,
    the_filter_takes_packages_alerts_and_groups,
    clearing_the_filter_closes_what_it_opened,
    no_tick_can_be_made_before_the_marks_are_known,
    a_reload_and_back_keep_the_place,
    a_reload_keeps_the_place_among_the_lists,
    a_closed_file_is_not_said_to_lack_its_line,
    an_address_outside_the_hunks_says_so,
    a_narrow_table_breaks_no_word,
    page_down_skips_no_line,
    focus_in_the_toolbar_moves_nothing,
]
