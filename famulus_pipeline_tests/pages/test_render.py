import jinja2
import pytest

from famulus_pipeline.pages.render import render
from famulus_pipeline_tests.browser import open_page

PAGE = """{% extends "base.html" %}{% block main %}<p class="quote">{{ text }}</p>{% endblock %}"""


@pytest.fixture
def template(tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    return tmp_path / "page.html"


def test_values_stay_text_and_a_page_without_a_script_may_run_none(template):
    page = render(template, text="<script>alert(1)</script>")
    assert "&lt;script&gt;" in page
    assert "<script" not in page and "script-src" not in page


def test_a_script_block_is_allowed_to_run_and_is_not_escaped(template):
    template.write_text(PAGE + "{% block script %}let a = 1 < 2;{% endblock %}")
    page = render(template, text="")
    assert "<script>let a = 1 < 2;</script>" in page and "script-src" in page


def test_a_missing_value_is_an_error(template):
    with pytest.raises(jinja2.UndefinedError):
        render(template)


@pytest.mark.browser
def test_the_characters_of_old_prints_come_from_the_pages_own_font(template):
    with open_page() as page:
        page.set_content(render(template, text="Fruͤh⸗ling ſo atqꝫ ☉ ẽ \ueada"))
        page.evaluate("document.fonts.ready")
        tools = page.context.new_cdp_session(page)
        tools.send("DOM.enable"), tools.send("CSS.enable")
        root = tools.send("DOM.getDocument")["root"]["nodeId"]
        node = tools.send("DOM.querySelector", {"nodeId": root, "selector": ".quote"})
        fonts = tools.send("CSS.getPlatformFontsForNode", node)["fonts"]
    assert [(font["familyName"], font["isCustomFont"]) for font in fonts] == [("Cardo", True)]


@pytest.mark.browser
def test_a_dark_screen_gets_a_dark_page_and_paper_a_light_one(template):
    ground = "getComputedStyle(document.body).backgroundColor"
    with open_page(color_scheme="dark") as page:
        page.set_content(render(template, text="x"))
        assert page.evaluate(ground) == "rgb(27, 33, 42)"
        page.emulate_media(media="print")
        assert page.evaluate(ground) == "rgb(255, 255, 255)"
