"""A file of outside gold, read and checked in full, with an account of what became of its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from statistics import mode

from famulus_pipeline.corpus.language import languages
from famulus_pipeline.gold.imported import About
from famulus_pipeline.gold.imports.classes import classes_of
from famulus_pipeline.gold.imports.merging import merge, swap_half
from famulus_pipeline.gold.imports.pair import LABEL_WORDS, Labeller, Pair, Source, language_code
from famulus_pipeline.gold.imports.reviewed import Review
from famulus_pipeline.gold.imports.sources import read_source
from famulus_pipeline.logic.relations import labels_in
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.hashing import file_sha256
from famulus_pipeline.project.rows import keyword

_LINES_SHOWN = 8
_PUBLISHED = ("SICK", "GLUE diagnostics", "FraCaS", "XNLI", "MED")


@dataclass(frozen=True)
class Intake:
    """All that ``write_imported`` needs."""

    about: About
    pairs: list[Pair]
    unit: str = "line"


def take_in(
    path: Path,
    *,
    language: str | None = None,
    swap_seed: int | None = None,
    credit: str | None = None,
    licence: str | None = None,
    labelled_by: Labeller | None = None,
    labels: Sequence[str] = (),
    earlier: About | None = None,
) -> Intake:
    """Read a file and write nothing. With ``swap_seed``, half the pairs are turned round.

    What neither the options nor the file say of its origin stays as in the ``earlier`` import.
    """
    words = [word for given in labels for word in given.split(",") if word.strip()]
    for word in words:
        if not set(map(keyword, word.split("|"))) <= LABEL_WORDS.keys():
            raise InputError(f"--labels has {word!r}. Choose from: {', '.join(LABEL_WORDS)}.")
    code = language and language_code(language)
    if language and not code:
        raise InputError(f"--language takes a code such as de, la, fr or en, not {language!r}.")
    source = read_source(path, code or None, words)
    merged = merge(source.pairs)
    pairs = merged.pairs if swap_seed is None else swap_half(merged.pairs, swap_seed)
    gold = [pair.labels for pair in pairs if not pair.conflict]
    if not gold:
        cause = "only pairs whose labels conflict" if pairs else "no labelled pair"
        raise InputError(f"{path} holds {cause}, so there is nothing to score.")
    origin = _origin(source, earlier)
    about = About(
        classes=classes_of(gold),
        credit=origin.credit if credit is None else credit,
        licence=origin.licence if licence is None else licence,
        labelled_by=labelled_by or origin.labelled_by,
        form=source.form,
        file=path.name,
        sha256=file_sha256(path),
        labels=words,
        swap_seed=swap_seed,
        repeats=merged.repeats,
        both_ways=merged.both_ways,
        skipped=dict(source.skipped),
    )
    return Intake(about, _with_languages(pairs, alike=source.one_language), source.unit)


def _origin(source: Source, earlier: About | None) -> Source | About:
    """Which of the two gives credit, licence and labeller. A published set's are its alone."""
    if earlier is None:
        return source
    if earlier.form in _PUBLISHED:
        # The credit of FraCaS depends on the language that is taken.
        return earlier if earlier.form == source.form != "FraCaS" else source
    return (
        source if source.credit or source.licence or source.labelled_by != "unstated" else earlier
    )


def _with_languages(pairs: list[Pair], *, alike: bool) -> list[Pair]:
    # Sentence and probe together give the detector twice the evidence.
    found = languages([f"{p.sentence} {p.probe}" for p in pairs if not p.language])
    codes = repeat(mode(found)) if alike and found else iter(found)
    return [pair if pair.language else replace(pair, language=next(codes)) for pair in pairs]


def account(intake: Intake, review: Review | None = None) -> list[str]:
    """What the file gave and what earlier verdicts make of it, in lines for the user."""
    review = review or Review()
    about = intake.about
    scored = Counter(pair.labels for pair in intake.pairs if not pair.conflict)
    sizes = {
        name: sum(n for labels, n in scored.items() if labels <= set(labels_in(name)))
        for name in about.classes
    }
    conflicts = [str(pair.line) for pair in intake.pairs if pair.conflict]
    where = ", ".join(conflicts[:_LINES_SHOWN]) + (", ..." if conflicts[_LINES_SHOWN:] else "")
    remarks = {
        "in no class, counted in accuracy only": scored.total() - sum(sizes.values()),
        f"with labels that conflict, kept but not scored ({intake.unit} {where})": len(conflicts),
        "more kept from an earlier import, since you have reviewed them": review.kept,
        "more scored although their labels conflict, since you have reviewed them": review.settled,
        "of the file's not scored, since you have rejected them": review.rejected,
        "merged from both directions": about.both_ways,
        "repeated judgements folded in": about.repeats,
        **{f"rows skipped: {reason}": count for reason, count in about.skipped.items()},
    }
    counts = sizes | {remark: count for remark, count in remarks.items() if count}
    spoken = Counter(pair.language for pair in intake.pairs).most_common()
    total = scored.total() + review.kept + review.settled - review.rejected
    return [
        f"{total:,} pairs to score in {len(sizes)} classes, read as {about.form}",
        *(f"{count:>9,}  {name}" for name, count in counts.items()),
        f"Languages: {', '.join(f'{language} {count:,}' for language, count in spoken)}",
        f"Labelled by: {about.labelled_by}",
        f"Credit: {about.credit or 'not given'}",
        f"Licence: {about.licence or 'not given'}",
    ]
