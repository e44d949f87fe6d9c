"""The same two pages in grammars that share nothing, all read without settings."""

import pytest

from famulus_pipeline.project.errors import InputError
from famulus_pipeline_tests.corpus.archive import house

EXPECTED = [
    "Der Komet steht im Löwen.",
    "Seine Bahn genügt der Bedingung $a < b. C$ und schneidet die Ekliptik.",
    "Die Rechnung stimmt mit der Beobachtung überein.",
]
ASIDE = "Dieser Satz gehört nicht zum Text."
TEX = "$a &lt; b. C$"

GRAMMARS = {
    "english names": (
        f"""<page n="1" ocr-model="m-1"><header>Vom Kometen</header><pagenumber>7</pagenumber>
        <p>Der Komet steht im <i>Löwen</i>. Seine Bahn genügt<footnote>{ASIDE}</footnote> der
        Bedingung {TEX} und schnei-</p><figure><description>{ASIDE}</description></figure>
        <translation><p>The comet stands in Leo.</p></translation><catchword>det</catchword>
        </page>""",
        f"""<page n="2" ocr-model="m-1"><header>Vom Kometen</header><p>det die Ekliptik.</p>
        <table><tr><td>{ASIDE}</td></tr></table><p>{EXPECTED[2]}</p></page>""",
    ),
    "german names": (
        f"""<seite><metadaten><modell>m-1</modell><zusammenfassung>{ASIDE}</zusammenfassung>
        </metadaten>
        <kolumnentitel>Vom Kometen</kolumnentitel><seitenzahl>7</seitenzahl><inhalt>
        <absatz>Der Komet steht im <gesperrt>Löwen</gesperrt>.</absatz><absatz>Seine Bahn genügt der
        Bedingung <formel>{TEX}</formel> und schneidet die</absatz></inhalt>
        <fußnote>{ASIDE}</fußnote><Übersetzung>{ASIDE}</Übersetzung></seite>""",
        f"""<seite><kopfzeile>Vom Kometen</kopfzeile><absatz>Ekliptik. {EXPECTED[2]}</absatz>
        <randnotiz>{ASIDE}</randnotiz><abbildung>{ASIDE}</abbildung></seite>""",
    ),
    "one element with types": (
        f"""<doc><meta name="ocr_model" content="m-1"/><block type="running_head">{ASIDE}</block>
        <block type="paragraph">Der Komet steht im Löwen. Seine Bahn genügt der Bedingung</block>
        <block role="marginal-note">{ASIDE}</block><block type="display-formula">{TEX}</block>
        <block kind="imageDescription">{ASIDE}</block></doc>""",
        f"""<doc><block type="paragraph">und schneidet die Ekliptik. {EXPECTED[2]}</block>
        <block translation="true">{ASIDE}</block></doc>""",
    ),
    "html with entities": (
        f"""<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "xhtml1-strict.dtd">
        <html xmlns="http://www.w3.org/1999/xhtml"><head><title>Seite 7</title>
        <meta name="model" content="m-1"/></head><body><div class="page-header">{ASIDE}</div>
        <p>Der Komet steht im&nbsp;L&ouml;wen.<sup>1</sup> Seine Bahn gen&uuml;gt der<br/>Bedingung
        {TEX} und <span class="pagenum">7</span></p><div class="footnotes"><p>{ASIDE}</p></div>
        </body></html>""",
        f"""<html><head><title>Seite 8</title></head><body><p>schneidet die Ekliptik.</p>
        <p>{EXPECTED[2]}</p></body></html>""",
    ),
    "raw TeX in a code fence": (
        """```xml
        <?xml version="1.0"?><!DOCTYPE ocr:page SYSTEM "pdai.dtd">
        <ocr:page><ocr:info engine="tool" model="m-1" source="a & b"/>
        <ocr:para id="a">Der Komet steht im
        Löwen. Seine Bahn genügt der Bedingung $a < b. C$ und</ocr:para></ocr:page>
        ```""",
        f"<page xmlns='urn:x'><Para>schneidet die Ekliptik.</Para><Para>{EXPECTED[2]}</Para>"
        "</page>",
    ),
    "names that nobody knows": (
        f"""<!-- ocr model: m-1 --><folium><zz>Bd. 3</zz>
        <passus>Der Komet steht im <nn>Löwen</nn>.</passus>
        <passus>Seine Bahn genügt der Bedingung {TEX} und schneidet</passus><zz>7</zz></folium>""",
        f"<folium><zz>Bd. 3</zz><passus>die Ekliptik. {EXPECTED[2]}</passus></folium>",
    ),
    "compounds, wrappers and an unclosed break": (
        f"""<blatt ocr_modell="m-1"><textabsatz>Der Komet steht<br>im <bild-ref>Löwen</bild-ref>.
        </textabsatz>
        <abs><z>Seine Bahn genügt</z><z>der Bedingung</z></abs>
        <randanmerkung>{ASIDE}</randanmerkung>
        <gleichung><latex>{TEX}</latex><nummer>(3)</nummer></gleichung></blatt>""",
        f"""<blatt><abs><betont>und schneidet</betont> <anders>die Ekliptik.</anders></abs>
        <textabsatz>{EXPECTED[2]}</textabsatz></blatt>""",
    ),
    "lines, and furniture in paragraphs": (
        f"""<page><ocr><model name="m-1"/></ocr><p>Vom Kometen.</p>
        <p><line>Der Komet steht im Lö-</line><line
        text="wen. Seine Bahn genügt der"/><line>Bedingung {TEX} und</line></p><p>A 2</p>
        <p>schnei-</p></page>""",
        f"""<page><p>8</p><p>Vom Kometen.</p><p>schneidet die Ekliptik.</p><p>{EXPECTED[2]}</p>
        <xyz>{ASIDE}</xyz></page>""",
    ),
}


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_running_text_and_model_are_found(archive, grammar):
    archive.write(*GRAMMARS[grammar])
    found = archive.harvest()
    assert found.problems == []
    assert found.sample["reading"].to_list() == EXPECTED
    provenance = found.sample["provenance"].to_list()
    assert [[page["page"] for page in pages] for pages in provenance] == [[1], [1, 2], [2]]
    assert provenance[0][0]["ocr_model"] == "m-1"
    assert 0 < found.stats["unread_share"] < 0.7 or grammar.startswith("raw")


