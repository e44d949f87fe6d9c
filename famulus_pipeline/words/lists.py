"""The word lists: a folder for each topic, and in it a TOML file for each language.

A list is a string of words with spaces between them. A pattern is a regular expression.

``grammar``
    Small words, endings and abbreviations, by which pages are cut into statements.
``lexicon``
    For the local classifiers. ``roles`` has the closed word classes, with Latin in u and i.
    ``a/b`` are forms of one word or synonyms, ``one=1`` gives a number's value, and months stand
    in their order. ``endings`` is the inflection that a content word loses, and ``irregular`` what
    no ending explains. ``meanings`` is a small model-written stock of opposites and of kinds,
    each followed by its members.
``probes``
    Patterns of sentences that speak of truth, define, reckon or state a theorem; and the
    ``phrases`` of rule probes, in pairs with the false one first.
``inference``
    Patterns of the words that mark a reason or a conclusion.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

Topic = Literal["grammar", "lexicon", "probes", "inference"]


@cache
def word_lists(topic: Topic) -> dict[str, dict[str, Any]]:
    """The lists of a topic, by the ISO 639-1 code of their language."""
    files = sorted(Path(__file__).with_name(topic).glob("[!.]*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def known_languages() -> list[str]:
    """The codes of the languages that have grammar lists."""
    return list(word_lists("grammar"))


@cache
def words(kind: str, language: str | None = None) -> frozenset[str]:
    """The lower-case words of a kind of grammar, such as ``verbs``, in one language or in all."""
    grammar = word_lists("grammar")
    lists = [grammar[language]] if language in grammar else grammar.values()
    return frozenset(word for of_language in lists for word in of_language.get(kind, "").split())


def any_language(topic: Topic, kind: str) -> str:
    """A pattern for the whole words that this kind of pattern finds in any of the languages."""
    return rf"\b(?:{'|'.join(lists[kind] for lists in word_lists(topic).values())})\b"
