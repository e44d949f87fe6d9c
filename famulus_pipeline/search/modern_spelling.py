"""Old print in the spelling that the local models have learnt. Nobody else sees the result."""

import polars as pl

#: For each language, patterns and their replacements, in order.
_CHANGES = {
    "la": {
        "ã": "am",
        "ẽ": "em",
        "ũ": "um",
        "õ": "on",
        "q[;ꝫ]": "que",
        "ß": "ss",
        "qv": "qu",
        "&": "et",
        "j": "i",
        "[àáâ]": "a",
        "[èéêë]": "e",
        "[ìíî]": "i",
        "[òóô]": "o",
        "[ùúû]": "u",
        r"v([^aeiou])": "u$1",
        r"V([b-df-hk-tx])": "U$1",
        r"(\b|[aeio])u([aeiou])": "${1}v$2",
    },
    "de": {
        r"\bvnn?d\b": "und",
        r"\bv([bmnr])": "u$1",
        r"\bV([bhmnr])": "U$1",
        "ey": "ei",
        r"\bjh": "ih",
    },
    "fr": {"&": "et", r"(\w\w)oient\b": "${1}aient"},
}


def modernised(sentences: pl.DataFrame, column: str = "reading") -> list[str]:
    """The texts in this column, each changed by the rules of its row's ``language``.

    >>> modernised(pl.DataFrame({"reading": ["Vt uiri & ciues"], "language": ["la"]}))
    ['Ut viri et cives']
    """
    versions = []
    for language, changes in _CHANGES.items():
        changed: pl.Expr = pl.when(pl.col("language") == language).then(column)
        for pattern, replacement in changes.items():
            changed = changed.str.replace_all(pattern, replacement)
        versions.append(changed)
    return sentences.select(pl.coalesce(*versions, column)).to_series().to_list()
