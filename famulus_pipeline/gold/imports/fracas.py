"""The FraCaS suite: the English XML, or a MultiFraCaS translation that holds the English too."""

from collections import Counter
from pathlib import Path

from lxml import etree

from famulus_pipeline.gold.imports.pair import (
    CONTRADICTION,
    ENTAILMENT,
    NEUTRAL,
    Pair,
    Source,
    one_of,
    tidy,
)
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.rows import Row, keyword

# One answer of the German file was translated along with the text.
_ANSWERS = {"yes": ENTAILMENT, "no": CONTRADICTION, "unknown": NEUTRAL, "unbekannt": NEUTRAL}
_CREDIT = (
    "FraCaS: the FraCaS Consortium (Robin Cooper and others, 1996); XML and hypotheses by "
    "Bill MacCartney"
)


def fracas(text: str, path: Path, language: str | None) -> Source:
    """The problems in ``language``, by default the file's own. Several premises become one S."""
    root = _parse(text, path)
    own = next((problem.get("language", "en") for problem in root.iter("problem")), "en")
    language = language or own
    if language not in (own, "en"):
        offered = " or ".join(sorted({own, "en"}))
        raise InputError(f"{path} has no text in {language!r}. Give --language {offered}.")
    pairs, skipped, section = [], Counter[str](), ""
    for element in root:
        if element.get("class") == "section":
            section = keyword((element.text or "").strip().lstrip("0123456789"))
        if element.tag != "problem":
            continue
        row = Row(path, element.sourceline or 0, {})
        answer = element.get("fracas_answer", "undef")
        answer = one_of(row, "fracas_answer", answer, [*_ANSWERS, "undef"])
        premises = [_wording(premise, language) for premise in element.iterfind("p")]
        probe = "".join(_wording(hypothesis, language) for hypothesis in element.iterfind("h"))
        if not (probe and premises and all(premises)):
            skipped["no hypothesis or premise"] += 1
        elif answer == "undef":
            skipped["no defined answer"] += 1
        else:
            pairs.append(
                Pair(row.line, " ".join(premises), probe, _ANSWERS[answer], language, section)
            )
    if language == "en":
        return Source("FraCaS", pairs, _CREDIT, "CC BY 4.0", "people", skipped)
    translator = "Dijana Pijetlovic (2012)" if language == "de" else "the MultiFraCaS project"
    credit = f"{_CREDIT}; translated by {translator}; labelled in English"
    licence = "CC BY 4.0 for the English; none stated for the translation"
    return Source("FraCaS", pairs, credit, licence, "people", skipped)


def _parse(text: str, path: Path) -> etree._Element:
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: not XML ({error.msg}).") from error
    if root.tag != "fracas-problems":
        raise InputError(f"{path} is XML, but not FraCaS. Pages are read by harvest, not import.")
    return root


def _wording(element: etree._Element, language: str) -> str:
    """The text of a premise or hypothesis; only a translation wraps it in further elements."""
    if len(element) == 0:
        return tidy(element.text or "")
    return tidy(element.findtext("english" if language == "en" else "script") or "")
