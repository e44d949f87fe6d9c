"""The words and number formats of the reports: English, and German for the handbook."""

import tomllib
from pathlib import Path
from typing import Literal, cast

from famulus_pipeline.report.standings import Board, Gold


class Wording:
    """The phrases in ``words/<language>.toml``."""

    def __init__(self, language: Literal["en", "de"] = "en") -> None:
        path = Path(__file__).with_name("words") / f"{language}.toml"
        self._phrases: dict[str, str] = tomllib.loads(path.read_text(encoding="utf-8"))
        self._marks = str.maketrans(",.", self("thousands_mark") + self("decimal_mark"))

    def __call__(self, key: str, /, **values: object) -> str:
        """A phrase with its gaps filled. Counts among the values get their thousands marked."""
        shown = {k: self.number(v) if isinstance(v, int) else v for k, v in values.items()}
        return self._phrases[key].format(**shown)

    def number(self, value: float, digits: int = 0) -> str:
        """A number with this language's marks."""
        return f"{value:z,.{digits}f}".translate(self._marks)

    def board_title(self, board: str) -> str:
        """The heading of a board."""
        kind, _, name = board.partition(":")
        return self(f"board_{kind}", name=name)

    def board_note(self, gold: Gold) -> str:
        """Whose gold it is, what it can show, and what it cannot."""
        kind = gold["board"].partition(":")[0]
        notes = self._credit(gold) if kind == "imported" else [self(f"note_{kind}")]
        if earlier := cast(Board, gold).get("earlier"):
            notes.append(self("note_earlier", names=", ".join(earlier)))
        return " ".join(notes)

    def _credit(self, gold: Gold) -> list[str]:
        credit = gold["credit"]
        notes = [self(f"note_by_{credit.get('labelled_by') or 'unstated'}")]
        if any("|" in labels for labels in gold["classes"]):
            notes.append(self("note_partial"))
        return notes + [
            f"{self(key).capitalize()}: {credit[key].rstrip('.')}."
            for key in ("credit", "licence")
            if credit.get(key)
        ]


def capitalised(text: str) -> str:
    """With a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]
