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
    "\ueba0": "sä", "\ueba1": "sh", "\ueba4": "sö", "\ueba5": "sp", "\ueba8": "ssl",
    "\ueba9": "sti", "\uebaa": "str", "\uebab": "sü", "\ueec9": "fj", "\ueeca": "fr",
    "\ueecb": "ft", "\ueece": "fft", "\ueed6": "pp", "\ueed9": "tt", "\uf4fa": "sch",
    # Transcribers write the first half of the ligature ct with a hooked c.
    "ƈ": "c", "Ĳ": "Ij", "ꜳ": "aa", "ꜵ": "ao", "ꝏ": "oo", "ᵫ": "ue", "ꜩ": "tz", "ı": "i", "ȷ": "j",
    "Ꝛ": "R", "ꝺ": "d", "ꝼ": "f", "ᵹ": "g", "ꞃ": "r", "ꞅ": "s", "ꞇ": "t",
    # Signs that stand for one thing only.
    "qꝫ": "que", "q́ꝫ": "que", "qʒ": "que", "ꝰ": "us", "ꝓ": "pro", "⁊": "&", "ꝛc.": "etc.",
    # The Text Creation Partnership's sign for doubtful punctuation.
    "▪": ",",
    "\xad-": "-", "\xad‐": "‐",
    "\u200b": "", "\u200c": "", "\u200d": "", "\u2060": "", "\ufeff": "",
}  # fmt: skip
_HYPHEN = f"[{HYPHENS}]"
# A pattern that starts with this group leaves formulas as they are.
_FORMULA = rf"(\$[^$]+\$|{MATH}[^{END_MATH}]*{END_MATH}|\\\(.*?\\\))"
# Fractions and the powers of units look like marks, and stay.
_NOTE_MARK = (
    r"(?P<power>[⁰¹²³⁴-⁹]+[/⁄]|(?:Zoll|Fuß|Fuss|[Mm]eter|inch|feet|pieds?|sin|cos|tan|log)[²³])"
    r"|(?P<word>\p{Ll}{3}|[.,;:“”])(?:[⁰¹²³⁴-⁹]+\)?|\*+\z|\[\d{1,3}\])"
    r"|(?P<last>\p{Ll}{3}\.)\d{1,2}\z|(?P<fraction> [⁰¹²³⁴-⁹]+[/⁄])| [⁰¹²³⁴-⁹]+\)?| ?\(?[*†]+\)"
)
_QUOTES = '"„“”«»'
# Its other half stands in another sentence.
_LONE_QUOTE = (
    rf"\A[{_QUOTES}] ?(?P<opened>[^{_QUOTES}]*)\z|\A(?P<closed>[^{_QUOTES}]*[.?!]) ?[{_QUOTES}]\z"
)
_NUMBERING = r"\A(?:[-–—]+ ?|\(?(?:\d{1,2}|[a-z])\) |§\.? ?\d+\. |[IVX]{2,5}\. |"
_NUMBERING += r"(?:Exp|Exper|Obs|Cas|Prop|Def|Ax|Cor|Coroll|Art|Qu|Theor|Probl)\. \d+\. )+"


def readings(text: pl.Expr) -> pl.Expr:
    """The reading of each text in a column whose whitespace is single spaces."""
    resolved = (
        text.str.replace_all(f"{MUTE}[^{END_MUTE}]*{END_MUTE}", "")
        .str.replace_many(_LETTERS, leftmost=True)
        # "Haupt- und Nebensatz" has no broken word; the tab hides it from the next step.
        .str.replace_many({f"{h} {word} ": f"-\t{word} " for h in HYPHENS[:4] for word in _JOINING})
        .str.replace_all(rf"{_FORMULA}|(\p{{L}}){_HYPHEN} (\p{{Ll}})", "$1$2$3")
        .str.replace_all(rf"(\p{{Ll}}{{2}})[{HYPHENS[:4]}¬] (\p{{Lu}})", "$1-$2")
        .str.replace_all(_NOTE_MARK, "${power}${word}${last}${fraction}")
        .str.replace_all(r"(\p{L}{3}) ?/ ", "$1, ")
        .str.replace_many({"\t": " ", "⸗": "-", "\xad": ""} | dict.fromkeys(MARKS, ""))
        .str.replace_all(r" +([ ,]|\.\z)", "$1")
        .str.strip_chars()
        .str.replace(_NUMBERING, "")
    )
    return resolved.map_batches(_without_residue, pl.String, is_elementwise=True)


def _without_residue(texts: pl.Series) -> pl.Series:
    """These steps cost as much as all the rest, and few texts have the signs that need them."""
    places = texts.str.contains(rf"[\x{{300}}-\x{{36f}}{_QUOTES}¬∣¦]|q;|\p{{Lu}}- ").arg_true()
    mended = (
        texts.gather(places)
        .str.normalize("NFC")
        .str.replace(_LONE_QUOTE, "${opened}${closed}")
        .str.replace_all(r"(\p{L})(?:¬ ?|[∣¦])(\p{L})|(\p{Lu}{2})- (\p{Lu}{2})", "$1$2$3$4")
        .str.replace_all(r"(\p{L}q)\x{301}?;", "${1}ue")
    )
    # Straight quotation marks between spaces show only in pairs which way they face.
    is_spaced = mended.str.contains(r'(?:\A| )" ') & (mended.str.count_matches('"') % 2 == 0)
    mended = mended.str.replace_all('" ?([^"]*?) ?"', '"$1"').zip_with(is_spaced, mended)
    return texts.clone().scatter(places, mended)


def reading(text: str) -> str:
    """The text with line-end hyphens joined, and long s and ligatures resolved."""
    return str(pl.select(readings(pl.lit(" ".join(text.split())))).item())
