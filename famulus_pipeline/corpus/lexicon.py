"""The word lists in ``words/``, a file for each language."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

Kind = Literal[
    "function", "verbs", "endings", "starters", "commands", "titles", "abbreviations", "determiners"
]


@cache
def _lists() -> dict[str, dict[str, str]]:
    files = sorted(Path(__file__).with_name("words").glob("[!.]*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def known_languages() -> list[str]:
    """The ISO 639-1 codes of the languages that have word lists."""
    return list(_lists())


@cache
def words(kind: Kind, language: str | None = None) -> frozenset[str]:
    """The lower-case words of a kind, in one language or in all."""
    lists = [_lists()[language]] if language in _lists() else _lists().values()
    return frozenset(word for of_language in lists for word in of_language.get(kind, "").split())
