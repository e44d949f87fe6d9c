"""The Aussage pre-filter: why a sentence is not something that can be true or false.

It goes by form alone. Whether a statement makes sense by itself is left to the generator.
"""

import polars as pl

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.lexicon import known_languages, words

LONGEST = 1200
"""Characters. Past this, a "sentence" is several whose stops were lost."""

_READING, _SPACED, _LANGUAGE = pl.col("reading"), pl.col("spaced"), pl.col("language")
_CLOSING = r"""[)\]"'“”‘’«»›‹$\\ ]*\z"""
_OPENING = r"""\A[(\["'„“‘‚«»›‹ ]*"""
_UNREADABLE = rf"[\x{{fffd}}\x{{e000}}-\x{{f8ff}}{page.GAP}]|\[\?+\]|\[(?:illegible|unleserlich)\]"
_GERMAN_SUBJECTS = ("ich", "er", "es", "wir", "man", "sich")


def why_dropped(sentences: pl.DataFrame) -> pl.Series:
    """The reason for each sentence, or null for a statement.

    The frame has ``id``, ``document``, ``role``, ``marked``, ``reading``, ``spaced`` and
    ``language``, and holds whole documents.
    """
    measured = sentences.with_columns(
        words=_READING.str.count_matches(" ", literal=True) + 1,
        has_verb=_SPACED.str.contains_any([f" {verb} " for verb in words("verbs")]),
        has_formula=pl.col("marked").str.contains_any(["$", "\\", page.MATH]),
        starts_low=_READING.str.contains(_OPENING + r"\p{Ll}"),
    )
    by_form = _first_reason(
        {
            "question": _READING.str.contains(rf"\?[!?.]*{_CLOSING}"),
            "command": _is_command(),
            "exclamation": _READING.str.contains(rf"!{_CLOSING}"),
            "debris": _READING.str.contains(_UNREADABLE) | pl.col("marked").str.contains(page.GAP),
            "fragment": _is_cut() | (pl.col("words") < 2) | pl.col("no_predicate"),
            "list": _is_reference(),
            "too long": _READING.str.len_chars() > LONGEST,
        }
    )
    role = pl.when(pl.col("role") != page.TEXT).then("role")
    judged = measured.with_columns(no_predicate=_lacks_predicate(measured)).with_columns(
        dropped=pl.coalesce(role, by_form)
    )
    in_context = _first_reason({"list": _stands_in_list(), "repeated": _is_repeated()})
    return judged.select(pl.coalesce("dropped", in_context)).to_series()


def _first_reason(tests: dict[str, pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(test).then(pl.lit(reason)) for reason, test in tests.items())


def _is_command() -> pl.Expr:
    first = _SPACED.str.head(24).str.strip_chars_start().str.split(" ").list.first()
    listed = pl.concat_str(_LANGUAGE, first).is_in(
        [code + word for code in known_languages() for word in words("commands", code)]
    )
    start = _READING.str.head(32)
    german = start.str.contains(
        r"\A(?:Man (?:[a-zäöüß]+[^t ]e|[a-z]+(?:acht|halt|richt|schütt)e) |[A-Z][a-zäöüß]+en (?:Sie|wir) |Es sei )"
    ) & ~start.str.contains(
        r"\AMan (?:w[uü]rde|habe|wäre|könne|müsse)|\A(?:Haben|Wollen|Können|Denen) "
    )
    french = start.str.contains(r"\A\p{Lu}\p{Ll}{2,}ez\b") & ~start.str.starts_with("Assez")
    # "Setzen wir a für b, so folgt …" is a conditional.
    conditional = _READING.str.contains_any([", so ", ", dann "])
    return (listed | ((_LANGUAGE == "de") & german) | ((_LANGUAGE == "fr") & french)) & ~conditional


def _is_cut() -> pl.Expr:
    """It lacks its beginning or its end."""
    # Editions of classical Latin start sentences in lower case, and end some with a colon.
    caseless = (pl.col("starts_low").mean().over("document") > 0.5) & (_LANGUAGE == "la")
    caseless &= pl.len().over("document") >= 5
    begins = _READING.str.contains(_OPENING + r"[\p{Lu}\d$\\]")
    begins |= pl.col("marked").str.starts_with(page.MATH) | (caseless & pl.col("starts_low"))
    end = _READING.str.tail(8)
    ends = end.str.contains(rf"[^.]\.{_CLOSING}") | (caseless & end.str.contains(r"[:;]\z"))
    return ~begins | ~ends | (_READING.str.contains(r"\([^)]*\z") & ~pl.col("has_formula"))


def _is_reference() -> pl.Expr:
    """It is mostly numbers and abbreviations, as an entry of a catalogue or a citation is."""
    marks = _READING.str.count_matches(r"[0-9]+[.,]?(?: |\z)|\. ")
    share = pl.when("has_verb").then(0.5).otherwise(0.3)
    return ~pl.col("has_formula") & (marks >= 3) & (marks > share * pl.col("words"))


def _lacks_predicate(sentences: pl.DataFrame) -> pl.Series:
    """No word of it can be a finite verb. Only short or doubtful sentences are looked at."""
    relative_only = (
        (_LANGUAGE == "de") & (pl.col("words") < 16) & _READING.str.contains(", ", literal=True)
    )
    doubtful = (
        sentences.select("reading", "language", "words", "has_verb")
        .with_row_index()
        .filter((~pl.col("has_verb") & (pl.col("words") < 40)) | relative_only)
    )
    small = words("function", "de").difference(_GERMAN_SUBJECTS)
    german = (
        _READING.str.replace(r", (?:\w+ )?(?:welche[mnrs]?|die|der|das|dessen|deren) [^,]*\z", "")
        .str.replace_all(" ", "  ", literal=True)
        .str.replace_many({f" {word} ": " · " for word in small})
        # Adjectives: by their suffix, or between an article and a noun.
        .str.replace_all(
            r" [a-zäöüß]+(?:lich|isch|ig|end)e[mnrs]?  \p{Lu}|(?:·|,|\A\w+e[mnrs]?,)(?:  [a-zäöüß]+e[mnrs]?,?)+  \p{Lu}",
            " X",
        )
        .str.contains(r" [a-zäöüß]{2,}(?:[ ,;:]|\.\W*\z)|\A(?:Ich|Er|Es|Wir|Man|Sie) ")
    )
    latin = _READING.str.contains(
        r"(?:t|tur|mus|mur|o|or|[uvxs]i|ere|ris|rim|bam|as|es)(?:que)?(?:[ ,;:.]|\z)"
    )
    other = _READING.str.contains(r" \p{Ll}{2,}(?:[ ,;:]|\.\W*\z)") & (pl.col("words") > 2)
    found = (
        pl.when(_LANGUAGE == "de")
        .then(german)
        .when(_LANGUAGE == "la")
        .then(latin & (pl.col("words") > 2))
        .otherwise(other)
    )
    lacking = doubtful.filter(~found)["index"]
    return pl.int_range(len(sentences), eager=True, dtype=pl.UInt32).is_in(lacking.implode())


def _stands_in_list() -> pl.Expr:
    """It has no sure verb, and most of its neighbours are scraps: a title among titles."""
    scrap = pl.col("dropped").is_in(["fragment", "list", page.HEADING]).fill_null(False)
    around = scrap.cast(pl.Float32).rolling_mean(11, center=True).over("document")
    return (around > 0.5) & ~pl.col("has_verb")


def _is_repeated() -> pl.Expr:
    return ~pl.when(pl.col("dropped").is_null()).then("id").is_first_distinct()
