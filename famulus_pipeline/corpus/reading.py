"""The reading of a sentence: its text as a classifier should see it.

Spelling stays as it is. Only what belongs to the type and the line goes.
"""

import polars as pl

from famulus_pipeline.corpus.page import END_MATH, END_MUTE, HYPHENS, MARKS, MATH, MUTE

_JOINING = ("und", "vnd", "vnnd", "oder", "bzw.", "u.", "sowie", "and", "or")
_LETTERS = {
    "ſ": "s", "ẜ": "s", "ꝛ": "r", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl",
    "ﬅ": "st", "ﬆ": "st", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ĳ": "ij",
    # A small e above a vowel is the older umlaut.
    "aͤ": "ä", "oͤ": "ö", "uͤ": "ü", "Aͤ": "Ä", "Oͤ": "Ö", "Uͤ": "Ü",
    # Ligatures in the private-use code points of MUFI and IMPACT.
    "\ueada": "st", "\ueba2": "si", "\ueba3": "sl", "\ueba6": "ss", "\ueba7": "ssi",
    "\ueec4": "ck", "\ueec5": "ct", "\ueedc": "tz", "\uf4f9": "ll", "\uf502": "ch",
    "\ue42c": "ä", "\ue644": "ö", "\ue72b": "ü", "\ue8bf": "q",
    "\u200b": "", "\ufeff": "",
}  # fmt: skip
_HYPHEN = f"[{HYPHENS}]"
# A pattern that starts with this group leaves formulas as they are.
_FORMULA = rf"(\$[^$]+\$|{MATH}[^{END_MATH}]*{END_MATH}|\\\(.*?\\\))"
_NOTE_MARK = (
    r"(\p{Ll}{3}|[.,;:“”])(?:[⁰¹²³⁴-⁹]+\)?|\*+\z)|(\p{Ll}{3}\.)\d{1,2}\z"
    r"| [⁰¹²³⁴-⁹]+\)?| ?\(?[*†]+\)"
)
_NUMBERING = r"\A(?:[-–—]+ ?|\(?(?:\d{1,2}|[a-z])\) |§\.? ?\d+\. |[IVX]{2,5}\. )+"


def readings(text: pl.Expr) -> pl.Expr:
    """The reading of each text in a column whose whitespace is single spaces."""
    resolved = (
        text.str.replace_all(f"{MUTE}[^{END_MUTE}]*{END_MUTE}", "")
        .str.replace_many(_LETTERS)
        # "Haupt- und Nebensatz" has no broken word; the tab hides it from the next step.
        .str.replace_many({f"{h} {word} ": f"-\t{word} " for h in HYPHENS[:4] for word in _JOINING})
        .str.replace_all(rf"{_FORMULA}|(\p{{L}}){_HYPHEN} (\p{{Ll}})", "$1$2$3")
        .str.replace_all(rf"(\p{{Ll}}{{2}})[{HYPHENS[:4]}¬] (\p{{Lu}})", "$1-$2")
        .str.replace_all(_NOTE_MARK, "$1$2")
        .str.replace_all(r"(\p{L}{3}) ?/ ", "$1, ")
        .str.replace_many({"\t": " ", "⸗": "-", "\xad": ""} | dict.fromkeys(MARKS, ""))
        .str.replace_all(r" +([ ,]|\.\z)", "$1")
        .str.strip_chars()
        .str.replace(_NUMBERING, "")
    )
    return resolved.map_batches(_composed, pl.String, is_elementwise=True)


def _composed(texts: pl.Series) -> pl.Series:
    # Normalising costs as much as all the rest, and few texts have a combining mark.
    places = texts.str.contains(r"[\x{300}-\x{36f}]").arg_true()
    return texts.clone().scatter(places, texts.gather(places).str.normalize("NFC"))


def reading(text: str) -> str:
    """The text with line-end hyphens joined, and long s and ligatures resolved."""
    return str(pl.select(readings(pl.lit(" ".join(text.split())))).item())
