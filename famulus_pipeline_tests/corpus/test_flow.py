"""Sentences across lines, columns and pages, and what must not get into them."""

import pytest

from famulus_pipeline_tests.corpus.archive import equiv, house, page_xml, region

START = (
    "Die Planeten laufen in weiten Bahnen um die",
    "Sonne, und ein jeder von ihnen wird auf ſei⸗",
)
END = ("nem Wege von ihr gehalten, ſo daß er nie", "in den leeren Raum hinaus entweichen kann.")
WHOLE = (
    "Die Planeten laufen in weiten Bahnen um die Sonne, und ein jeder von ihnen wird auf seinem "
    "Wege von ihr gehalten, so daß er nie in den leeren Raum hinaus entweichen kann."
)


@pytest.mark.parametrize(
    ("foot", "head"),
    [
        ((), ()),
        (("A ij", "nem"), ()),
        (("B 2 nem",), ("14",)),
        (("7",), ("Von den Planeten.", "14")),
        ((), ("14 Von den Planeten",)),
        (("*) Dieſe Anmerkung ſteht unter dem Text.", "Sie hat zwei Zeilen."), ("DE PLANETIS",)),
    ],
)
def test_furniture_without_a_type_stays_out_of_the_sentence(archive, foot, head):
    pages = page_xml(region(*START, *foot)), page_xml(region(*head, *END))
    assert archive.readings(*pages) == [WHOLE]


@pytest.mark.parametrize("kind", ["header", "footnote", "catch-word", "marginalia", "heading"])
def test_typed_furniture_stays_out_of_the_sentence(archive, kind):
    aside = region("Hier steht ein anderer Satz.", attributes=f'type="{kind}"')
    assert archive.readings(page_xml(region(*START), aside), page_xml(aside, region(*END))) == [
        WHOLE
    ]


def test_a_line_beside_the_column_is_a_marginal_note(archive):
    def line(text, left, right):
        return f'<TextLine><Baseline points="{left},9 {right},9"/>{equiv(text)}</TextLine>'

    lines = [line(text, 100, 900) for text in (*START, *END)]
    lines.insert(2, line("Die Bahnen.", 920, 1100))
    assert archive.readings(page_xml(f"<TextRegion>{''.join(lines)}</TextRegion>")) == [WHOLE]


def test_a_narrow_region_that_interrupts_a_sentence_is_a_marginal_note(archive):
    first = page_xml(region(*START), region("Die Bahnen", "ſind weit."))
    assert archive.readings(first, page_xml(region(*END))) == [WHOLE]


def test_a_catchword_at_the_end_of_a_paragraph_is_not_read_twice(archive):
    pages = house("Die Erde dreht sich im Laufe eines Jahres um die Sonne"), house("Sonne herum.")
    assert archive.readings(*pages) == [
        "Die Erde dreht sich im Laufe eines Jahres um die Sonne herum."
    ]


def test_a_sentence_runs_over_a_blank_page_which_is_no_part_of_its_provenance(archive):
    assert archive.readings(page_xml(region(*START)), page_xml(), page_xml(region(*END))) == [WHOLE]
    assert [page["page"] for page in archive.stored()["provenance"][0]] == [1, 3]


@pytest.mark.parametrize("between", [None, "<broken"])
def test_no_sentence_runs_over_a_missing_or_broken_page(archive, between):
    pages = (
        house("Er ist da. Das Licht kommt von der"),
        between,
        house("Sonne wird es genannt. Sie ist fern."),
    )
    assert archive.readings(*pages) == ["Er ist da.", "Sie ist fern."]


def test_an_abbreviation_at_the_foot_of_a_page_ends_no_sentence(archive):
    pages = house("Der Komet erschien am 3."), house("März über der Stadt.")
    assert archive.readings(*pages) == ["Der Komet erschien am 3. März über der Stadt."]


def test_a_statement_that_opens_several_pages_is_no_running_head(archive):
    pages = [page_xml(region(f"Die Tafel {n} zeigt den Mond.", *START, *END)) for n in (1, 2, 3)]
    assert sum("Tafel" in reading for reading in archive.readings(*pages)) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_an_initial_joins_its_paragraph_wherever_the_file_has_it(archive, order):
    regions = [
        region("D", attributes='type="drop-capital"'),
        region("ER Mond ist rund.", attributes='type="paragraph"'),
    ]
    assert archive.readings(page_xml(*regions[::order])) == ["DER Mond ist rund."]


def test_a_quotation_mark_on_every_line_is_not_read(archive):
    lines = ("Il dit que „la lune tour-", "„ne autour de la terre &", "„ne tombe jamais sur elle.")
    assert archive.readings(page_xml(region(*lines))) == [
        "Il dit que „la lune tourne autour de la terre & ne tombe jamais sur elle."
    ]


def test_heads_and_catchwords_are_found_however_ocr_spells_them(archive):
    heads = ["und ihrem Lauf / I. Buch.", "Von den Sternen", "vnd ihrem Lanf / l. Bnch."]
    heads += ["Von deu Sterneu", "und ihrcm Lauf / 1. Buch.", "Vou den Sternen"]
    turns = [("Osten", "Oſten"), ("Westen", "Wcsten"), ("Norden", "Nordeu"), ("Süden", "Snden")]
    turns += [("Morgen", "Mcrgcu"), ("Abend", None)]
    stars = ["Der Hund", "Ein großer Wagen", "Die Leier", "Unser Schwan", "Jener Adler", "Orion"]
    pages, start = [], "Hier beginnt das Buch von allen Bildern des Himmels."
    for head, star, (word, catchword) in zip(heads, stars, turns, strict=True):
        last = f"{star} steht um diese Zeit des Jahres tief gegen"
        pages.append(page_xml(region(head, start, last, *filter(None, [catchword]))))
        start = f"{word} hin, wie es {star.lower()} in jeder Nacht gern zeigt."
    assert archive.readings(*pages)[1:] == [
        f"{star} steht um diese Zeit des Jahres tief gegen {word} hin, wie es {star.lower()} in "
        "jeder Nacht gern zeigt."
        for star, (word, _) in zip(stars[:5], turns, strict=False)
    ]


@pytest.mark.parametrize(
    ("lines", "read"),
    [
        (("Der Kom", "et ist ein Komet ohne Schweif."), "Der Komet ist ein Komet ohne Schweif."),
        (("Die Bewe", "gung ist schnell."), "Die Bewegung ist schnell."),
        (("Terra circa solem moue", "tur."), "Terra circa solem mouetur."),
        (("He is in", "capable hands, and not incapable at all."), None),
    ],
)
def test_a_word_broken_without_a_hyphen_is_joined_and_two_words_are_not(archive, lines, read):
    assert archive.readings(page_xml(region(*lines))) == [read or " ".join(lines)]
