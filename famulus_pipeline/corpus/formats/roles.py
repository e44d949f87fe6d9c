"""What the names of elements, region types and classes say about their text.

Names are compared in lower case and without separators, so ``running-head``, ``RunningHead``
and ``running_head`` are one.
"""

import re
from functools import lru_cache
from itertools import pairwise

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.parsing import Element, local_name

INLINE = "inline"
LINE = "line"
LINE_BREAK = "line break"
PAGE_BREAK = "page break"
NOTE_MARK = "note mark"
CHOICE = "choice"
GAP = "gap"
_BREAKS = frozenset({LINE_BREAK, PAGE_BREAK, GAP})
IN_FLOW = _BREAKS | {INLINE, LINE, CHOICE, NOTE_MARK}
"""The roles of elements that do not end a block."""

PARAGRAPHS = ("p", "para", "paragraph", "par", "absatz", "abs", "alinea", "paragraphe", "ab")

_NAMES = {
    page.TEXT: " ".join(PARAGRAPHS)
    + """ body text maintext bodytext fliesstext haupttext textblock block main mainzone content
        inhalt prose lg stanza strophe verse poem gedicht blockquote sp div section abschnitt
        transcription transkription original column spalte kolumne front back theorem lemma proof
        corollary proposition definition satz lehrsatz beweis quotation blockzitat continuation
        fortsetzung contents""",
    page.HEADING: """head heading headline h h1 h2 h3 h4 h5 h6 title titel subtitle untertitel
        subheading subhead ueberschrift zwischenueberschrift rubric rubrik titre sectiontitle
        chaptertitle kapiteltitel headingline opener closer salute salutation anrede dateline
        datumszeile signed unterschrift byline trailer speaker address adresse""",
    page.LIST: """list liste ul ol dl item li listitem listenpunkt eintrag listlabel listbibl
        bibliography literatur references""",
    page.FORMULA: """formula formel math maths mathml equation gleichung eq eqn tex latex formule
        displaymath inlinemath displayformula dispformula inlineformula texmath chem""",
    page.INITIAL: "dropcapital dropcap dropcapitalzone dropcapitalline initial initiale",
    page.RUNNING_HEAD: """fw header pageheader pagehead runninghead runningheader runningtitle
        runningtitlezone runhead kolumnentitel kopfzeile kopf seitenkopf kopftitel
        titrecourant entete topmargin letterhead briefkopf furniture""",
    page.PAGE_NUMBER: """pagenumber pagenum pageno pagenr pnum pgnum printedpage pagelabel folio
        foliation foliierung pagination paginierung seitenzahl seitennummer blattzahl blattnummer
        numbering numberingzone linenumber zeilennummer""",
    page.CATCHWORD: "catchword catch kustode kustos custos reclame reklamante",
    page.SIGNATURE: """signaturemark signature sig bogensignatur signatur bogennorm quiremark
        quiremarks quiremarkszone""",
    page.FOOTER: "footer pagefooter runningfoot runningfooter fusszeile fuss foot bottommargin",
    page.NOTE: """note notes footnote footnotes footnotecontinued endnote endnotes fn fngroup
        sidenote marginnote marginalnote marginal marginalia margin margintextzone leftmargin
        rightmargin innermargin outermargin aside gloss glosse annotation annotations comment
        comments commentary kommentar remark remarks editorial apparatus apparat anmerkung
        anmerkungen anm fussnote fussnoten marginalie marginalien randnotiz randbemerkung
        randglosse notiz bemerkung floating""",
    page.TABLE: """table tables tabelle tabular tableau tablezone tablewrap tableregion row tr
        td th cell zelle""",
    page.FIGURE: """figure figures fig figdesc figcaption caption image img picture photo graphic
        graphiczone illustration diagram drawing plate chart map ornament decoration abbildung
        abb bild grafik zeichnung skizze tafel figur bildunterschrift bildbeschreibung legende
        legend description desc beschreibung alt alttext svg stamp stempel seal stampzone
        sealzone musiczone credit""",
    page.TRANSLATION: """translation translations translated transl trans uebersetzung
        uebersetzungen traduction english en de deutsch
        modernized modernised modernisierung normalized
        normalised normalisierung""",
    page.METADATA: """meta metadata metadaten teiheader facsimile standoff biblio provenance
        provenienz processing verarbeitung info pageinfo docinfo properties summary
        zusammenfassung regest keywords schlagworte schlagwoerter entities model modell ocrmodel
        ocrmodell engine generator software creator confidence konfidenz quality qualitaet
        language languages sprache timestamp created filename prompt reasoning thinking warnings
        script style""",
    page.FRONT_MATTER: """titlepage titelblatt titlepagezone toc tocentry tableofcontents
        inhaltsverzeichnis index register imprint impressum colophon advertisement advert""",
    page.VARIANT: "del deleted deletion strike struck strikethrough gestrichen streichung rdg",
    page.OTHER: "digitizationartefactzone noise watermark wasserzeichen listing",
    INLINE: """hi i b u em strong span sub sc emph emphasis
        italic italics bold kursiv fett gesperrt
        sperrung antiqua underline unterstrichen smallcaps foreign term name persname placename
        orgname person place ort date datum num abbr expan sic corr orig reg add ins supplied
        unclear unsicher q quote zitat a ref bibl seg w word wort c s sentence lem""",
    LINE: "l line zeile textline ln vers",
    LINE_BREAK: "lb br cb linebreak zeilenumbruch zb",
    PAGE_BREAK: "pb pagebreak seitenumbruch",
    NOTE_MARK: """fnref noteref footnoteref footnotemark footnotemarker fnmark notemark noteanchor
        fussnotenzeichen fussnotenverweis anmerkungszeichen""",
    CHOICE: "choice app",
    GAP: "gap illegible unreadable unleserlich luecke lacuna",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_SPELLING = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "é": "e", "ê": "e"})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
