from collections import Counter

import pytest

from famulus_pipeline.gold.imports.intake import account, take_in
from famulus_pipeline.logic.relations import gold_of
from famulus_pipeline.project.errors import InputError

FOLLOWS = "equivalent|entails"
OPPOSED = "contradictory|contrary"
NEUTRAL = "entailed_by|subcontrary|independent"
UNRELATED = "subcontrary|independent"
FIVE = ["equivalent", "entails", "entailed_by", OPPOSED, UNRELATED]


@pytest.fixture
def take(home):
    """Take in a file of these lines, under a name that tells nothing."""

    def read(*lines, **options):
        (home / "file").write_text("\n".join(lines), encoding="utf-8")
        return take_in(home / "file", **options)

    return read


def gold(intake):
    return ["conflict" if pair.conflict else gold_of(pair.labels) for pair in intake.pairs]


def test_sick_gives_five_classes_and_sets_its_conflicts_aside(shared):
    intake = take_in(shared / "gold/sick/SICK_trial.txt")
    assert intake.about.classes == FIVE
    assert Counter(gold(intake)) == {
        "equivalent": 84,
        "entails": 59,
        OPPOSED: 71,
        UNRELATED: 255,
        "conflict": 26,
    }
    assert "Marelli" in intake.about.credit
    assert (intake.about.licence, intake.about.labelled_by) == ("CC BY-NC-SA 3.0", "people")


def test_the_two_rows_of_a_glue_pair_become_one(shared):
    intake = take_in(shared / "gold/glue-diagnostics/diagnostic.tsv")
    assert Counter(gold(intake)) == dict(zip(FIVE, [72, 55, 19, 73, 57], strict=True))
    assert (intake.about.both_ways, intake.pairs[0].rule) == (276, "logic")


@pytest.mark.parametrize("language", ["de", "fr", "en"])
def test_xnli_is_known_without_a_header_and_has_one_language(shared, language):
    intake = take_in(shared / f"gold/xnli/dev-{language}.tsv")
    assert Counter(gold(intake)) == {FOLLOWS: 830, NEUTRAL: 830, OPPOSED: 830}
    assert {pair.language for pair in intake.pairs} == {language}
    assert intake.about.licence == "CC BY-NC 4.0"


def test_neutral_in_med_leaves_contradiction_open(shared):
    intake = take_in(shared / "gold/med/MED.tsv")
    assert intake.about.classes == [FOLLOWS, f"entailed_by|{OPPOSED}|{UNRELATED}"]
    assert len(intake.pairs) + intake.about.both_ways + intake.about.repeats == 2570
    assert {"entails", "entailed_by"} < set(gold(intake))


@pytest.mark.parametrize(("option", "language"), [(None, "de"), ("en", "en")])
def test_every_fracas_problem_is_accounted_for(shared, option, language):
    intake = take_in(shared / "gold/fracas/fracas_german.xml", language=option)
    about = intake.about
    assert about.skipped == {"no defined answer": 3, "no hypothesis or premise": 2}
    assert len(intake.pairs) + about.both_ways + about.repeats == 173 - 5
    assert {pair.language for pair in intake.pairs} == {language}
    assert ("Pijetlovic" in about.credit) == (language == "de")


ENGLISH_FRACAS = """<?xml version="1.0" encoding="UTF-8"?>
<fracas-problems><comment class="section"> 7 TEMPORAL REFERENCE </comment>
<problem id="1" fracas_answer="no">
  <p idx="1"> The clock struck. </p><p idx="2">Then the   bell rang.</p>
  <q>Did the bell ring first?</q><h>The bell rang first.</h>
</problem></fracas-problems>"""


def test_the_premises_of_a_fracas_problem_are_one_sentence(take):
    intake = take(ENGLISH_FRACAS)
    [pair] = intake.pairs
    assert (pair.sentence, pair.rule) == (
        "The clock struck. Then the bell rang.",
        "temporal_reference",
    )
    assert (gold(intake), intake.about.licence) == ([OPPOSED], "CC BY 4.0")


def test_fracas_is_refused_in_a_language_that_it_lacks(take):
    with pytest.raises(InputError, match=r"no text in 'de'\. Give --language en"):
        take(ENGLISH_FRACAS, language="de")


