"""TEI, HTML and house grammars: XML whose elements say what their text is.

Outside TEI nothing depends on a schema. An element is known by its name and its ``type``-like
attributes. One that is unknown is inline where text stands beside it. Otherwise it is a
paragraph, unless the page has its paragraphs under a known name.
"""

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats import roles, tei
from famulus_pipeline.corpus.formats.formulas import formula_text
from famulus_pipeline.corpus.formats.overrides import NOT_CHOSEN, SKIPPED, Selection
from famulus_pipeline.corpus.formats.pagination import PageBuilder
from famulus_pipeline.corpus.formats.parsing import MAX_DEPTH, TOO_DEEP, Element, local_name
from famulus_pipeline.corpus.formats.styles import is_note_mark, style_named, style_of, styled
from famulus_pipeline.corpus.page import Page, UnreadablePageError

UNKNOWN = "unknown element"

# Within a sentence these are words of it, as in "see his <title>Optics</title>".
_WORDS_IN_TEXT = frozenset({None, page.HEADING, page.METADATA, page.FRONT_MATTER})
_NEVER_WORDS = frozenset({"meta", "metadata", "metadaten", "summary", "head", "heading"})
_SPACED = frozenset({"w", "word", "wort", "s", "sentence"})
_TEXT_ATTRIBUTES = ("text", "content", "inhalt")
_IMAGE_ATTRIBUTES = ("image", "imageFilename", "facs", "scan", "bild")
_IN_WORD = ("inWord", "worddiv", "hyphen")
# The versions in a choice that the page does not show.
_EDITED = frozenset({"corr", "reg", "expan", "rdg", "note", "wit", "korrektur", "aufloesung"})


def is_tei(root: Element) -> bool:
    """Whether this is the root of TEI P4 or P5."""
    return local_name(root.tag).lower() in ("tei", "tei.2", "teicorpus", "eebo", "ets")


def read_markup(root: Element, selection: Selection) -> list[Page]:
    """The pages under ``root``. Where there are several page breaks, they are counted."""
    if is_tei(root):
        tei.resolve(root)
    walk = _Walk(root, selection)
    chosen = selection.chosen
    role = UNKNOWN if chosen is None else page.TEXT if root in chosen else NOT_CHOSEN
    walk.block(root, role, f"/{local_name(root.tag)}")
    pages = walk.text.pages
    _settle_unknown(pages)
    if len(pages) > 2:
        pages = [one._replace(number=number) for number, one in enumerate(pages)]
    if len(pages) == 1:
        return [pages[0]._replace(image=next(filter(None, map(root.get, _IMAGE_ATTRIBUTES)), None))]
    if not any(block.role in page.READ for block in pages[0].blocks):
        pages[1].blocks[:0] = pages[0].blocks
        del pages[0]
    return pages


def _settle_unknown(pages: list[Page]) -> None:
    blocks = [block for one in pages for block in one.blocks]
    unknown = sum(len(block.text) for block in blocks if block.role == UNKNOWN)
    if not unknown or unknown < 3 * sum(len(b.text) for b in blocks if b.role == page.TEXT):
        return
    # The names that hold prose somewhere in the file are its paragraphs; the others are labels.
    prose = {b.path for b in blocks if b.role == UNKNOWN and _is_prose(b.text)}
    for one in pages:
        one.blocks[:] = [
            b._replace(role=page.TEXT) if b.role == UNKNOWN and b.path in prose else b
            for b in one.blocks
        ]


def _is_prose(text: str) -> bool:
    inner_words = text.split(None, 12)[1:]
    return any(map(str.islower, inner_words)) or (text[0].islower() and text[-1] == ".")


