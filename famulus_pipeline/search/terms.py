"""Search terms under which old and new spellings, inflections and compounds meet."""

import polars as pl

from famulus_pipeline.words.spelling import fold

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
    distinct = words["word"].unique()
    plain = distinct.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\p{Mn}|\s", "")
    # As one text, since a call for each word would take longer than the fold.
    spelt = fold("\n".join(plain), "sound").split("\n")[: len(plain)]
    word = pl.col("spelt")
    vocabulary = (
        pl.DataFrame({"word": distinct, "spelt": pl.Series(spelt, dtype=pl.String)})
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
