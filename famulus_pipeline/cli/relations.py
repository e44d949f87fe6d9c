"""``famulus-logic relations``."""

from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import RELATIONS, converse


def relations() -> None:
    """Print the seven relations and the twelve kinds of near miss, with examples."""
    print("Relations of a sentence S to a probe P. The cell TF is: S true, P false.\n")
    for label, relation in RELATIONS.items():
        cells = " ".join(relation.cells) or "none"
        print(
            f"{label}  (impossible: {cells}; family: {relation.family}; swapped: {converse(label)})"
        )
        _print_entry(relation.meaning, relation.example)
    print("Near misses: probes that look like one relation and have another.\n")
    for kind, near_miss in NEAR_MISSES.items():
        print(f"{kind}  (here {near_miss.label}, looks like {near_miss.mimics})")
        _print_entry(near_miss.meaning, near_miss.example)


def _print_entry(meaning: str, example: tuple[str, str]) -> None:
    print(f"  {meaning}\n  S: {example[0]}\n  P: {example[1]}\n")