def test_xml_entities_read_no_other_file(take, home):
    (home / "notes").write_text("kept apart")
    text = ENGLISH_FRACAS.replace(
        "<fracas-problems>", f'<!DOCTYPE x [<!ENTITY n SYSTEM "{home}/notes">]><fracas-problems>'
    )
    with pytest.raises(InputError, match="not XML"):
        take(text.replace("rang first.", "&n;"))


XNLI_RELEASE = [
    "language\tgold_label\tsentence1\tsentence2\tpromptID\tgenre",
    "de\tentailment\tEs schneit stark.\tEs schneit.\t1\tfiction",
    "fr\tentailment\tIl neige fort.\tIl neige.\t1\tfiction",
]


def test_the_full_xnli_release_needs_a_language(take):
    with pytest.raises(InputError, match="Choose one with --language: de, fr"):
        take(*XNLI_RELEASE)
    with pytest.raises(InputError, match="no pair in 'la', only in de, fr"):
        take(*XNLI_RELEASE, language="la")
    intake = take(*XNLI_RELEASE, language="fr")
    assert [pair.probe for pair in intake.pairs] == ["Il neige."]
    assert intake.about.skipped == {"in another language": 1}


@pytest.mark.parametrize(
    ("lines", "form", "label"),
    [
        (["premise\thypo\tlabel", "A\tB\tcontradictory"], "XNLI", OPPOSED),
        (["sentence\tprobe\tlabel", "A\tB\tcontradictory"], "the plain form", "contradictory"),
        (
            ["Premise,Hypothesis,Label", "A,B,Not entailment"],
            "the plain form",
            f"entailed_by|{OPPOSED}|{UNRELATED}",
        ),
        (["My pairs", "A, a;B, b;neutral"], "the plain form", NEUTRAL),
        (["A\tB\tneutral"], "the plain form", NEUTRAL),
        (
            ["sentence;probe;label", "A;B;Contrary | Entailed by"],
            "the plain form",
            "entailed_by|contrary",
        ),
        (["sentence_A\tsentence_B\tentailment_judgment", "A\tB\tENTAILMENT"], "SICK", FOLLOWS),
        (["sentence_A\tsentence_B\tentailment_label", "A\tB\tNEUTRAL"], "SICK", NEUTRAL),
        (
            [
                '{"sentence1": "A", "sentence2": "C", "gold_label": "-"}',
                '{"sentence1": "A", "sentence2": "B", "gold_label": "neutral"}',
            ],
            "three-way pairs in the columns of MultiNLI",
            NEUTRAL,
        ),
    ],
)
def test_a_label_means_what_it_means_in_its_form(take, lines, form, label):
    intake = take(*lines)
    assert (intake.about.form, gold(intake)) == (form, [label])
    assert bool(intake.about.credit) == (form in ("XNLI", "SICK"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,B,entials", "unknown label 'entials'. Is it entails?"),
        ("A,B,yes", "unknown label 'yes'. Write one of: equivalent, "),
        ("A,B,entails|", "unknown label ''"),
        ("A,B,", "label is empty"),
        (" ,B,entails", "sentence is empty"),
        ("A,B,entails,Deutsch", "unknown language 'Deutsch'"),
        ("A,B,entails,de,role_swap", "near_miss and mimics go together"),
        ("A,B,entails,de,trick,contrary", "unknown near_miss 'trick'"),
        ("A,B,entailment,de,role_swap,entails", "a near miss cannot mimic entails"),
    ],
)
def test_a_bad_row_is_named_by_its_line(take, row, message):
    with pytest.raises(InputError) as error:
        take("sentence,probe,label,language,near_miss,mimics", "C,D,contrary", "", row)
    assert f"line 4: {message}" in str(error.value)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["sentence,probe,label"], "no labelled pair"),
        (["sentence,probe,label", "A,B,entails", "B,A,entails"], "only pairs whose labels"),
        (["Satz,Probe,Urteil", "A,B,entails"], "line 1: neither a pair nor a header"),
        (["<PcGts/>"], "XML, but not FraCaS"),
    ],
)
def test_a_file_without_gold_is_refused(take, lines, message):
    with pytest.raises(InputError, match=message):
        take(*lines)


def test_the_account_names_conflicts_and_repeats(take):
    rows = ["A,B,entails", "A,B,entails", "C,D,contrary", "C,D,independent"]
    lines = [" ".join(line.split()) for line in account(take("sentence,probe,label", *rows))]
    assert "1 with labels that conflict, kept but not scored (line 4)" in lines
    assert "2 repeated judgements folded in" in lines
