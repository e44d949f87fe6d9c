"""How two content words are related, as far as their shape and a small list tell."""

import tomllib
from functools import cache, lru_cache
from itertools import chain, permutations, product
from pathlib import Path

from famulus_pipeline.classifiers.words.lexicon import lexicon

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


@cache
def _listed(language: str | None) -> Relations:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    if (entry := entries.get(language or "")) is None:
        return {}

    def key(form: str) -> str:
        return lexicon(language)[form].key

    kinds = {kind: members.split() for kind, members in entry["kinds"].items()}
    synonyms: dict[str, set[str]] = {}
    for forms in [*entry.get("synonyms", "").split(), *kinds, *chain(*kinds.values())]:
        keys = set(map(key, forms.split("/")))
        for each in keys:
            synonyms.setdefault(each, set()).update(keys)

    def named(forms: str) -> set[str]:
        first = key(forms.partition("/")[0])
        return synonyms.get(first, {first})

    members = {each: listed for kind, listed in kinds.items() for each in named(kind)}

    def below(kind: str) -> set[str]:
        direct = {each for member in members.get(kind, []) for each in named(member)}
        return direct.union(*map(below, direct))

    # From the weakest relation to the strongest, which overwrites it.
    relations: Relations = {}
    for kind in members:
        relations |= dict.fromkeys(permutations(below(kind), 2), "sibling")
    for opposites in entry["opposites"].split():
        for one, other in product(*map(named, opposites.split("-"))):
            relations[one, other] = relations[other, one] = "opposite"
    for kind in members:
        for member in below(kind):
            relations[member, kind], relations[kind, member] = "narrower", "wider"
    for keys in synonyms.values():
        relations |= dict.fromkeys(permutations(keys, 2), "same")
    return relations
