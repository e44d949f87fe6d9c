"""The review page in Chromium, against the real command."""

import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from famulus_pipeline.gold.verdicts import read_verdicts, standing
from famulus_pipeline_tests.browser import open_page
from famulus_pipeline_tests.small_project import HOSTILE

pytestmark = pytest.mark.browser


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    return expect


@pytest.fixture
def serving(project, scripts):
    @contextmanager
    def serve(*options, port=0):
        command = [scripts / "famulus-logic", "review", "--no-browser", f"--port={port}", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process, process.stdout.readline().strip()
            finally:
                process.kill()

    return serve


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_ten_pairs_are_reviewed_by_keyboard_across_a_kill(project, serving, expect):
    meant = {}

    def review(page, label, cells):
        """Toggle the cells that differ, and save."""
        texts = page.text_content("#sentence"), page.text_content("#probe")
        for number, button in enumerate(page.locator("#cells button").all(), 1):
            if (button.get_attribute("aria-pressed") == "true") != (str(number) in cells):
                press(page, str(number))
        expect(page.locator("#label")).to_have_text(label)
        meant[texts] = label
        with page.expect_request("**/judge"):
            press(page, "Enter")

    labels = {"contrary": "1", "entails": "2", "entailed_by": "3", "equivalent": "23"}
    labels |= {"contradictory": "14"}
    with open_page() as page:
        with serving() as (_, url):
            page.goto(url)
            for done, label in enumerate(labels):
                expect(page.locator("#count")).to_contain_text(f"· {done} judged")
                review(page, label, labels[label])
            expect(page.locator("#count")).to_contain_text("· 5 judged")
        assert len(read_verdicts(project)) == 5

        review(page, "subcontrary", "4")
        expect(page.locator("#status")).to_contain_text("Not saved")

        with serving(port=urlsplit(url).port) as (process, again):
            assert again == url
            press(page, "Enter")
            for done, label in enumerate(list(labels)[:4], 1):
                expect(page.locator("#count")).to_contain_text(f"· {done} judged")
                review(page, label, labels[label])
            press(page, "x u q")
            expect(page.locator("#headline")).to_have_text("Finished")
            assert "Before and after review" in process.communicate(timeout=100)[0]
    assert process.returncode == 0 and len(meant) == 10
    assert {pair: v.label for pair, v in standing(read_verdicts(project)).items()} == meant


def test_the_page_guides_the_reviewer_and_keeps_text_as_text(project, serving, expect):
    with serving() as (_, url), open_page() as page:
        status, label = page.locator("#status"), page.locator("#label")
        page.goto(url.partition("#")[0])
        expect(page.locator("#advice")).to_contain_text("Open the whole address")
        page.goto(url)
        expect(page.locator("#sentence")).not_to_be_empty()
        expect(page.locator("#answers")).to_be_hidden()
        press(page, "a")
        expect(page.locator("#answers dt")).to_have_text(["fast", "lexical"])

        press(page, "s")
        expect(page.locator("#gold")).to_contain_text("hidden")
        expect(page.locator("#marked")).to_have_text(page.text_content("#sentence"))
        press(page, "ArrowRight")
        expect(status).to_contain_text("cannot skip")
        press(page, "1 2 Enter")
        expect(status).to_contain_text("These cells give no label")
        press(page, "2 o 4")
        expect(label).to_have_text("contradictory or contrary")
        press(page, "n")
        page.keyboard.type("1 x q")
        press(page, "Enter")
        expect(status).to_contain_text("Saved: contradictory or contrary")
        (saved,) = read_verdicts(project)
        assert (saved.note, saved.board) == ("1 x q", "constructed")

        press(page, "s")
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
