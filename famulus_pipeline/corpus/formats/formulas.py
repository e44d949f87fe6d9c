"""Formulas that markup delimits: TeX, plain characters or MathML."""

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.parsing import MAX_DEPTH, TOO_DEEP, Element, local_name
from famulus_pipeline.corpus.formats.styles import Style, style_of, styled
from famulus_pipeline.corpus.page import UnreadablePageError

_BESIDE_FORMULA = frozenset({"number", "nummer", "label", "eqno", "annotation", "description"})
_SCRIPTS: dict[str, list[Style | None]] = {
    "msup": [None, "raised"], "msub": [None, "lowered"], "msubsup": [None, "lowered", "raised"],
}  # fmt: skip


def formula_text(element: Element) -> str:
    """The formula between marks. One that is only an image or an attribute leaves a gap."""
    return f"{page.MATH}{_terms(element, 0).strip() or page.GAP}{page.END_MATH}"


def _terms(element: Element, depth: int) -> str:
    """Its text, with the powers, fractions and roots of MathML written on one line."""
    if depth > MAX_DEPTH:
        raise UnreadablePageError(TOO_DEEP, element.sourceline)
    name, text = local_name(element.tag), element.text or ""
    if name in ("mfrac", "mroot"):
        sign = "/" if name == "mfrac" else "^1/"
        return sign.join(f"({_terms(child, depth + 1).strip()})" for child in element)
    scripts = iter(_SCRIPTS.get(name, ()))
    for child in element:
        if (inner := local_name(child.tag)) not in _BESIDE_FORMULA:
            style, term = next(scripts, None) or style_of(child, inner), _terms(child, depth + 1)
            if style in ("raised", "lowered"):
                term = styled(term, style, "0") if term.isdecimal() else _script(term, style)
            text += "" if style == "struck" else term
        text += child.tail or ""
    return f"√({text.strip()})" if name == "msqrt" else text


def _script(term: str, style: Style) -> str:
    return f"{'^' if style == 'raised' else '_'}({term.strip()})"
