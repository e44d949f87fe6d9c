"""What a word does in a sentence's logic, and the key under which its forms match."""

import re
from functools import cache
from typing import NamedTuple

from famulus_pipeline.words.lists import word_lists
from famulus_pipeline.words.spelling import fold

CONTENT = "content"
NUMBER = "number"
MONTH = "month"
#: Roles of the words that name something.
TERMS = frozenset({CONTENT, NUMBER, MONTH})
NEGATIONS = frozenset({"not", "no", "false"})
#: Roles that say little about what a sentence claims.
GLUE = frozenset({"article", "be", "by", "function"})

_STEM_LETTERS = 3
_DIGITS = re.compile(r"[0-9]{1,15}([.,][0-9]{1,15})?")
#: English and French endings are told by the very letters that a fold joins.
_FOLDED = ("de", "la")


class Word(NamedTuple):
    """``key`` is a stem, a closed-class word's first form, or a number in digits."""

    key: str
    role: str


class Lexicon(dict[str, Word]):
    """The words of one language by their lower-case form. It stems each new form once."""

    def __init__(self, language: str, entry: dict[str, str]) -> None:
        classes = dict(entry)
        self._endings = re.compile(classes.pop("endings"))
        self._folds = language in _FOLDED
        for forms in classes.pop("irregular", "").split():
            self._add(forms, self[forms.partition("/")[0]])
        for number, forms in enumerate(classes.pop("months").split(), 1):
            self._add(forms, Word(f"{number}.", MONTH))
        for forms, _, value in (word.partition("=") for word in classes.pop("numbers").split()):
            self._add(forms, Word(value, NUMBER))
        for role, words in classes.items():
            for forms in words.split():
                self._add(forms, Word(forms.partition("/")[0], role))

    def _add(self, forms: str, word: Word) -> None:
        self.update(dict.fromkeys(forms.split("/"), word))

    def __missing__(self, form: str) -> Word:
        spelt = fold(form.casefold(), "letters") if self._folds else form
        if _DIGITS.fullmatch(form):
            word = Word(form.replace(",", "."), NUMBER)
        elif (listed := self.get(spelt)) and listed.role != CONTENT:
            word = listed
        else:
            ending = self._endings.search(spelt, _STEM_LETTERS)
            word = Word(spelt[: ending.start()] if ending else spelt, CONTENT)
        self[form] = word
        return word


@cache
def lexicon(language: str | None) -> Lexicon:
    """The lexicon of a language. For an unknown one, that of all four together."""
    entries = {code: lists["roles"] for code, lists in word_lists("lexicon").items()}
    if language is not None and language in entries:
        return Lexicon(language, entries[language])
    merged = Lexicon("", entries["en"])
    for code in ("la", "fr", "de", "en"):
        merged.update(Lexicon(code, entries[code]))
    return merged
