"""The review page in Chromium."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from famulus_pipeline.gold.verdicts import current_notes, current_verdicts, read_verdicts
from famulus_pipeline_tests.browser import open_page
from famulus_pipeline_tests.small_project import HOSTILE, find_hits, rebuild_gold, serving

pytestmark = pytest.mark.browser

LAPTOP, PHONE = {"width": 1366, "height": 657}, {"width": 390, "height": 760}
LINES = ["Wer weiß?", "Der Regen fiel die ganze Nacht", "auf das Dach der Sternwarte."]


@pytest.fixture(scope="module")
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    return expect


@pytest.fixture(scope="module")
def browser():
    with open_page() as page:
        yield page.context.browser


@pytest.fixture
def open_tab(browser, expect):
    errors = []

    def open_(url):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        expect(page.locator("#sentence:visible, #advice:visible")).not_to_be_empty()
        return page

    with browser.new_context(viewport=LAPTOP) as context:
        yield open_
    assert not errors


@pytest.fixture
def page(project, open_tab):
    with serving(project) as server:
        yield open_tab(server.url)


@pytest.fixture
def command(project, scripts):
    """The real command, which is killed at the end of its block."""

    @contextmanager
    def start(port=0):
        words = [scripts / "famulus-logic", "review", "--no-browser", f"--port={port}"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process, process.stdout.readline().strip()
            finally:
                process.kill()

    return start


@pytest.fixture
def judged(expect):
    """Wait until the page counts so many verdicts."""
    return lambda page, count: expect(page.locator("#count")).to_contain_text(f"· {count} judged")


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def texts(page):
    return page.text_content("#sentence"), page.text_content("#probe")


def statuses(project):
    return {pair: v.gold_status for pair, v in current_verdicts(read_verdicts(project)).items()}


def write_scanned_page(path):
    """PAGE XML and its picture, 1,000 units square, with a line at every 100."""
    from PIL import Image

    tops = iter(range(100, 1000, 100))

    def region(kind, *lines):
        inside = "".join(
            f'<TextLine><Coords points="100,{top} 900,{top + 50}"/>'
            f"<TextEquiv><Unicode>{line}</Unicode></TextEquiv></TextLine>"
            for line, top in zip(lines, tops, strict=False)
        )
        return f'<TextRegion id="{kind}" type="{kind}">{inside}</TextRegion>'

    regions = region("page-number", "23") + region("heading", "Vom Wetter")
    path.parent.mkdir()
    path.write_text(
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">'
        '<Page imageFilename="scan.png" imageWidth="1000" imageHeight="1000">'
        f"{regions}{region('paragraph', *LINES)}</Page></PcGts>",
        encoding="utf-8",
    )
    Image.new("L", (500, 500), 255).save(path.with_name("scan.png"))


@contextmanager
def slow_save(page):
    """The request to save is held back until the block ends."""
    held = []
    page.route("**/judge", lambda route: held.append(route), times=1)
    yield
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()


def test_pairs_are_reviewed_by_keyboard_and_a_kill_during_a_save_costs_nothing(
    project, command, open_tab, expect, judged
):
    meant = {}

    def review(label, cells):
        """Toggle the cells that differ, and save."""
        for number, button in enumerate(page.locator("#cells button").all(), 1):
            if (button.get_attribute("aria-pressed") == "true") != (str(number) in cells):
                press(page, str(number))
        expect(page.locator("#label")).to_have_text(label)
        meant[texts(page)] = label
        press(page, "Enter")

    def kill_before_the_answer(route):
        route.fetch()
        process.kill()
        route.abort()

    labels = {"contrary": "1", "entails": "2", "equivalent": "23", "contradictory": "14"}
    with command() as (process, url):
        page = open_tab(url)
        for done, label in enumerate(labels, 1):
            review(label, labels[label])
            judged(page, done)
        page.route("**/judge", kill_before_the_answer, times=1)
        review("subcontrary", "4")
        expect(page.locator("#status")).to_contain_text("Not saved")
    assert len(read_verdicts(project)) == 5

    with command(urlsplit(url).port) as (process, again):
        press(page, "Enter")
        judged(page, 5)
        assert again == url and len(read_verdicts(project)) == 5
        press(page, "x u q")
        expect(page.locator("#headline")).to_have_text("Finished")
        assert "Before and after review" in process.communicate(timeout=100)[0]
    assert process.returncode == 0
    assert {pair: v.label for pair, v in current_verdicts(read_verdicts(project)).items()} == meant


@pytest.mark.parametrize("button", ["#save", "#reject"])
@pytest.mark.parametrize("pause", [0, 350])
def test_a_double_click_gives_one_verdict(project, page, judged, button, pause):
    first = texts(page)
    page.hover(button)
    for clicks in 1, 2:
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        page.wait_for_timeout(pause)
    judged(page, 1)
    with page.expect_response("**/show"):
        press(page, "ArrowRight")
    assert list(statuses(project)) == [first]


def test_a_stale_tab_gets_a_notice_and_overwrites_nothing(project, page, open_tab, expect, judged):
    stale, first = open_tab(page.url), texts(page)
    press(page, "x")
    judged(page, 1)
    press(stale, "Enter")
    expect(stale.locator("#status")).to_contain_text("Not saved: this pair was judged meanwhile")
    expect(stale.locator("#reasons")).to_contain_text("your verdict: rejected")
    assert statuses(project) == {first: "rejected"} and len(read_verdicts(project)) == 1


def test_undo_takes_back_the_verdict_of_its_own_tab(project, page, open_tab, expect, judged):
    press(page, "x")
    judged(page, 1)
    other = open_tab(page.url)
    second = texts(other)
    press(other, "Enter")
    judged(other, 2)
    page.reload()
    judged(page, 2)
    press(page, "u")
    expect(page.locator("#status")).to_have_text("Undone: rejected.")
    press(page, "u")
    expect(page.locator("#status")).to_contain_text("no verdict of this tab")
    assert statuses(project) == {second: "verified"}


def test_a_note_leaves_a_rejected_pair_rejected(project, page, expect):
    first = texts(page)
    press(page, "x ArrowLeft")
    expect(page.locator("#saves")).to_have_text("Keep the verdict")
    page.fill("#note", "garbled")
    press(page, "Enter")
    expect(page.locator("#count")).to_contain_text("Pair 2")
    assert statuses(project) == {first: "rejected"}
    assert current_notes(read_verdicts(project)) == {first: "garbled"}
    press(page, "ArrowLeft x")
    expect(page.locator("#status")).to_contain_text("as in the gold")
    assert statuses(project) == {first: "verified"}


@pytest.mark.parametrize("button", ["Skip", "Back", "Finish", "Undo", "Sample: own"])
def test_a_note_is_kept_whichever_way_its_pair_is_left(project, page, expect, judged, button):
    press(page, "Enter")
    judged(page, 1)
    second = texts(page)
    page.fill("#note", "see the errata")
    page.get_by_role("button", name=button).click()
    expect(page.locator("#probe:visible", has_text=second[1])).to_have_count(0)
    assert current_notes(read_verdicts(project)) == {second: "see the errata"}
    assert second not in statuses(project)


def test_a_note_typed_during_a_slow_save_stays_with_its_pair(project, page, expect, judged):
    first = texts(page)
    with slow_save(page):
        press(page, "Enter Enter n")
        page.keyboard.type("see the ")
    expect(page.locator("#status")).to_contain_text("Finish the note")
    page.keyboard.type("errata")
    press(page, "Enter")
    judged(page, 1)
    assert current_notes(read_verdicts(project)) == {first: "see the errata"}
    assert statuses(project) == {first: "verified"} and page.input_value("#note") == ""


@pytest.mark.parametrize("key", ["ArrowLeft", "u"])
def test_after_a_restart_back_and_undo_lead_to_the_last_pair_judged(
    project, open_tab, expect, judged, key
):
    with serving(project) as server:
        old = open_tab(server.url)
        press(old, "x Enter")
        judged(old, 2)
        press(old, "ArrowLeft")
        expect(old.locator("#count")).to_contain_text("Pair 2 of")
        last = texts(old)
        press(old, "ArrowRight")
        expect(old.locator("#count")).to_contain_text("Pair 3 of")
    with serving(project, port=urlsplit(server.url).port):
        for page in [open_tab(server.url), old][: 1 if key == "u" else 2]:
            press(page, key)
            expect(page.locator("#count")).to_contain_text("Pair 2 of")
            assert texts(page) == last


def test_a_cell_is_left_open_with_the_mouse(page, expect):
    page.get_by_role("button", name="Sample: own").click()
    page.get_by_role("button", name="S true, P true").click()
    page.get_by_role("button", name="Leave a cell open").click()
    page.get_by_role("button", name="S false, P false").click()
    expect(page.locator("#label")).to_have_text("contradictory or contrary")


@pytest.mark.parametrize("window", [LAPTOP, PHONE])
def test_the_buttons_are_in_view_however_long_the_pair_is(page, expect, window):
    page.set_viewport_size(window)
    page.locator("#sentence").evaluate("s => s.textContent = s.textContent.repeat(40)")
    always = "#actions > *, #keys button" + (", #cells button" if window == LAPTOP else "")
    for control in page.locator(always).all():
        expect(control).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == window["width"]


def test_the_source_is_the_whole_page_and_its_scan(project, open_tab, expect):
    write_scanned_page(project.home / "pages/notes/scanned/page_0007.xml")
    rebuild_gold(project)
    find_hits(project, "Es regnete.", document="scanned")
    with serving(project) as server:
        page = open_tab(server.url)
        press(page, "s")
        expect(page.locator("#source")).to_have_text("notes · scanned · p. 23 (scan 7)")
        expect(page.locator("#context .quote")).to_have_text(
            ["page number, not read 23", re.compile("Vom Wetter"), " ".join(LINES)]
        )
        expect(page.locator("#context mark")).to_have_text(" ".join(LINES[1:]))
        page.get_by_role("button", name="Scan").click()
        expect(page.locator(".outline")).to_have_count(2)
        scan, line = (
            page.locator("figure img").bounding_box(),
            page.locator("#marked").bounding_box(),
        )
        assert (line["y"] - scan["y"]) / scan["height"] == pytest.approx(0.4, abs=0.01)
        assert line["width"] / scan["width"] == pytest.approx(0.8, abs=0.01)

        shutil.rmtree(project.home / "pages")
        page.reload()
        expect(page.locator("#sentence")).not_to_be_empty()
        press(page, "s")
        expect(page.locator(".problem")).to_contain_text("Mount the drive")
        expect(page.locator("#context mark")).to_have_text(" ".join(LINES[1:]))


def test_characters_of_old_prints_come_from_the_pages_own_font(page):
    page.locator("#sentence").evaluate("s => s.textContent = 'Fuͤr⸗ſten ꝫ'")
    page.evaluate("document.fonts.ready")
    tools = page.context.new_cdp_session(page)
    for domain in "DOM", "CSS":
        tools.send(f"{domain}.enable")
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    node = tools.send("DOM.querySelector", {"nodeId": root, "selector": "#sentence"})
    fonts = tools.send("CSS.getPlatformFontsForNode", node)["fonts"]
    assert [font["isCustomFont"] for font in fonts] == [True]


def test_gold_about_meaning_comes_first(page, expect):
    expect(page.locator("#lists button")).to_have_text(
        ["Queue", "Sample: own", "Sample: constructed"]
    )
    expect(page.locator("#source")).to_contain_text("own")


def test_hits_of_ask_are_marked_with_one_key(project, open_tab, expect, judged):
    find_hits(project, "Es schneite.")
    with serving(project) as server:
        page = open_tab(server.url)
        press(page, "s")
        expect(page.locator("#probe")).to_have_text("Es schneite.")
        for done, key in enumerate("21", 1):
            press(page, key)
            judged(page, done)
        page.get_by_role("button", name="Neither").click(delay=300)
        expect(page.locator("#status")).to_have_text("Saved: neither.")
    assert [each.label.split("|")[0] for each in read_verdicts(project)] == [
        "contradictory",
        "equivalent",
        "entailed_by",
    ]


def test_the_page_guides_the_reviewer_and_keeps_text_as_text(project, page, open_tab, expect):
    status, label = page.locator("#status"), page.locator("#label")
    without_token = open_tab(page.url.partition("#")[0])
    expect(without_token.locator("#advice")).to_contain_text("Open the whole address")
    expect(page.locator("#answers")).to_be_hidden()
    press(page, "a")
    expect(page.locator("#answers dt")).to_have_text(["fast", "lexical"])

    press(page, "s s")
    expect(page.locator("#gold")).to_contain_text("hidden")
    expect(page.locator("#marked")).to_be_visible()
    press(page, "ArrowRight")
    expect(status).to_contain_text("cannot skip")
    press(page, "1 2 Enter")
    expect(status).to_contain_text("These cells give no label")
    press(page, "2 o 4")
    expect(label).to_have_text("contradictory or contrary")
    press(page, "n")
    page.keyboard.type("1 x q")
    press(page, "Enter")
    expect(status).to_have_text("Saved: contradictory or contrary.")
    (saved,) = read_verdicts(project)
    assert (saved.note, saved.board) == ("1 x q", "constructed")

    press(page, "s s")
    for done in range(11):
        expect(page.locator("#count")).to_contain_text(f"{done} of 11 drawn")
        if page.text_content("#sentence") == HOSTILE:
            break
        for _ in range(3):  # Held down, it repeats.
            page.keyboard.down("x")
        page.keyboard.up("x")
    assert page.text_content("#probe") == "<b>Es</b> bleibt Text."
    assert page.locator("#texts dd *").count() == 0 and page.title() != "taken"
    assert len(read_verdicts(project)) == 1 + done
