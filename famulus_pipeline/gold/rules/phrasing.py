"""Forms put into German, Latin, French and English.

A sentence is quoted whole and never spliced in, so its word order, mood and case stay its own,
and no negation or quantifier of the probe can reach into it. "If" and a bare "or" are avoided,
since readers differ on their truth tables.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from famulus_pipeline.gold.rules.forms import Clause, Form, Frame, Hedge, Scope


@dataclass(frozen=True)
class Phrases:
    """One language's words. Pairs are indexed by truth value: the false one comes first."""

    quotes: tuple[str, str]
    opening: tuple[str, str]
    value: tuple[str, str]
    frames: Mapping[Frame, str]
    scope: Mapping[Scope, str]
    claims: Mapping[Hedge, tuple[str, str]]


PHRASES = {
    "de": Phrases(
        quotes=("„", "“"),
        opening=("es trifft nicht zu, dass", "es trifft zu, dass"),
        value=("falsch", "wahr"),
        frames={
            "single": "{opening} der Satz {0} {value} ist.",
            "regardless": "ob der Satz {0} nun wahr ist oder nicht, "
            "{opening} der Satz {1} {value} ist.",
            "sentences": "{opening} {scope} der beiden Sätze {0} und {1} {value} ist.",
            "claims": "{opening} {scope} der beiden folgenden Aussagen gilt: (a) {0}; (b) {1}.",
        },
        scope={
            "first": "der erste",
            "second": "der zweite",
            "each": "jede",
            "some": "mindestens eine",
        },
        claims={
            "plain": ("der Satz {} ist falsch", "der Satz {} ist wahr"),
            "believed": ("jemand hält den Satz {} für falsch", "jemand hält den Satz {} für wahr"),
            "probable": (
                "der Satz {} ist wahrscheinlich falsch",
                "der Satz {} ist wahrscheinlich wahr",
            ),
        },
    ),
    "la": Phrases(
        quotes=("“", "”"),
        opening=("falsum est", "verum est"),
        value=("falsam", "veram"),
        frames={
            "single": "{opening} propositionem {0} {value} esse.",
            "regardless": "sive propositio {0} vera est sive non, "
            "{opening} propositionem {1} {value} esse.",
            "sentences": "{opening} {scope} duarum propositionum {0} et {1} {value} esse.",
            "claims": "{opening} horum duorum {scope} ita se habere: (a) {0}; (b) {1}.",
        },
        scope={
            "first": "priorem",
            "second": "posteriorem",
            "each": "utrumque",
            "some": "saltem unum",
        },
        claims={
            "plain": ("propositio {} falsa est", "propositio {} vera est"),
            "believed": (
                "aliquis propositionem {} falsam putat",
                "aliquis propositionem {} veram putat",
            ),
            "probable": (
                "propositio {} probabiliter falsa est",
                "propositio {} probabiliter vera est",
            ),
        },
    ),
    "fr": Phrases(
        quotes=("« ", " »"),
        opening=("il est faux de dire que", "il est vrai de dire que"),
        value=("fausse", "vraie"),
        frames={
            "single": "{opening} la phrase {0} est {value}.",
            "regardless": "que la phrase {0} soit vraie ou non, "
            "{opening} la phrase {1} est {value}.",
            "sentences": "{opening} {scope} des deux phrases {0} et {1} est {value}.",
            "claims": "{opening} {scope} des deux affirmations suivantes est exacte : "
            "(a) {0} ; (b) {1}.",
        },
        scope={
            "first": "la première",
            "second": "la seconde",
            "each": "chacune",
            "some": "l'une au moins",
        },
        claims={
            "plain": ("la phrase {} est fausse", "la phrase {} est vraie"),
            "believed": (
                "quelqu'un tient la phrase {} pour fausse",
                "quelqu'un tient la phrase {} pour vraie",
            ),
            "probable": (
                "la phrase {} est probablement fausse",
                "la phrase {} est probablement vraie",
            ),
        },
    ),
    "en": Phrases(
        quotes=("“", "”"),
        opening=("it is not the case that", "it is the case that"),
        value=("false", "true"),
        frames={
            "single": "{opening} the sentence {0} is {value}.",
            "regardless": "whether or not the sentence {0} is true, "
            "{opening} the sentence {1} is {value}.",
            "sentences": "{opening} {scope} of the two sentences {0} and {1} is {value}.",
            "claims": "{opening} {scope} of the following two claims holds: (a) {0}; (b) {1}.",
        },
        scope={
            "first": "the first",
            "second": "the second",
            "each": "each",
            "some": "at least one",
        },
        claims={
            "plain": ("the sentence {} is false", "the sentence {} is true"),
            "believed": (
                "someone believes the sentence {} to be false",
                "someone believes the sentence {} to be true",
            ),
            "probable": ("the sentence {} is probably false", "the sentence {} is probably true"),
        },
    ),
}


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