# As part of a longer name these say too little: ``text-style``, ``page-head``, ``sub-section``.
_VAGUE = frozenset({"style", "script", "index", "language", "alt", "english", "margin", "quality"})
_LONG_NAMES = sorted(
    (name for name in _ROLES.keys() - _VAGUE if len(name) > 5), key=lambda name: (-len(name), name)
)
_KINDS = frozenset({"type", "typ", "role", "rolle", "class", "klasse", "kind", "art", "category"})
_KINDS |= {"kategorie", "function", "funktion", "label", "zone", "region"}
# These attributes describe looks, and count only where they say "margin" or "struck".
_LOOKS = frozenset({"place", "position", "rend", "style"})
_YES = frozenset({"true", "yes", "ja"})
# On these, an attribute describes what is named, as in <name type="map">.
_NAMING = frozenset({"name", "rs", "term", "persname", "placename", "date", "num", "measure"})
# An addition is part of its sentence wherever it was written.
_NAMING |= {"add", "ins", "supplied", "einfuegung"}
_POINTERS = frozenset({"ref", "xref", "a", "ptr", "anchor", "sup"})


@lru_cache(maxsize=4096)
def role_named(name: str) -> str | None:
    """The role that a name stands for, or one of its words does, as in ``footnote-text``."""
    words = [word.lower() for word in _WORD.findall(name.translate(_SPELLING))]
    whole = "".join(words) if name.isascii() else re.sub(r"[\W_]", "", name.lower())
    whole = whole.translate(_SPELLING)
    if whole in _ROLES or "after" in words:  # as in class="after-heading"
        return _ROLES.get(whole)
    pairs = map("".join, pairwise(words))
    parts = [*pairs, *(word for word in words if len(word) > 2 and word not in _VAGUE)]
    # German joins its words: Textabsatz, Randanmerkung.
    parts += [known for known in _LONG_NAMES if known in whole]
    roles = [_ROLES[part] for part in parts if part in _ROLES]
    if "ref" in words or "link" in words or whole.endswith("verweis"):
        return NOTE_MARK if page.NOTE in roles else INLINE
    telling = [role for role in roles if role not in (page.TEXT, INLINE, LINE)]
    return next(iter(telling or roles), None)


def region_role(label: str | None) -> str:
    """The role of a region of a layout analysis. Unknown and absent labels mean text."""
    role = role_named(label.partition(":")[0]) if label else None
    return page.TEXT if role is None or role in IN_FLOW else role


def describe(element: Element) -> tuple[str, str, str | None]:
    """An element's lower-case name, its step in a path, and its role if that is known."""
    if attributes := element.items():
        attributes = [(k, v) for k, v in attributes if k in _KINDS or k in _LOOKS or v in _YES]
    return _describe(str(element.tag), *attributes)


@lru_cache(maxsize=4096)
def _describe(tag: str, *attributes: tuple[str, str]) -> tuple[str, str, str | None]:
    step = local_name(tag)
    name, role = step.lower(), role_named(step)
    if name in _NAMING or role in _BREAKS:
        return name, step, role or INLINE
    for key, value in attributes:
        said = role_named(key if value in _YES else value)
        if key in _LOOKS and said not in (page.NOTE, page.VARIANT):
            continue
        if name in _POINTERS and said:
            said = NOTE_MARK if said in (page.NOTE, NOTE_MARK) else INLINE
        if _overrules(said, role):
            return name, f"{step}[@{key}='{value}']", said
    return name, step, role


def _overrules(said: str | None, named: str | None) -> bool:
    """Whether an attribute counts for more than the name: <p type="note">, not <note type="p">."""
    if said is None or named is None:
        return said is not None
    if said == page.TEXT or said in IN_FLOW:
        return said == NOTE_MARK and (named in page.READ or named in IN_FLOW)
    return named in page.READ or named in IN_FLOW or said not in page.READ
