"""A table as every output takes it: terminal, Markdown, HTML, CSV and LaTeX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from famulus_pipeline.project.text import printable
from famulus_pipeline.report.wording import Wording

UNDEFINED = "–"


@dataclass(frozen=True)
class Figure:
    """A measured number, perhaps with its 95% interval."""

    value: float | None
    interval: Sequence[float] | None = None
    digits: int = 3
    brief: bool = False
    """Whether only a CSV file gives the interval."""

    @classmethod
    def of(cls, metrics: Mapping[str, Any], name: str) -> Self:
        """One of the metrics, with its interval."""
        return cls(metrics.get(name), metrics["intervals"].get(name))

    @classmethod
    def count(cls, value: float | None) -> Self:
        """A whole number."""
        return cls(value, digits=0)

    def number(self, words: Wording) -> str:
        """The value alone."""
        return UNDEFINED if self.value is None else words.number(self.value, self.digits)

    def bounds(self, words: Wording) -> str:
        """The interval alone, or nothing."""
        if self.brief or not self.interval:
            return ""
        low, high = (words.number(bound, self.digits) for bound in self.interval)
        return words("interval", low=low, high=high)


Cell = str | Figure


@dataclass(frozen=True)
class Table:
    """Cells are plain text or figures; each output escapes them in its own way."""

    name: str
    """For files."""
    title: str
    header: list[str]
    rows: list[list[Cell]]
    words: Wording
    notes: list[str] = field(default_factory=list)
    scores: Sequence[str] = ()
    """The names of the scores that it shows, for a page that defines them."""

    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures."""
        columns = range(len(self.header))
        return [any(isinstance(row[n], Figure) for row in self.rows) for n in columns]

    def texts(self, gap: str = " ") -> list[list[str]]:
        """The rows as printable text, with ``gap`` between a value and its interval."""
        return [[self._text(cell, gap) for cell in row] for row in self.rows]

    def parts(self, widths: Sequence[float], room: float) -> list[list[int]]:
        """The numbers of the columns, in groups that fit ``room``. Each repeats those of text."""
        numeric = self.numeric()
        labels = [n for n, figures in enumerate(numeric) if not figures]
        groups: list[list[int]] = [[]]
        for n in (n for n, figures in enumerate(numeric) if figures):
            if groups[-1] and sum(widths[each] for each in (*labels, *groups[-1], n)) > room:
                groups.append([])
            groups[-1].append(n)
        return [sorted(labels + group) for group in groups]

    def _text(self, cell: Cell, gap: str) -> str:
        if isinstance(cell, str):
            return printable(cell)
        return f"{cell.number(self.words)}{gap}{cell.bounds(self.words)}".rstrip()
