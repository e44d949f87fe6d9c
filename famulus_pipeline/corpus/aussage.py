"""The Aussage pre-filter: why a sentence is not something that can be true or false.

It goes by form alone. Whether a statement makes sense by itself is left to the generator.
"""

import polars as pl

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.flow import AFTER_GAP
from famulus_pipeline.corpus.predicates import has_listed_verb, lacks_predicate
from famulus_pipeline.words.lists import known_languages, words

LONGEST = 1500
"""Characters. Past this, a "sentence" is several whose stops were lost."""

_READING, _SPACED, _LANGUAGE = pl.col("reading"), pl.col("spaced"), pl.col("language")
_CLOSING = r"""[)\]"'“”‘’«»›‹$\\ ]*\z"""
_OPENING = r"""\A[(\["'„“‘‚«»›‹ ]*"""
_UNREADABLE = (
    r"[\x{fffd}\x{e000}-\x{f8ff}]|\[(?:\?+|\.\.\.|…)\]"
    r"|\[(?:illegible|unleserlich)\]|〈[^〉]*(?:◊|…|alphabet)"
)
# A stop after a whole word that ended no sentence: lines are mixed up or lost.
_RUN_TOGETHER = r"[a-z]{3}\.[A-Z][a-z]|[a-z]{3}(?:en|ed|us|um|ion)\. [a-z]|\. \. [a-z]"
_NOISE = r"[#|~{}■□•¦@]| [\^_][^\p{L}]|[\^_] |[a-z][0-9%][a-z]|[bcdfghjklmnpqrstwxz]{9}"
# "Man nehme", "Sehen Sie", "Nehmen wir an", "Es sei".
_GERMAN_ORDER = (
    r"\A(?:Man (?:[a-zäöüß]+[^t ]e|[a-z]+(?:acht|halt|richt|schütt)e)"
    r"|[A-Z][a-zäöüß]+en (?:Sie|wir)|Es se[iy]) "
)
_GERMAN_RECIPE = r"\A[^,]* [a-zäöüß]{2,}[^td ]e man "
_GERMAN_NO_ORDER = r"\A(?:Man (?:w[uü]rde|habe|wäre|könne|müsse)|Haben|Wollen|Können|Denen) "
# Without a comma, a German clause that starts like this has no main clause.
_SIDE_CLAUSE_ALONE = r"\A(?:Da(?:ß|ss)|Wenn|Weil|Ob|Obgleich|Obwohl) [^,;:]*\z"
# The split fell into a citation or a numbered list.
_ODD_START, _ODD_END = r"\A\d+\. \p{Ll}", r"(?:[,;]|§\.?) \d+\.\z"


def why_dropped(sentences: pl.DataFrame) -> pl.Series:
    """The reason for each sentence, or null for a statement.

    The frame has ``document``, ``position``, ``role``, ``marked``, ``reading``,
    ``spaced`` and ``language``.
    """
    measured = sentences.with_columns(
        words=_READING.str.count_matches(" ", literal=True) + 1,
        has_verb=has_listed_verb(),
        has_formula=pl.col("marked").str.contains_any(["$", "\\", page.MATH]),
        starts_low=_READING.str.contains(_OPENING + r"\p{Ll}"),
    )
    by_form = _first_reason(
        {
            "question": _READING.str.contains(rf"\?[!?.]*{_CLOSING}|\A[^(\"„“«»$]*\? "),
            "command": _is_command(),
            "exclamation": _READING.str.contains(rf"!{_CLOSING}"),
            "debris": _is_debris(),
            "list": _is_reference(),
            "fragment": _is_cut() | (pl.col("words") < 2) | pl.col("no_predicate"),
            "too long": _READING.str.len_chars() > LONGEST,
        }
    )
    role = pl.when(~pl.col("role").is_in([page.TEXT, AFTER_GAP])).then("role")
    judged = measured.with_columns(no_predicate=lacks_predicate(measured)).with_columns(
        dropped=pl.coalesce(role, by_form)
    )
    in_context = _first_reason({"list": _stands_in_list()})
    return judged.select(pl.coalesce("dropped", in_context)).to_series()


