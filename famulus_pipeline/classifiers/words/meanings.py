"""How two content words are related, as far as their shape and a small list tell."""

from functools import cache, lru_cache
from itertools import chain, permutations, product
from typing import Any

from famulus_pipeline.classifiers.words.lexicon import lexicon
from famulus_pipeline.words.lists import word_lists

Relations = dict[tuple[str, str], str]

_NEGATING = frozenset({"un", "in", "im", "il", "ir", "dis", "non", "nicht", "dés"})
_ROOT_LETTERS = 4


@lru_cache(maxsize=2**16)
def word_relation(one: str, other: str, language: str | None) -> str | None:
    """One key is the other's ``same``, ``narrower``, ``wider``, ``opposite`` or ``sibling``."""
    if listed := _listed(language).get((one, other)):
        return listed
    short, long = (one, other) if len(one) < len(other) else (other, one)
    if len(short) < _ROOT_LETTERS:
        return None
    if long.endswith(short):
        if long.removesuffix(short) in _NEGATING:
            return "opposite"
        # A compound is a kind of its last part, as Fixstern is of Stern.
        return "narrower" if one == long else "wider"
    return "same" if long.startswith(short) else None


class _Stock:
    """One language's entry in the list, with its words as keys."""

    def __init__(self, language: str, entry: dict[str, Any]) -> None:
        self._lexicon = lexicon(language)
        self.synonyms: dict[str, set[str]] = {}
        kinds = {kind: members.split() for kind, members in entry["kinds"].items()}
        for forms in [*entry.get("synonyms", "").split(), *kinds, *chain(*kinds.values())]:
            keys = {self._lexicon[form].key for form in forms.split("/")}
            for key in keys:
                self.synonyms.setdefault(key, set()).update(keys)
        self.members = {key: members for kind, members in kinds.items() for key in self.keys(kind)}

    def keys(self, forms: str) -> set[str]:
        first = self._lexicon[forms.partition("/")[0]].key
        return self.synonyms.get(first, {first})

    def below(self, kind: str) -> set[str]:
        direct = {key for member in self.members.get(kind, []) for key in self.keys(member)}
        return direct.union(*map(self.below, direct))


@cache
def _listed(language: str | None) -> Relations:
    entries = {code: lists["meanings"] for code, lists in word_lists("lexicon").items()}
    if language is None or language not in entries:
        return {}
    stock = _Stock(language, entries[language])
    # From the weakest relation to the strongest, which overwrites it.
    relations: Relations = {}
    for kind in stock.members:
        relations |= dict.fromkeys(permutations(stock.below(kind), 2), "sibling")
    for opposites in entries[language]["opposites"].split():
        for one, other in product(*map(stock.keys, opposites.split("-"))):
            relations[one, other] = relations[other, one] = "opposite"
    for kind in stock.members:
        for member in stock.below(kind):
            relations[member, kind], relations[kind, member] = "narrower", "wider"
    for keys in stock.synonyms.values():
        relations |= dict.fromkeys(permutations(keys, 2), "same")
    return relations
