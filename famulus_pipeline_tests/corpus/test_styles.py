"""Struck and raised text, in each format that can mark it."""

import pytest

from benchmarks.page_formats import pdf_of
from famulus_pipeline_tests.corpus.archive import equiv, house, page_xml, tei

MEANT = "Der Stern ist 10³ Meilen entfernt."


def word(text, style=""):
    looks = f'<TextStyle {style}="true"/>' if style else ""
    return f"<Word>{equiv(text)}{looks}</Word>"


def run(text, style=""):
    return f"<formatting {style}>{text}</formatting>"


FILES = {
    "house.xml": house("Der Stern ist <s>nicht</s> 10<sup>3</sup> Meilen entfernt."),
    "inline.xml": house("<b>Der Stern ist</b> <s>nicht</s> <i>10<sup>3</sup> Meilen entfernt.</i>"),
    "tei.xml": tei(
        '<p>Der Stern ist <del>nicht</del> 10<hi rend="sup">3</hi> Meilen entfernt.</p>'
    ),
    "html.html": "<p>Der Stern ist <strike>nicht</strike> 10<sup>3</sup> Meilen entfernt.",
    "markdown.md": "Der Stern ist ~~nicht~~ 10^3^ Meilen entfernt.",
    "offsets.xml": page_xml(
        '<TextRegion><TextLine custom="textStyle {strikethrough:true; length:5; offset:14;}'
        ' textStyle {offset:22; length:1; superscript:true;}">'
        f"{equiv('Der Stern ist nicht 103 Meilen entfernt.')}</TextLine></TextRegion>"
    ),
    "words.xml": page_xml(
        f"<TextRegion><TextLine>{word('Der Stern ist')}{word('nicht', 'strikethrough')}{word('10')}"
        f"{word('3', 'superscript')}{word('Meilen entfernt.')}"
        f"{equiv('Der Stern ist nicht 103 Meilen entfernt.')}</TextLine></TextRegion>"
    ),
    "alto.xml": """<alto><Styles><TextStyle ID="s" FONTSTYLE="bold strikethrough"/></Styles>
        <TextBlock><TextLine><String CONTENT="Der Stern ist"/></TextLine>
        <TextLine STYLEREFS="s"><String CONTENT="sehr klein. Er ist"/></TextLine><TextLine>
        <String CONTENT="nicht" STYLE="strikethrough"/><SP/><String CONTENT="10"/>
        <String CONTENT="3" STYLE="superscript"/><SP/><String CONTENT="Meilen entfernt."/>
        </TextLine></TextBlock></alto>""",
    "abbyy.xml": '<document><page><block blockType="Text"><par><line>'
    + run("Der Stern ist ")
    + run("nicht", 'strikeout="1"')
    + run(" 10")
    + run("3", 'superscript="true"')
    + run(" Meilen entfernt.")
    + "</line></par></block></page></document>",
    "hocr.hocr": """<div class="ocr_page"><span class="ocr_line">Der Stern ist <del>nicht</del>
        <span class="ocrx_word">10<sup>3</sup></span> <span class="alternatives"><ins>Meilen</ins>
        <del>Weilen</del></span> entfernt.</span></div>""",
    "pdf.pdf": pdf_of(
        [
            "BT /F 20 Tf 100 900 Td (Der Stern ist 10) Tj /F 12 Tf 7 Ts (3) Tj"
            " /F 20 Tf 0 Ts ( Meilen entfernt.) Tj ET"
        ]
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_struck_words_go_and_a_power_stays_a_power(archive, name):
    assert archive.read({name: FILES[name]}) == [MEANT]


@pytest.mark.parametrize(
    ("marked", "read"),
    [
        ("3<sup>1</sup>/<sub>2</sub> Zoll", "3¹/₂ Zoll"),
        ("3 <sup>1</sup>/<sub>2</sub> Zoll", "3 ¹/₂ Zoll"),
        ("10<sup>-3</sup> Zoll<sup>2</sup>", "10⁻³ Zoll²"),
        ("2<sup>n+1</sup> Zoll", "2^(n+1) Zoll"),
        ("der 2<sup>te</sup> Teil", "der 2te Teil"),
        ("eine Elle<sup>12</sup>", "eine Elle"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup></math> Zoll", "10³ Zoll"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> Zoll", "(1)/(2) Zoll"),
    ],
)
def test_raised_and_lowered_signs_keep_their_meaning(archive, marked, read):
    assert archive.readings(house(f"Das Maß ist {marked}.")) == [f"Das Maß ist {read}."]


def test_an_s_around_each_sentence_strikes_nothing(archive):
    page = house("<s>Der Mond ist rund.</s><s>Die Erde ist groß.</s>")
    assert archive.readings(page) == ["Der Mond ist rund.", "Die Erde ist groß."]
