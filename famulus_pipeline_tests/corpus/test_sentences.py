"""Splitting, reading, language and the Aussage filter."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.corpus.language import languages
from famulus_pipeline.corpus.reading import reading
from famulus_pipeline.corpus.splitting import split_sentences
from famulus_pipeline_tests.corpus.archive import house


@pytest.mark.parametrize(
    "marked",
    [
        "Am 3. März 1618 fand er das 3. Gesetz.|Es gilt noch.",
        "Es steht auf Seite 12.|Kepler schrieb es Montag 3. März nieder.",
        "Er starb 1630.|Kepler war arm.",
        "Das zeigt z. B. Hr. J. G. Mayer auf S. 12 f. seines Buches.|Wir folgen ihm.",
        "Karl V. starb unter Philipp II.|Die Nachricht kam spät.",
        "Die Linie trifft den Punkt A.|Dann steigt sie.",
        "Ita docet Plin. Hist. Nat. lib. 2. cap. 25. de cometis.|Alii negant.",
        "M. Cuvier l'a vu (pl. 3. Fig. 2) en mer.|« Il est rare. »|On le sait.",
        "He left New York.|Dr. Ball stayed.",
        "Mr. Ball met Dr. Hooker at 5 p.m. in St. Ives.|It cost $5.|They paid $6.",
        "Er rief: „Es brennt!“|Niemand kam.|Warum?|Darum.",
        r"Es ist $a. B? C$ und \[x. Y\] bekannt.|Das genügt.",
        "Es ist so.*)|Andere leugnen es.¹|Sie irren.",
        "Iudex cavet ne quis pecuniam det.|Multi tamen dant.",
        "Ap. Claudius et Sex. Pompeius cum L. Vero in urbem venerunt.|Populus gaudet.",
        "Non erat in urbe dux.|M. Tullius et M'. Curius aberant.",
        "Das ist die allg. Regel für das Werk.|Sie gilt.",
        '" Quis venit ? "|Nemo venit.',
        "luna crescit.|stellae lucent;|omnia moventur.|tempus fugit.|nihil manet.",
    ],
)
def test_sentences_end_where_a_reader_ends_them(marked):
    text = marked.replace("|", " ")
    assert [text[start:end] for start, end in split_sentences(text)] == marked.split("|")


PIECES = [
    "Der",
    "mond",
    "z. B.",
    "3.",
    ".",
    "?",
    "$",
    "(",
    ")",
    "„",
    "“",
    " ",
    " ",
    "\n",
    "\\[",
    "\\]",
    "*)",
    ";",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_spans_are_in_order_and_leave_out_only_whitespace(text):
    parts = [text[start:end] for start, end in split_sentences(text)]
    assert all(part and part == part.strip() for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Die Aufklaͤ⸗\nrung iſt ſchoͤn .", "Die Aufklärung ist schön."),
        ("Haupt- und Neben- Sonnen", "Haupt- und Neben-Sonnen"),
        ("the ﬁrst eﬀect e\ueada", "the first effect est"),
        ("Er kam / ſah vnd ſiegte³.", "Er kam, sah vnd siegte."),
        ("2) Es ist $a- b= c$ und x² - y.", "Es ist $a- b= c$ und x² - y."),
        ("Ko\u0308rper", "Körper"),
        ("aƈtio atq; uſꝰ PHILO- SOPHIAE", "actio atque usus PHILOSOPHIAE"),
        ("Kör¬per und Wel∣ten", "Körper und Welten"),
        ("„Der Mond ist rund.", "Der Mond ist rund."),
        ('" Ita," inquit, " est. "', '"Ita," inquit, "est."'),
        ("Obs. 19. The rings grew.", "The rings grew."),
        ("Er sagt „ja“.", "Er sagt „ja“."),
        ("", ""),
    ],
)
def test_the_reading_resolves_type_and_line_but_not_spelling(text, expected):
    assert reading(text) == expected


def test_languages_are_told_in_old_spelling_too():
    texts = {
        "Die Sonn iſt vmb 8. Vhr vnder gangen.": "de",
        "Omnia corpora gravia deorsum feruntur.": "la",
        "Le Roy eſtoit auec ſes gens.": "fr",
        "Every bachelor is unmarried.": "en",
        "La luna non è più grande della terra.": "it",
        "ὁ κόσμος ἐστὶ σφαῖρα.": "und",
        "1618": "und",
    }
    assert languages(list(texts)) == list(texts.values())
    assert languages([]) == []


def test_a_sentence_keeps_its_own_language_and_a_doubtful_one_takes_the_documents(archive):
    german = "Der Mond ist nicht so groß wie die Erde, und er hat auch keine Luft."
    archive.write(house(german, "Luna non est maior quam terra.", "Kepler irrte."))
    assert archive.harvest().sample["language"].to_list() == ["de", "la", "de"]


VERDICTS = {
    "Der Mond leuchtet.": None,
    "Im Herbst aber fallen Blätter.": None,
    "Setzen wir a für b, so folgt die Regel.": None,
    "Man bemerkte den Kometen spät.": None,
    "Terra circa solem movetur.": None,
    "Les planètes tournent autour du soleil.": None,
    "Vitis in colle uvas fert.": None,
    "Si leges, multa disces.": None,
    "Nihil in rebus sine causa.": None,
    "Whales breathe air.": None,
    "Ist der Mond bewohnt?": "question",
    "Man nehme zwei gleiche Gewichte.": "command",
    "Siehe die Tafel am Ende des Buches.": "command",
    "Let the line be drawn to the centre.": "command",
    "Voyez la planche de ce volume.": "command",
    "Vide quae de hac re in libro primo dicta sunt.": "command",
    "Welch ein Anblick war das!": "exclamation",
    "Von der Bewegung der schweren Körper.": "fragment",
    "Eine Stange, die am Hebel befestigt ist.": "fragment",
    "De motu corporum in mediis fluidis.": "fragment",
    "Der Mond ist aber": "fragment",
    "Kostet 2 Thlr. 20 Sgr. broch. in gr. 8.": "list",
    "Der M\ufffdnd ist rund.": "debris",
    "Xq ## l|i ~~ w3r%t ^^ ist {] rn.": "debris",
    "Er ist " + "sehr " * 400 + "alt.": "too long",
}


def test_each_sentence_that_is_no_statement_has_its_reason(archive):
    for number, text in enumerate(VERDICTS):
        archive.write(house(text), document=str(number))
    stats = archive.harvest().stats
    assert dict(archive.stored().select("text", "dropped").rows()) == VERDICTS
    assert stats["dropped"]["command"] == 5
    assert stats["statements"] + sum(stats["dropped"].values()) == len(VERDICTS)


ALONE = {
    "Der Mond hat kein eigenes Licht.": True,
    "Ein Körper behält seine Richtung, wenn keine Kraft auf ihn wirkt.": True,
    "Omnia corpora gravia deorsum feruntur.": True,
    "Les planètes tournent autour du soleil.": True,
    "Whales breathe air.": True,
    "Er hat kein eigenes Licht.": False,
    "Dieser Versuch gelingt selten.": False,
    "Der Winkel ABC ist ein rechter.": False,
    "Luna enim terra minor est.": False,
    "Cette espèce vit dans la mer.": False,
    "But the glass was too thick.": False,
}


def test_a_statement_stands_alone_unless_it_points_outside_itself(archive):
    for number, text in enumerate(ALONE):
        archive.write(house(text), document=str(number))
    assert dict(archive.harvest().sample.select("text", "standalone").rows()) == ALONE