@pytest.mark.parametrize(
    "formula",
    [
        "$a<b>c$",
        "$x<y$ und $y>z$",
        r"$$\begin{matrix} a & b. \\ C & d \end{matrix}$$",
        r"\(f = 1. A- b\)",
        "$p &q; r$",
    ],
)
def test_a_formula_stays_as_it_is_written(archive, formula):
    sentence = f"Für jede Zahl gilt {formula} ohne Ausnahme."
    assert archive.readings(house(sentence)) == [sentence]


def test_a_formula_that_holds_the_full_stop_ends_its_sentence(archive):
    page = (
        "<page><p>Daraus folgt</p><math>a = b.</math><p>Es gilt $c = d.$ Das ist klar.</p></page>"
    )
    assert archive.readings(page) == ["Daraus folgt a = b.", "Es gilt $c = d.$", "Das ist klar."]


def test_a_sentence_with_an_illegible_place_is_debris(archive):
    archive.write(house("Der Mond ist <gap/> rund. Die Erde ist groß."))
    assert archive.harvest().stats["dropped"] == {"debris": 1}


def test_xpaths_override_text_skip_and_model_whatever_the_namespace(archive):
    archive.write(
        f"""<s xmlns="urn:x" by="m-2"><p>{ASIDE}</p>
        <note>Der Mond <x>vielleicht</x> ist <i>rund</i>.</note></s>"""
    )
    xpath = {"text": "//h:note", "skip": "//x", "ocr_model": "/s/@by"}
    [sentence] = archive.harvest(xpath=xpath).sample.to_dicts()
    assert sentence["text"] == "Der Mond ist rund."
    assert sentence["provenance"][0]["ocr_model"] == "m-2"


@pytest.mark.parametrize("xpath", ["//p[", "count(//p)", "//@n", "nope(1)"])
def test_a_wrong_xpath_is_named(archive, xpath):
    archive.write("<page n='1'><p>Der Mond ist rund.</p></page>")
    with pytest.raises(InputError, match=r"xpath\.text"):
        archive.harvest(xpath={"text": xpath})


def test_unread_text_fails_with_a_setting_that_reads_it(archive):
    archive.write("<s><x type='translation'><p>Der Mond ist rund.</p></x></s>")
    with pytest.raises(InputError, match=r"\[collections\.c\]") as failure:
        archive.harvest()
    xpath = str(failure.value).rpartition("xpath.text = ")[2].strip('"')
    assert xpath == "/s/x[@type='translation']"
    assert archive.harvest(xpath={"text": xpath}).sample["text"].to_list() == ["Der Mond ist rund."]