class _Walk:
    """Goes through the elements in document order."""

    def __init__(self, root: Element, selection: Selection) -> None:
        self.text = PageBuilder()
        self._selection = selection
        self._selects = selection.chosen is not None or bool(selection.skipped)
        self._facsimile = tei.Facsimile(root) if is_tei(root) else None
        self._describe = tei.describe if self._facsimile else roles.describe
        self._is_html = local_name(root.tag) == "html"
        self._depth = 1

    def block(self, element: Element, role: str, path: str) -> None:
        """Read an element that starts and ends a block."""
        if self._facsimile:
            self.text.place(self._facsimile.box(element.get("facs", "")))
            self.text.continues |= element.get("part") in ("M", "F") or bool(element.get("prev"))
        self._content(element, role, path, in_text=False)
        self.text.flush(role, path)

    def _content(self, element: Element, role: str, path: str, *, in_text: bool) -> None:
        text, add = element.text, self.text.add
        if not len(element):
            add(text or next(filter(None, map(element.get, _TEXT_ATTRIBUTES)), None))
            return
        add(text)
        children = [(child, child.tail) for child in element]
        in_text = in_text or bool(text and not text.isspace())
        in_text = in_text or any(tail and not tail.isspace() for _, tail in children)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise UnreadablePageError(TOO_DEEP, element.sourceline)
        for child, tail in children:
            self._child(element, child, role, path, in_text)
            add(tail)
        self._depth -= 1

    def _child(self, parent: Element, child: Element, role: str, path: str, in_text: bool) -> None:
        name, step, own = self._describe(child)
        if self._is_struck(child, name, in_text):
            own = page.VARIANT
        elif in_text and self._is_word(name, own):
            own = roles.INLINE
        elif own is None and self._describe(parent)[0] in roles.PARAGRAPHS:
            own = roles.INLINE if style_named(name) else roles.LINE
        if self._selects:
            own = self._selected(child, own, role)
        if own in roles.IN_FLOW or (own in (page.FORMULA, page.INITIAL) and in_text):
            self._inline(child, name, own, role, path)
        elif own is None or own in page.READ or own == NOT_CHOSEN:
            self.text.flush(role, path)
            if own == page.FORMULA:
                self.text.add(formula_text(child))
                self.text.flush(page.FORMULA, f"{path}/{step}")
            else:
                self.block(child, self._block_role(own, role), f"{path}/{step}")
        else:
            self._leave_out(child, own, f"{path}/{step}", (role, path))

    def _is_word(self, name: str, own: str | None) -> bool:
        if self._facsimile:
            return own is None or (name in ("label", "docauthor") and own == page.HEADING)
        return own in _WORDS_IN_TEXT and name not in _NEVER_WORDS

    def _is_struck(self, child: Element, name: str, in_text: bool) -> bool:
        if name == "s" and not self._facsimile:
            # In HTML it strikes out; other grammars put it around each sentence.
            beside = (
                other for other in (child.getprevious(), child.getnext()) if other is not None
            )
            if self._is_html or in_text or any(map(_is_emphasis, beside)):
                return True
        return style_of(child, name) == "struck"

    def _block_role(self, own: str | None, outer: str) -> str:
        if outer in (page.HEADING, page.LIST) and own in (None, page.TEXT):
            return outer
        return own or (UNKNOWN if self._selection.chosen is None else outer)

    def _selected(self, child: Element, own: str | None, outer: str) -> str | None:
        selection = self._selection
        if child in selection.skipped:
            return SKIPPED
        if selection.chosen is None:
            return own
        if child in selection.chosen:
            if outer == NOT_CHOSEN or own == page.NOTE:
                return page.TEXT
            in_sentence = self.text.before().strip()
            return own if own in roles.IN_FLOW else roles.INLINE if in_sentence else page.TEXT
        if outer == NOT_CHOSEN or (child in selection.above and own not in roles.IN_FLOW):
            return own if own == roles.PAGE_BREAK else NOT_CHOSEN
        return own

    def _inline(self, child: Element, name: str, own: str | None, role: str, path: str) -> None:
        text = self.text
        if own in (roles.LINE_BREAK, roles.PAGE_BREAK):
            self._break(child, own == roles.PAGE_BREAK, role, path)
        elif own == page.FORMULA:
            text.add(formula_text(child))
        elif own == roles.NOTE_MARK or (name in ("ref", "a") and _points_to_note(child, text)):
            text.add(page.muted("".join(child.itertext())))
        elif style := style_of(child, name):
            text.add(styled("".join(child.itertext()), style, text.before()))
        elif own == roles.CHOICE and len(child):
            self._choose(child, role, path)
        elif own == roles.GAP:
            text.add(page.GAP)
            self._leave_out(child, page.OTHER, f"{path}/{local_name(child.tag)}", (role, path))
        else:
            if own == roles.LINE and self._facsimile:
                text.place(self._facsimile.box(child.get("facs", "")))
            self._content(child, role, path, in_text=True)
            if own == roles.LINE:
                text.break_line()
            elif name in _SPACED and _wants_space(child):
                text.add(" ")

    def _choose(self, choice: Element, role: str, path: str) -> None:
        shown = next((v for v in choice if local_name(v.tag) not in _EDITED), choice[0])
        for version in choice:
            if version is shown:
                self._content(version, role, path, in_text=True)
            else:
                steps = f"{local_name(choice.tag)}/{local_name(version.tag)}"
                self.text.leave_out(" ".join(version.itertext()), page.VARIANT, f"{path}/{steps}")

    def _break(self, child: Element, new_page: bool, role: str, path: str) -> None:
        in_word = child.get("break") == "no" or (child.get("type") or child.get("rend")) in _IN_WORD
        self.text.break_line(in_word=in_word)
        facs = child.get("facs", "")
        if new_page:
            image, size = self._facsimile.scan(facs) if self._facsimile else (facs or None, None)
            following = Page([], printed=child.get("n") or None, image=image, size=size)
            self.text.break_page(following, role, path)
        elif facs and self._facsimile:
            self.text.place(self._facsimile.box(facs))

    def _leave_out(self, element: Element, role: str, path: str, around: tuple[str, str]) -> None:
        nested = len(element)
        self.text.leave_out(
            " ".join(element.itertext()) if nested else element.text or "", role, path
        )
        if role == page.NOTE:
            if self.text.before()[-1:].isalpha() and (element.tail or "")[:1].isalpha():
                self.text.add(" ")
        # A footnote that runs over only repeats a page break of the text.
        elif nested:
            for turn in element.iter("{*}pb"):
                self._break(turn, True, *around)


def _is_emphasis(element: Element) -> bool:
    name, _, role = roles.describe(element)
    return role == roles.INLINE and name not in _SPACED


def _points_to_note(link: Element, text: PageBuilder) -> bool:
    mark = link.text or ""
    return is_note_mark(mark) or (mark.isdecimal() and text.before()[-1:] in tuple(".,;:"))


def _wants_space(word: Element) -> bool:
    """Words and sentences may stand without spaces between their elements."""
    following = word.getnext()
    if word.tail or word.get("join") in ("right", "both"):
        return False
    return following is None or not (
        local_name(following.tag) == "pc" or following.get("join") in ("left", "both")
    )
