"""The public sets that come as tables: SICK, the GLUE diagnostics, XNLI and MED."""

from collections import Counter
from collections.abc import Sequence

from famulus_pipeline.gold.imports.pair import (
    CONTRADICTION,
    ENTAILMENT,
    NEUTRAL,
    NOT_ENTAILMENT,
    Pair,
    Source,
    labels_named,
    language_of,
    pair_in,
)
from famulus_pipeline.project.rows import Row, keyword

SICK = ("sentence_a", "sentence_b", "entailment_ab", "entailment_ba")
SICK_SEMEVAL = ("sentence_a", "sentence_b", "entailment_judgment")
GLUE = ("premise", "hypothesis", "label", "lexical_semantics", "predicate_argument_structure")
SICK_ONE_WAY = ("sentence_a", "sentence_b", "entailment_label")
XNLI_TRAINING = ("premise", "hypo", "label")
MULTINLI = ("sentence1", "sentence2", "gold_label")

THREE_WAY = {"entailment": ENTAILMENT, "neutral": NEUTRAL, "contradiction": CONTRADICTION}
_SICK_VERBS = {"entails": ENTAILMENT, "neutral": NEUTRAL, "contradicts": CONTRADICTION}
_GLUE_CATEGORIES = ("lexical_semantics", "predicate_argument_structure", "logic", "knowledge")


def sick(rows: Sequence[Row], layout: Sequence[str]) -> Source:
    """The full release, with a label each way, or the SemEval files, with one."""
    forth = {f"a_{verb}_b": labels for verb, labels in _SICK_VERBS.items()}
    back = {f"b_{verb}_a": labels for verb, labels in _SICK_VERBS.items()}
    pairs = []
    for row in rows:
        pairs.append(_pair(row, layout, forth if layout == SICK else THREE_WAY, "en"))
        if layout == SICK:
            pairs.append(_pair(row, (layout[1], layout[0], layout[3]), back, "en"))
    credit = (
        "SICK: Marco Marelli, Stefano Menini, Marco Baroni, Luisa Bentivogli, Raffaella Bernardi "
        "and Roberto Zamparelli (LREC 2014), with labels by crowd workers"
    )
    return Source("SICK", pairs, credit, "CC BY-NC-SA 3.0", "people")


def glue(rows: Sequence[Row], layout: Sequence[str]) -> Source:
    """Each direction of a pair is a row. The rule is the kinds of phenomenon that are tagged."""
    rules = ("+".join(filter(row.text, _GLUE_CATEGORIES)) for row in rows)
    pairs = [_pair(r, layout, THREE_WAY, "en", rule) for r, rule in zip(rows, rules, strict=True)]
    credit = (
        "GLUE diagnostics: Alex Wang, Amanpreet Singh, Julian Michael, Felix Hill, Omer Levy and "
        "Samuel R. Bowman (ICLR 2019)"
    )
    return Source("GLUE diagnostics", pairs, credit, "none stated by the authors", "people")


def xnli(rows: Sequence[Row], layout: Sequence[str]) -> Source:
    """One direction of each pair, in one language or in fifteen."""
    # The training files say "contradictory" for the three-way label, not for our relation.
    words = THREE_WAY | {"contradictory": CONTRADICTION}
    pairs = [_pair(row, layout, words) for row in rows]
    credit = (
        "XNLI: Alexis Conneau, Ruty Rinott, Guillaume Lample, Adina Williams, Samuel R. Bowman, "
        "Holger Schwenk and Veselin Stoyanov (EMNLP 2018), with crowd workers and translators; "
        "labelled in English"
    )
    return Source("XNLI", pairs, credit, "CC BY-NC 4.0", "people", one_language=True)


def med(rows: Sequence[Row], layout: Sequence[str]) -> Source:
    """Two labels only: its "neutral" includes contradiction. The rule is the monotonicity."""
    words = {"entailment": ENTAILMENT, "neutral": NOT_ENTAILMENT}
    pairs = [_pair(row, layout, words, "en", _monotonicity(row)) for row in rows]
    credit = (
        "MED: Hitomi Yanaka, Koji Mineshima, Daisuke Bekki, Kentaro Inui, Satoshi Sekine, Lasha "
        "Abzianidze and Johan Bos (BlackboxNLP 2019), with crowd workers and the linguists quoted"
    )
    return Source("MED", pairs, credit, "CC BY-SA 4.0", "people")


def multinli_columns(rows: Sequence[Row], layout: Sequence[str]) -> Source:
    """MED, XNLI's own release, or another set that has the columns of MultiNLI."""
    if any(map(_monotonicity, rows)):
        return med(rows, layout)
    if any("language" in row.values and "promptid" in row.values for row in rows):
        return xnli(rows, layout)
    pairs = [_pair(row, layout, THREE_WAY) for row in rows if row.text(layout[2]) != "-"]
    skipped = +Counter({"no label that most labellers chose": len(rows) - len(pairs)})
    return Source("three-way pairs in the columns of MultiNLI", pairs, skipped=skipped)


def looks_like_xnli(rows: Sequence[Row]) -> bool:
    """Whether a table without a header is XNLI, which gives a premise once with each label."""
    labels: dict[str, set[str]] = {}
    for row in rows:
        labels.setdefault(row.text("sentence"), set()).add(keyword(row.text("label")))
    complete = sum(found == THREE_WAY.keys() for found in labels.values())
    return complete > 1 and complete >= len(labels) / 2


def _pair(
    row: Row,
    columns: Sequence[str],
    words: dict[str, frozenset[str]],
    language: str = "",
    rule: str = "",
) -> Pair:
    labels = labels_named(row, columns[2], words)
    return pair_in(row, columns, labels, language or language_of(row), rule)


def _monotonicity(row: Row) -> str:
    return next((tag for tag in row.text("genre").split(":") if tag.endswith("_monotone")), "")
