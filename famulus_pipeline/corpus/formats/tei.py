"""What the elements of TEI mean for the running text.

TEI has a closed vocabulary, and its ``type`` and ``place`` mostly describe text that is read all
the same: an addition in the margin, a ``div`` of remarks. So names count here, and few attributes.
"""

import re
from functools import lru_cache

from lxml import etree

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats import roles
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.formats.regions import box_of, size_of
from famulus_pipeline.corpus.formats.styles import style_named
from famulus_pipeline.corpus.page import Box, around

_NAMES = {
    page.TEXT: """tei tei.2 teicorpus text group body front back floatingtext lg sp spgrp epigraph
        postscript prologue epilogue sourcedoc surfacegrp""",
    page.HEADING: """head opener closer salute signed dateline byline trailer speaker argument
        docauthor docdate doctitle titlepart meeting""",
    page.LIST: "list item listbibl entry entryfree biblstruct biblfull",
    page.FRONT_MATTER: "titlepage docimprint docedition imprimatur castlist divgen",
    page.NOTE: "note notegrp stage witdetail wit listapp rt metamark set",
    page.METADATA: """teiheader facsimile standoff index desc interp interpgrp span spangrp fs join
        joingrp alt altgrp link linkgrp timeline certainty precision respons listperson listplace
        listorg listevent listwit listrelation listtranspose msdesc binaryobject""",
    page.VARIANT: "del delspan surplus secl rdg rdggrp",
    page.FIGURE: "figure figdesc graphic media",
    page.TABLE: "table",
    page.FORMULA: "formula math",
    roles.INLINE: """add addspan subst mod restore redo undo retrace supplied unclear damage
        damagespan hi emph foreign distinct mentioned socalled said q quote cit term gloss title
        name rs persname placename orgname geogname forename surname rolename addname namelink
        genname country region settlement district bloc address addrline date time num measure unit
        abbr expan ex am sic corr orig reg lem ref ptr anchor milestone handshift bibl author editor
        s cl phr w m c pc g ruby rb rhyme caesura code ident email idno lang material""",
    roles.LINE: "l line",
    roles.LINE_BREAK: "lb cb gb space",
    roles.PAGE_BREAK: "pb",
    roles.CHOICE: "choice app",
    roles.GAP: "gap ellipsis notatedmusic",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_DIVISIONS = dict.fromkeys(
    """contents toc tableofcontents index titlepage imprint colophon advertisement advertisements
    errata corrigenda inhaltsverzeichnis register""".split(),  # noqa: SIM905
    page.FRONT_MATTER,
)
_DIVISIONS |= dict.fromkeys(("notes", "footnotes", "endnotes", "apparatus"), page.NOTE)
_DIVISIONS |= {"bibliography": page.LIST, "references": page.LIST}
_BESIDE_EDITION = {"translation": page.TRANSLATION, "commentary": page.NOTE}
_EDITORS = "beside-edition"
_FURNITURE = (page.RUNNING_HEAD, page.PAGE_NUMBER, page.CATCHWORD, page.SIGNATURE, page.FOOTER)
_PAGE_NUMBER_TYPES = ("pagenum", "pagenumber", "page-number", "pag", "num", "folio", "page")
_GLOSSES = {"reg": "name", "expan": "abbr"}
_SCANS = ("{*}facsimile", "{*}sourceDoc")
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_DIVISION = re.compile(r"div[0-7]?")
_ONE_LETTER = re.compile(r"1\s*(?:letter|char)\w*")
_LINE_END = re.compile("EOL(?:un)?hyphen")


def describe(element: Element) -> tuple[str, str, str | None]:
    """An element's lower-case name, its step in a path, and its role if that is known."""
    name, step, role = _by_name(local_name(element.tag))
    if role is not None:
        return name, step, role
    kind = element.get("type", "")
    if _DIVISION.fullmatch(name):
        role = _DIVISIONS.get(re.sub(r"[\W_]", "", kind.lower()), page.TEXT)
        role = _BESIDE_EDITION.get(kind, role) if element.get(_EDITORS) else role
    elif name == "fw":
        said = page.PAGE_NUMBER if kind.lower() in _PAGE_NUMBER_TYPES else roles.role_named(kind)
        role = said if said in _FURNITURE else page.RUNNING_HEAD
    elif name == "label":
        role = page.NOTE if "margin" in element.get("place", "") else page.HEADING
    elif name in ("p", "ab", "seg", "zone", "surface"):
        _, _, said = roles.describe(element)
        aside = said in (*_FURNITURE, page.NOTE) or (name != "seg" and said == page.HEADING)
        aside = aside or kind in ("caption", "table")
        role = said if aside else roles.INLINE if name == "seg" else page.TEXT
    else:
        return roles.describe(element)
    plain = not kind or role in (page.TEXT, roles.INLINE)
    return name, step if plain else f"{step}[@type='{kind}']", role


@lru_cache(maxsize=1024)
def _by_name(step: str) -> tuple[str, str, str | None]:
    return step.lower(), step, _ROLES.get(step.lower())


def resolve(root: Element) -> None:
    """Rewrite the markup whose meaning depends on other elements, so that none does."""
    _resolve_revisions(root)
    _resolve_variants(root)
    _resolve_characters(root)
    _resolve_renditions(root)
    for surface in root.iterfind("{*}sourceDoc//{*}surface"):
        surface.insert(0, surface.makeelement("pb", {k: surface.get(k, "") for k in ("n", "facs")}))
    # Beside a text, a transcription of the surfaces repeats it.
    if any(text.strip() for body in root.iterfind("{*}text") for text in body.itertext()):
        for source in root.iterfind("{*}sourceDoc"):
            source.tag = "facsimile"
            etree.strip_elements(source, "pb", with_tail=False)
    # Beside an edition, a translation is the editor's. Elsewhere it may be all the text there is.
    for outer in root.iterfind(".//{*}div[@type='edition']/.."):
        for division in outer.iterchildren("{*}div"):
            division.set(_EDITORS, "1")
    # Page breaks of a second edition would cut the first one's pages.
    breaks = list(root.iter("{*}pb"))
    for other in breaks:
        if other.get("ed") != breaks[0].get("ed"):
            other.tag = "milestone"


def _resolve_revisions(root: Element) -> None:
    for change in root.iterfind(".//{*}mod[@type]"):
        change.tag = "del" if style_named(change.get("type", "")) == "struck" else change.tag
    # To restore a word that was replaced is to cancel its replacement.
    for outer in (*root.iter("{*}restore"), *root.iterfind(".//{*}restore/{*}subst")):
        for addition in outer.findall("{*}add") if outer.find("{*}del") is not None else ():
            addition.tag = "surplus"
    undone = {id_ for undo in root.iter("{*}undo") for id_ in _ids(undo.get("target"))}
    undone -= {id_ for redo in root.iter("{*}redo") for id_ in _ids(redo.get("target"))}
    for deletion in list(root.iter("{*}del", "{*}delSpan")):
        above = next(deletion.iterancestors("{*}restore", "{*}del"), None)
        if _id(deletion) in undone or (above is not None and local_name(above.tag) == "restore"):
            deletion.tag = "mod"
            deletion.attrib.clear()
    for addition in root.iter("{*}add") if undone else ():
        if _id(addition) in undone:
            addition.tag = "del"
    if next(root.iter("{*}delSpan"), None) is not None:
        _strike_spans(root)
    # The file has transposed words in the order that their author rejected.
    moved = {
        id_ for ptr in root.iterfind(".//{*}transpose/{*}ptr") for id_ in _ids(ptr.get("target"))
    }
    for element in root.iter(etree.Element) if moved else ():
        if _id(element) in moved:
            element.insert(0, element.makeelement("gap"))


def _strike_spans(root: Element) -> None:
    """Move what each ``delSpan`` covers into it. Without its anchor, it ends with its parent."""
    ahead = {_id(element): element for element in root.iter(etree.Element)}
    ends: set[Element | None] = set()
    struck: dict[Element, list[str]] = {}
    for event, element in etree.iterwalk(root, ("start", "end")):
        part = "text" if event == "start" else "tail"
        ahead.pop(_id(element), None)
        if event == "end":
            ends.discard(element)
        elif local_name(element.tag) == "delSpan":
            target = element.get("spanTo", "").lstrip("#")
            ends.add(ahead.get(target, element.getparent()))
            struck[element] = []
        if ends and (text := getattr(element, part)):
            next(reversed(struck.values())).append(text)
            setattr(element, part, " " if text[0].isspace() or text[-1].isspace() else "")
    for span, texts in struck.items():
        span.text = "".join(texts)


def _resolve_variants(root: Element) -> None:
    for element in list(root.iter("{*}subst", "{*}app", "{*}reg", "{*}am", "{*}expan", "{*}cit")):
        name, parent = local_name(element.tag), element.getparent()
        outer = "" if parent is None else local_name(parent.tag)
        if name == "subst":  # It holds no text of its own, so its spaces only lay out the file.
            element.text = (element.text or "").strip()
            for child in element:
                child.tail = (child.tail or "").strip()
        elif name == "app" and (element.get("from") or element.get("loc")):
            # An entry that points to its lemma repeats words of the text.
            if element.get("from") or element.find("{*}lem") is None:
                element.tag = "note"
        elif name == "cit":
            for source in element.iterchildren("{*}bibl"):
                source.tag = "note"
        elif (name, outer) == ("am", "expan") or (name in _GLOSSES and _is_gloss(element)):
            element.tag = "surplus"
    etree.strip_tags(root, "{*}rdgGrp")


def _is_gloss(element: Element) -> bool:
    """As in ``<name><reg>Roma</reg>Romam</name>`` and ``<abbr>M.<expan>Marcus</expan></abbr>``."""
    word = element.getparent()
    if word is None or not local_name(word.tag).lower().endswith(_GLOSSES[local_name(element.tag)]):
        return False
    return len(word) > 1 or bool((word.text or "").strip() or (element.tail or "").strip())


def _resolve_characters(root: Element) -> None:
    for element in list(root.iter("{*}g", "{*}gap", "{*}unclear", "{*}damage", "{*}pc")):
        name, sign = local_name(element.tag), element.get("ref", "")
        empty = not (len(element) or element.text)
        if _LINE_END.search(sign) or (name == "pc" and element.get("force") == "weak"):
            element.clear(keep_tail=True)
            element.tag = "lb"
            element.set("break", "no")
        elif name == "gap":
            _resolve_gap(element)
        elif empty and sign.endswith("abque"):
            element.text = "que"
        elif empty and name != "pc":
            element.tag = "gap"


def _resolve_gap(gap: Element) -> None:
    """One lost letter in a word of five or more leaves the word, and so the sentence, readable."""
    extent = gap.get("extent") or f"{gap.get('quantity')} {gap.get('unit')}"
    previous, parent = gap.getprevious(), gap.getparent()
    before = previous.tail if previous is not None else None if parent is None else parent.text
    word = re.split(r"\W", (before or "")[-9:])[-1] + re.split(r"\W", (gap.tail or "")[:9])[0]
    if _ONE_LETTER.fullmatch(extent) and len(word) >= 4 and word.isalpha():
        gap.clear(keep_tail=True)
        gap.tag, gap.text = "c", "•"


def _resolve_renditions(root: Element) -> None:
    """Give each element the style that the header defines for its ``rendition``."""
    styles = {
        _id(rendition): style
        for rendition in root.iterfind("{*}teiHeader//{*}rendition")
        if (style := style_named(rendition.text or ""))
    }
    names = {"struck": "struck", "raised": "sup", "lowered": "sub"}
    for element in root.iterfind(".//*[@rendition]") if styles else ():
        if style := next(filter(None, map(styles.get, _ids(element.get("rendition")))), None):
            element.set("rend", names[style])


class Facsimile:
    """The images and zones to which ``facs`` points."""

    def __init__(self, root: Element) -> None:
        parts = (part for scans in root.iterchildren(*_SCANS) for part in scans.iter(etree.Element))
        self._parts = {f"#{id_}": part for part in parts if (id_ := _id(part))}

    def scan(self, facs: str) -> tuple[str | None, tuple[int, int] | None]:
        """The image of a page, and the size in which its zones are given."""
        if (part := self._parts.get(facs)) is None:
            return facs.lstrip("#") or None, None
        surface = next(part.iterancestors("{*}surface"), part)
        graphic = next(part.iter("{*}graphic"), surface.find("{*}graphic"))
        size = size_of(surface.get("lrx"), surface.get("lry"))
        return None if graphic is None else graphic.get("url"), size

    def box(self, facs: str) -> Box | None:
        """The place of a line or paragraph."""
        if (zone := self._parts.get(facs)) is None or local_name(zone.tag) != "zone":
            return None
        corners = [box_of(point.split(",") * 2) for point in zone.get("points", "").split()]
        return box_of(map(zone.get, ("ulx", "uly", "lrx", "lry"))) or around(corners)


def _id(element: Element) -> str:
    return element.get(_ID) or element.get("id") or ""


def _ids(pointers: str | None) -> list[str]:
    return [id_ for pointer in (pointers or "").split() if (id_ := pointer.lstrip("#"))]
