"""Claims as users type them or keep them in a file."""

from pathlib import Path

from famulus_pipeline.corpus.reading import reading
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.rows import is_table, parse_sheet, read_limited

MAX_CLAIM, MAX_CLAIMS = 2000, 1000
_LAYOUTS = [["claim"]]


def checked_claim(typed: str, where: str = "") -> str:
    """The claim as classifiers should see it."""
    claim = reading(typed[: 2 * MAX_CLAIM])
    if not any(map(str.isalnum, claim)) or max(len(claim), len(typed) / 2) > MAX_CLAIM:
        raise InputError(f"{where}The claim must be a statement of at most {MAX_CLAIM} characters.")
    return claim


def read_claims(path: Path) -> list[str]:
    """The claims in a text file with one on each line, or in a table with a column ``claim``."""
    text = read_limited(path, _LAYOUTS)
    if path.suffix.lower() not in ("", ".txt", ".md") or is_table(text, _LAYOUTS):
        rows = parse_sheet(text, path, _LAYOUTS).rows
        lines = [(f"{row.unit} {row.line}", row.required("claim")) for row in rows]
    else:
        numbered = enumerate(text.split("\n"), 1)
        lines = [(f"line {number}", line) for number, line in numbered if line.strip()]
    if not 1 <= len(lines) <= MAX_CLAIMS:
        raise InputError(f"{path} holds {len(lines):,} claims. Give it from 1 to {MAX_CLAIMS:,}.")
    return [checked_claim(line, f"{path}, {place}: ") for place, line in lines]
