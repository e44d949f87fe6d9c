"""Where a page of an unknown grammar names the model that read it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.formats.roles import role_named

_MODEL = re.compile(r"(?:ocr|htr|llm|vlm|recognition|transcription)?modell?(?:name|id)?")
_TOOL = re.compile(r"(?:ocr|htr)(?:engine|software|by)?|engine|transcribedby|erkennung")
_IN_COMMENT = re.compile(
    rb"""<[!?][^<>]{0,200}?\b(?:ocr[-_ ]?)?modell?\s*[:=]\s*["']?([^\s"'<>?,;]*\w)""", re.IGNORECASE
)
_LONGEST_NAME = 120


def named_model(root: Element, data: bytes) -> str | None:
    """A model if the page names one, else an engine, else what a comment at its top says."""
    engine = None
    for is_model, name in _candidates(root, data):
        if name and len(name := name.strip()) <= _LONGEST_NAME and name:
            if is_model:
                return name
            engine = engine or name
    if engine is None and (found := _IN_COMMENT.search(data, 0, 1000)):
        return found[1].decode(errors="replace")
    return engine


def _candidates(root: Element, data: bytes) -> Iterator[tuple[bool, str | None]]:
    yield from _in_attributes(root)
    # Most pages that name nothing can be told without a look at each element.
    if not re.search(rb"model|engine|ocr|htr|transcribed|erkennung", data.lower()):
        return
    for element in root.iterdescendants(etree.Element):
        found: list[tuple[bool, str | None]] = list(_in_attributes(element))
        # <model>x</model>, <model name="x"/> or <meta name="model" content="x"/>
        by_tag = _names(local_name(element.tag))
        key = element.get("name") or element.get("key") or element.get("type") or ""
        if (is_model := _names(key) if by_tag is None else by_tag) is not None:
            keys = ("content", "value", *(() if by_tag is None else ("name", "id")))
            found += [(is_model, value) for value in (element.text, *map(element.get, keys))]
        if found and not any(map(_is_about_other_work, (element, *element.iterancestors()))):
            yield from found


def _in_attributes(element: Element) -> Iterator[tuple[bool, str]]:
    for key, value in element.items():
        if (is_model := _names(local_name(key))) is not None:
            yield is_model, value


@lru_cache(maxsize=1024)
def _names(name: str) -> bool | None:
    """True for a name that stands for a model, false for an engine, None for neither."""
    plain = re.sub("[^a-z]", "", name.lower())
    return True if _MODEL.fullmatch(plain) else False if _TOOL.fullmatch(plain) else None


def _is_about_other_work(element: Element) -> bool:
    name = local_name(element.tag)
    return role_named(name) in (page.TRANSLATION, page.FIGURE) or "layout" in name.lower()
