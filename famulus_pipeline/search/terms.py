"""Search terms under which old and new spellings, inflections and compounds meet."""

import polars as pl

#: In order. The result need not be a word, only the same for Theyl and Teil, or vnnd and und.
_SPELLINGS = [
    (r"\p{Mn}", ""),
    ("ß", "s"),
    ("æ", "ae"),
    ("œ", "oe"),
    ("[jy]", "i"),
    ("v", "u"),
    ("ph", "f"),
    ("th|dt", "t"),
    ("c([ei])", "z$1"),
    ("c", "k"),
    ("tz", "z"),
    ("([aou])e", "$1"),
    ("ie", "i"),
    ("([aeiou])h", "$1"),
]
_DOUBLES = {letter * 2: letter for letter in "abdefgiklmnoprstuz"}
_ROOT, _STEM = 4, 6


def terms_of(texts: pl.Series) -> pl.DataFrame:
    """The distinct ``term``s of each text, with its ``row``.

    A word gives its first four letters, its first six, and if it is longer its last six, which
    are the head of a German compound. So no language needs a stemmer of its own.
    """
    words = (
        texts.str.extract_all(r"[\p{L}\p{M}\p{N}]+")
        .to_frame("word")
        .with_row_index("row")
        .explode("word")
        .drop_nulls()
    )
    spelt = pl.col("word").str.normalize("NFKD").str.to_lowercase()
    for old, new in _SPELLINGS:
        spelt = spelt.str.replace_all(old, new)
    word = pl.col("spelt")
    vocabulary = (
        words.select(pl.col("word").unique())
        .with_columns(spelt=spelt.str.replace_many(_DOUBLES))
        .select(
            "word",
            term=pl.concat_list(
                word.str.head(_ROOT),
                word.str.head(_STEM) + "*",
                pl.when(word.str.len_chars() > _STEM).then("*" + word.str.tail(_STEM)),
            ),
        )
        .explode("term")
        .drop_nulls()
    )
    return words.join(vocabulary, on="word").select("row", "term").unique()
