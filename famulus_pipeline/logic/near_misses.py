"""The twelve ways in which a probe can look like a relation that it does not have."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NearMiss:
    """One entry of the catalogue. Its example has the gold ``label`` and looks like ``mimics``."""

    kind: str
    meaning: str
    example: tuple[str, str]
    label: str
    mimics: str


NEAR_MISSES = {
    entry.kind: entry
    for entry in [
        NearMiss(
            "converse_direction",
            "The inference holds, but the other way round.",
            ("Die Probe enthält ein Metall.", "Die Probe enthält Kupfer."),
            "entailed_by",
            "entails",
        ),
        NearMiss(
            "overlap_without_rule",
            "Many words are shared, and no rule of meaning links the two.",
            ("Der Astronom zeichnete den Mond.", "Der Astronom zeichnete den Saturn."),
            "independent",
            "entails",
        ),
        NearMiss(
            "false_synonym",
            "A word gives way to one that only seems to mean the same.",
            ("Der Körper hat eine große Masse.", "Der Körper hat ein großes Volumen."),
            "independent",
            "equivalent",
        ),
        NearMiss(
            "role_swap",
            "Two participants change places.",
            ("Der Verleger schrieb dem Autor.", "Der Autor schrieb dem Verleger."),
            "independent",
            "equivalent",
        ),
        NearMiss(
            "quantifier_shift",
            "One quantifier stands for another.",
            ("Einige der Linsen sind trüb.", "Alle Linsen sind trüb."),
            "entailed_by",
            "equivalent",
        ),
        NearMiss(
            "modal_shift",
            "What is possible, required or intended is taken for what is so.",
            ("Der Gehilfe sollte die Uhr stellen.", "Der Gehilfe stellte die Uhr."),
            "independent",
            "entails",
        ),
        NearMiss(
            "temporal_shift",
            "The same is said of another time.",
            ("Am Montag war der Himmel bedeckt.", "Am Dienstag war der Himmel bedeckt."),
            "independent",
            "equivalent",
        ),
        NearMiss(
            "entity_substitution",
            "The same is said of another person, place or thing.",
            ("In Danzig sah man den Kometen.", "In Leipzig sah man den Kometen."),
            "independent",
            "equivalent",
        ),
        NearMiss(
            "negation_scope",
            "A negation moves, and so denies something else.",
            ("Nicht alle Gläser sind geschliffen.", "Keines der Gläser ist geschliffen."),
            "entailed_by",
            "equivalent",
        ),
        NearMiss(
            "contrary_as_contradictory",
            "The two exclude each other, yet a third case remains.",
            ("Das Wasser ist heiß.", "Das Wasser ist kalt."),
            "contrary",
            "contradictory",
        ),
        NearMiss(
            "attitude_drop",
            "What someone says or believes is taken for what is so.",
            ("Der Arzt glaubte, das Fieber sei ansteckend.", "Das Fieber war ansteckend."),
            "independent",
            "entails",
        ),
        NearMiss(
            "missing_premise",
            "The inference needs a fact that is not stated.",
            ("Das Barometer fiel stark.", "Es zog ein Unwetter auf."),
            "independent",
            "entails",
        ),
    ]
}