def why_repeated() -> pl.Expr:
    """``repeated`` for a statement whose ``id`` an earlier statement has."""
    statement = pl.when(pl.col("dropped").is_null()).then("id")
    return _first_reason({"repeated": ~statement.is_first_distinct()})


def _first_reason(tests: dict[str, pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(test).then(pl.lit(reason)) for reason, test in tests.items())


def _is_command() -> pl.Expr:
    first = _SPACED.str.head(24).str.strip_chars_start().str.split(" ").list.first()
    listed = pl.concat_str(_LANGUAGE, first).is_in(
        [code + word for code in known_languages() for word in words("commands", code)]
    )
    start = _READING.str.head(32)
    german = start.str.contains(_GERMAN_ORDER) & ~start.str.contains(_GERMAN_NO_ORDER)
    french = start.str.contains(r"\A\p{Lu}\p{Ll}{2,}ez\b") & ~start.str.starts_with("Assez")
    german |= _READING.str.contains(_GERMAN_RECIPE)
    # "Setzen wir a für b, so folgt …" is a conditional.
    conditional = _READING.str.contains(", (?:so [^d]|so d[^a]|dann )")
    return (listed | ((_LANGUAGE == "de") & german) | ((_LANGUAGE == "fr") & french)) & ~conditional


def _is_debris() -> pl.Expr:
    """It has an unreadable place, or signs that OCR makes of specks and ornaments."""
    noisy = (_READING.str.count_matches(_NOISE) > 1) | _READING.str.contains(_RUN_TOGETHER)
    noisy &= ~pl.col("has_formula")
    return pl.col("marked").str.contains(page.GAP) | _READING.str.contains(_UNREADABLE) | noisy


def _is_cut() -> pl.Expr:
    """It lacks its beginning or its end."""
    # Editions of classical Latin start sentences in lower case, and end some with a colon.
    caseless = (pl.col("starts_low").mean().over("document") > 0.5) & (_LANGUAGE == "la")
    caseless &= pl.len().over("document") >= 5
    begins = _READING.str.contains(_OPENING + r"[\p{Lu}\d$\\]")
    begins |= pl.col("marked").str.starts_with(page.MATH) | (caseless & pl.col("starts_low"))
    end = _READING.str.tail(8)
    ends = end.str.contains(rf"[^.]\.{_CLOSING}") | (caseless & end.str.contains(r"[:;]\z"))
    unclosed = _READING.str.contains(r"\([^)]*\z") & ~pl.col("has_formula")
    # In German a capital letter shows no beginning: it may be that of a noun.
    begins &= (pl.col("role") != AFTER_GAP) | (_LANGUAGE != "de")
    odd = _READING.str.contains(_ODD_START) | end.str.contains(_ODD_END)
    return (
        ~begins | ~ends | unclosed | odd | _READING.str.contains(_SIDE_CLAUSE_ALONE) | _ends_early()
    )


def _ends_early() -> pl.Expr:
    """It stops at a word that no list knows as an abbreviation, and a citation goes on."""
    goes_on = _READING.shift(-1).str.contains(_ODD_START) & (pl.col("position").shift(-1) > 0)
    return goes_on.fill_null(False)


def _is_reference() -> pl.Expr:
    """It is mostly numbers and abbreviations, as an entry of a catalogue or a citation is."""
    marks = _READING.str.count_matches(r"[0-9]+[.,]?(?: |\z)|\. ")
    share = pl.when("has_verb").then(0.5).otherwise(0.3)
    return ~pl.col("has_formula") & (marks >= 3) & (marks > share * pl.col("words"))


def _stands_in_list() -> pl.Expr:
    """It is a title among titles: many of its neighbours are scraps."""
    scrap = pl.col("dropped").is_in(["fragment", "list"]).fill_null(False)
    around = scrap.cast(pl.Float32).rolling_mean(11, center=True).over("document")
    return (around > pl.when("has_verb").then(0.75).otherwise(0.3)) & (pl.col("words") < 60)
