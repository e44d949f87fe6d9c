"""Whether a sentence has a main verb, as far as word lists and endings can tell."""

import polars as pl

from famulus_pipeline.words.lists import known_languages, words

_READING, _LANGUAGE = pl.col("reading"), pl.col("language")
_LOW_WORD = r" \p{Ll}{2,}(?:[ ,;:]|\.\W*\z)"
_LATIN_VERB = (
    r"\p{L}(?:[aeilnrs]t|tur|mus|mur|[ai][uv]i|xi|[bv]am|[ae]b(?:o|or|is|as)|[ai]stis?|[uv]ere"
    r"|[bu]eri[ms]|[aei]mini)(?:que|ne|ve)?[ ,;:.?]"
)
# The second person ends as nouns do, and "est" is often left out. But a title has none of these.
_LATIN_CLAUSE = (
    r"(?i:\b(?:non|nihil|nil|nemo|nec|neque|haud|enim|nam|autem|ergo|igitur|itaque|tamen|quidem|sed"
    r"|semper|n[uv][mn]quam|si|nisi|quia|ego|tu|nos|vos|mihi|tibi)\b)"
)
_LATIN_TITLE = r"\A(?:De|DE|Caput|Liber) "

_SUBJECTS = ("ich", "er", "es", "wir", "man", "sich")
# The usual cases, told cheaply: before any comma, a sure verb, or a noun and a likely one.
_GERMAN_VERB = (
    r"\A[^,]*(?: (?:ist|sind|wird|werden|war|hat|haben|kann|muß|wurde)[ ,.]"
    r"| [A-ZÄÖÜ][a-zäöüß]+ [a-zäöüß]{4,}te? )"
)
_GERMAN_SIDE_CLAUSE = (
    r", (?:(?:an|auf|aus|bei|durch|für|in|mit|nach|und|unter|von|zu) )?"
    r"(?:welche[mnrs]?|die|der|das|dessen|deren|wo\w*|wie|um|daß|dass) [^,;:]*"
)
_GERMAN_NO_VERB = "|".join(
    [
        r" [a-zäöüß]+(?:lich|isch|end)e[mnrs]?  \p{Lu}",
        r"(?:·|\A(?:Der|Die|Das|Eine?))(?:  [a-zäöüß]+e[mnrs]?,?)+  \p{Lu}",
        r" [a-zäöüß]+(?:isch(?:en)?|e[mr]|[^i]es|ig|lich|end)\b",
        r" zu  [a-zäöüß]+n\b",
    ]
)


def has_listed_verb() -> pl.Expr:
    """It has one of its language's commonest verbs, or a German subject pronoun."""
    signs = {code: words("verbs", code) for code in known_languages()}
    signs["de"] |= frozenset(_SUBJECTS)
    return pl.coalesce(
        pl.when(code == _LANGUAGE).then("spaced").str.contains_any([f" {verb} " for verb in verbs])
        for code, verbs in signs.items()
    ).fill_null(False)


def lacks_predicate(sentences: pl.DataFrame) -> pl.Series:
    """For rows with ``reading``, ``language`` and ``has_verb``: no word can be the main verb."""
    rows = sentences.select("reading", "language", "has_verb").with_row_index()
    # In German the listed verb may be that of a relative clause.
    german = rows.filter(_LANGUAGE == "de").filter(~_READING.str.contains(_GERMAN_VERB))
    others = rows.filter(_LANGUAGE != "de", ~pl.col("has_verb"))
    lacking = pl.concat(
        [
            german.filter(~_has_german_verb()),
            others.filter(_LANGUAGE == "la").filter(~_is_latin_clause()),
            others.filter(_LANGUAGE != "la").filter(~_READING.str.contains(_LOW_WORD)),
        ]
    )
    return pl.repeat(False, len(sentences), eager=True).scatter(lacking["index"], True)


def _is_latin_clause() -> pl.Expr:
    by_small_words = _READING.str.contains(_LATIN_CLAUSE) & ~_READING.str.contains(_LATIN_TITLE)
    return _READING.str.contains(_LATIN_VERB) | by_small_words


def _has_german_verb() -> pl.Expr:
    """Nouns have capitals, so a verb is what remains without small words and adjectives."""
    small = words("function", "de").difference(_SUBJECTS, ["zu"])
    blanks = {f" {word} ": " · " if word in words("determiners") else " _ " for word in small}
    return (
        _READING.str.head(300)
        .str.replace_all(_GERMAN_SIDE_CLAUSE, "")
        # Each word gets a space of its own on both sides.
        .str.replace_all(" ", "  ", literal=True)
        .str.replace_many(blanks)
        .str.replace_all(_GERMAN_NO_VERB, " X")
        .str.replace_all(" zu ", "", literal=True)
        .str.contains(rf"{_LOW_WORD}| \p{{Ll}}{{3,}}\z|\A(?:Ich|Er|Es|Wir|Man|Sie) ")
    ) | (_READING.str.len_chars() > 300) & pl.col("has_verb")
