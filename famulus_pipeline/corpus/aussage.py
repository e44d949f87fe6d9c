"""The Aussage pre-filter: why a sentence is not something that can be true or false.

It goes by form alone. Whether a statement makes sense by itself is left to the generator.
"""

import polars as pl

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.lexicon import known_languages, words

LONGEST = 1500
"""Characters. Past this, a "sentence" is several whose stops were lost."""

_READING, _SPACED, _LANGUAGE = pl.col("reading"), pl.col("spaced"), pl.col("language")
_CLOSING = r"""[)\]"'“”‘’«»›‹$\\ ]*\z"""
_OPENING = r"""\A[(\["'„“‘‚«»›‹ ]*"""
_UNREADABLE = r"[\x{fffd}\x{e000}-\x{f8ff}]|\[\?+\]|\[(?:illegible|unleserlich)\]"
_NOISE = r"[#|~^{}_■□▪•¦@]|[a-z][0-9%][a-z]|[bcdfghjklmnpqrstwxz]{9}"
# "Man nehme", "Sehen Sie", "Nehmen wir an", "Es sei".
_GERMAN_ORDER = (
    r"\A(?:Man (?:[a-zäöüß]+[^t ]e|[a-z]+(?:acht|halt|richt|schütt)e)"
    r"|[A-Z][a-zäöüß]+en (?:Sie|wir)|Es se[iy]) "
)
_GERMAN_NO_ORDER = r"\A(?:Man (?:w[uü]rde|habe|wäre|könne|müsse)|Haben|Wollen|Können|Denen) "
_LOW_WORD = r" \p{Ll}{2,}(?:[ ,;:]|\.\W*\z)"
_LATIN_VERB = r"\p{Ll}(?:t|tur|mus|mur|o|or|[uvxs]i|ere|ris|rim|bam|as|es)(?:que)?[ ,;:.]"
# The usual case, told cheaply: before any comma, a noun and then a word that ends like a verb.
_GERMAN_VERB = r"\A[^,]* [A-ZÄÖÜ][a-zäöüß]+ [a-zäöüß]{4,}te? "
_GERMAN_RELATIVE = r", (?:[a-zü]+ )?(?:welche[mnrs]?|die|der|das|dessen|deren) [^,]*\z"
_GERMAN_ADJECTIVE = (
    r" [a-zäöüß]+(?:lich|isch|end)e[mnrs]?  \p{Lu}"
    r"|(?:·|\A(?:Der|Die|Das|Eine?))(?:  [a-zäöüß]+e[mnrs]?,?)+  \p{Lu}"
    r"| [a-zäöüß]+(?:ischen?|e[ms]|ige[rs])\b"
)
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
            "debris": _is_debris(),
            "list": _is_reference(),
            "fragment": _is_cut() | (pl.col("words") < 2) | pl.col("no_predicate"),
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
    german = start.str.contains(_GERMAN_ORDER) & ~start.str.contains(_GERMAN_NO_ORDER)
    french = start.str.contains(r"\A\p{Lu}\p{Ll}{2,}ez\b") & ~start.str.starts_with("Assez")
    # "Setzen wir a für b, so folgt …" is a conditional.
    conditional = _READING.str.contains(", (?:so [^d]|so d[^a]|dann )")
    return (listed | ((_LANGUAGE == "de") & german) | ((_LANGUAGE == "fr") & french)) & ~conditional


def _is_debris() -> pl.Expr:
    """It has an unreadable place, or signs that OCR makes of specks and ornaments."""
    noisy = (_READING.str.count_matches(_NOISE) > 1) & ~pl.col("has_formula")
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
    return ~begins | ~ends | (_READING.str.contains(r"\([^)]*\z") & ~pl.col("has_formula"))


def _is_reference() -> pl.Expr:
    """It is mostly numbers and abbreviations, as an entry of a catalogue or a citation is."""
    marks = _READING.str.count_matches(r"[0-9]+[.,]?(?: |\z)|\. ")
    share = pl.when("has_verb").then(0.5).otherwise(0.3)
    return ~pl.col("has_formula") & (marks >= 3) & (marks > share * pl.col("words"))


def _lacks_predicate(sentences: pl.DataFrame) -> pl.Series:
    """No word of it can be the verb of a main clause. Long sentences are given the benefit."""
    short_german = (_LANGUAGE == "de") & (pl.col("words") < 16)
    doubtful = (~pl.col("has_verb") & (pl.col("words") < 40)) | (
        short_german & _READING.str.contains_any([", d", " welche"])
    )
    rows = (
        sentences.select("reading", "language", doubtful=doubtful)
        .with_row_index()
        .filter("doubtful")
    )
    lacking = pl.concat(
        [
            rows.filter(_LANGUAGE == "de", ~_READING.str.contains(_GERMAN_VERB)).filter(
                ~_has_german_verb()
            ),
            rows.filter(_LANGUAGE == "la").filter(~_READING.str.contains(_LATIN_VERB)),
            rows.filter(~_LANGUAGE.is_in(["de", "la"])).filter(~_READING.str.contains(_LOW_WORD)),
        ]
    )
    return pl.repeat(False, len(sentences), eager=True).scatter(lacking["index"], True)


def _has_german_verb() -> pl.Expr:
    """Nouns have capitals, so a verb is what remains without small words and adjectives."""
    small = words("function", "de").difference(_GERMAN_SUBJECTS)
    blanks = {f" {word} ": " · " if word in words("determiners") else " _ " for word in small}
    return (
        _READING.str.replace(_GERMAN_RELATIVE, "")
        # Each word gets a space of its own on both sides.
        .str.replace_all(" ", "  ", literal=True)
        .str.replace_many(blanks)
        .str.replace_all(_GERMAN_ADJECTIVE, " X")
        .str.contains(rf"{_LOW_WORD}|\A(?:Ich|Er|Es|Wir|Man|Sie) ")
    )


def _stands_in_list() -> pl.Expr:
    """It has no sure verb, and most of its neighbours are scraps: a title among titles."""
    scrap = pl.col("dropped").is_in(["fragment", "list"]).fill_null(False)
    around = scrap.cast(pl.Float32).rolling_mean(11, center=True).over("document")
    return (around > 0.5) & ~pl.col("has_verb") & (pl.col("words") < 16)


def _is_repeated() -> pl.Expr:
    return ~pl.when(pl.col("dropped").is_null()).then("id").is_first_distinct()
