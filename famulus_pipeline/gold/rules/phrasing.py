"""Forms put into German, Latin, French and English.

A sentence is quoted whole and never spliced in, so its word order, mood and case stay its own,
and no negation or quantifier of the probe can reach into it. "If" and a bare "or" are avoided,
since readers differ on their truth tables.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from famulus_pipeline.gold.rules.forms import Clause, Form, Frame, Hedge, Scope
from famulus_pipeline.words.lists import word_lists


@dataclass(frozen=True)
class Phrases:
    """One language's wording of the forms."""

    quotes: Sequence[str]
    opening: Sequence[str]
    value: Sequence[str]
    frames: Mapping[Frame, str]
    scope: Mapping[Scope, str]
    claims: Mapping[Hedge, Sequence[str]]


PHRASES = {code: Phrases(**lists["phrases"]) for code, lists in word_lists("probes").items()}


@cache
def template(form: Form, language: str) -> str:
    """The probe's text, with the fields ``{source}`` and ``{partner}`` still to be filled."""
    phrases = PHRASES[language]

    def part(clause: Clause) -> str:
        quotation = f"{{{clause.subject}}}".join(phrases.quotes)
        if form.frame == "claims":
            return phrases.claims[clause.hedge][clause.value].format(quotation)
        return quotation

    text = phrases.frames[form.frame].format(
        *map(part, form.clauses),
        opening=phrases.opening[form.affirmed],
        scope=phrases.scope[form.scope],
        value=phrases.value[form.clauses[-1].value],
    )
    return text[0].upper() + text[1:]
