"""Which files of a collection make up which document, and why the others are not read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from famulus_pipeline.corpus import file_names
from famulus_pipeline.corpus.file_names import KINDS, base_name, ending_of, is_plain_page, stem_of
from famulus_pipeline.corpus.folders import (
    MAX_FOLDERS,
    SECOND_READINGS,
    Document,
    Folder,
    document_of,
    scan,
)
from famulus_pipeline.corpus.page import UnreadablePageError
from famulus_pipeline.corpus.roots import File, Root
from famulus_pipeline.project.errors import FamulusError

# In order of preference: an export often holds the same pages in several formats.
_PAGE_FOLDERS = ("pages", "page", "gt-page", "alto")
_FORMAT_FOLDERS = (
    "pagexml", "xml", "fulltext", "ocr", "hocr", "abbyy", "tei", "pdf", "md", "markdown", "txt",
    "text",
)  # fmt: skip
_EXPORT_FOLDERS = re.compile(r"(?:(?:export_job_)?[0-9]+/)+")
_ONE_PAGE = re.compile(rb"""<(?:\w+:)?(?:PcGts|alto|page|seite)[\s>]|class=["']ocr_page""")
_COUNT_FIRST = re.compile(r"0[0-9]{2,}[-_ ]")
_VOLUME = re.compile(r"(?i:vol|band|bd|tom|t[eh]+il|part|book|buch|lib)[a-z]*[-_. ]*[0-9IVX]")
_PADDED = re.compile(r"(?<![0-9])0[0-9]{2,}")
_PAGE_OF_TEXT = 10_000  # bytes
_ENDINGS = list(KINDS)


class Grouping:
    """Walks the folders of one collection."""

    def __init__(self, root: Root) -> None:
        self.not_read: list[tuple[str, str]] = []
        """Each path that was passed over, with the reason. That of a folder ends in a slash."""
        self._root = root

    def documents(self, path: str, collection: str) -> list[Document]:
        """The documents of the collection in this folder."""
        top = self._scan(path)
        formats = {name.lower() for name in top.folders}
        if top.mets or {"page", "alto"} <= formats:
            found = list(self._in_folder(top, "", 0))
        else:
            found = [*self._below(top, top.folders, "", 0), *self._loose(top)]
        return _named(found, collection)

    def _scan(self, path: str) -> Folder:
        folder = scan(self._root, path)
        self.not_read += [(other, why_no_page(other)) for other in folder.others]
        return folder

    def _below(
        self, folder: Folder, names: list[str], above: str, depth: int
    ) -> Iterator[Document]:
        for name in names:
            path = folder.inner(name)
            if name.lower() in SECOND_READINGS:
                self.not_read.append((f"{path}/", "second readings, which only a glob reaches"))
            elif depth >= MAX_FOLDERS:
                self.not_read.append((f"{path}/", f"deeper than {MAX_FOLDERS} folders"))
            else:
                own = f"{above}/{name}" if above else name
                try:
                    inner = self._scan(path)
                except FamulusError as error:
                    if not (depth and isinstance(error.__cause__, PermissionError)):
                        raise
                    self.not_read.append((f"{path}/", "you have no permission to read it"))
                else:
                    yield from self._in_folder(inner, own, depth + 1)

    def _in_folder(self, folder: Folder, name: str, depth: int) -> Iterator[Document]:
        """The folder's own document, and those in the folders under it."""
        formats = sorted(filter(_preference, folder.folders), key=_preference)
        files, rest = self._pages(folder, [one for one in folder.folders if one not in formats])
        found: list[Document] = []
        source = folder.path
        for one in formats:
            # XML beside such a folder has the text, unless that is a folder made for pages.
            preferred = one.lower() in _PAGE_FOLDERS or not _has_markup(files)
            if source != folder.path or not preferred:
                self.not_read.append((f"{folder.inner(one)}/", _read_from(source)))
                continue
            inner = self._scan(folder.inner(one))
            pages, deeper = self._pages(inner, inner.folders, wrapped=True)
            found = list(self._below(inner, deeper, name, depth))
            if pages or found:
                source = inner.path
                self.not_read += [(file[0], _read_from(source)) for file in files]
                files, folder.records = pages, folder.records + inner.records
        if files:
            yield document_of(name, files, folder.index, folder.records)
        if source != folder.path:
            # What stands beside a folder of pages is derived from them, unless it is a volume.
            derived = [one for one in rest if not _VOLUME.match(one)]
            self.not_read += [(f"{folder.inner(one)}/", _read_from(source)) for one in derived]
            rest = [one for one in rest if one not in derived]
        # The volumes of a work share its title, but not its order of pages.
        shared = tuple(file for file in folder.records if not file[0].lower().endswith("mets.xml"))
        for document in (*found, *self._below(folder, rest, name, depth)):
            yield replace(document, records=document.records or shared)

    def _pages(
        self, folder: Folder, names: list[str], *, wrapped: bool = False
    ) -> tuple[list[File], list[str]]:
        """Its pages, with those that have a folder each; and the names of the other folders."""
        files, rest = [], []
        for name in names:
            plain = is_plain_page(name)
            if (wrapped or plain) and (file := self._wrapped(folder.inner(name), name, wrapped)):
                files.append(file)
            else:
                rest.append(name)
        if files and wrapped:
            self.not_read += [(file[0], "the pages have a folder each") for file in folder.pages]
            return files, rest
        return self._one_format(files + folder.pages, is_document=True), rest

    def _wrapped(self, path: str, name: str, any_name: bool) -> File | None:
        """The page in a folder of its own. The harvest names the files beside it."""
        if file := self._root.file(f"{path}/{name}.xml"):
            return file
        pages = scan(self._root, path).pages
        best = sorted(pages, key=lambda file: _ENDINGS.index(ending_of(file[0])))[:1]
        alone = len({file_names.subject_of(file[0]) for file in pages}) == 1
        return best[0] if alone and (any_name or stem_of(best[0][0]) == name) else None

    def _one_format(self, files: list[File], *, is_document: bool) -> list[File]:
        """Each text in its best format."""
        if len({ending_of(file[0]) for file in files}) < 2:
            return files
        # Beside numbered pages of XML, other files are notes, or the whole work once more.
        series = {file_names.series_of(file[0]) for file in files if _has_markup([file])}
        series = series - {None} if is_document else set()
        best: dict[str, str] = {}
        kept = []
        for file in sorted(files, key=lambda file: _ENDINGS.index(ending_of(file[0]))):
            path = file[0]
            first = best.setdefault(file_names.subject_of(path), path)
            if ending_of(first) != ending_of(path):
                self.not_read.append((path, f"{base_name(first)} is read instead"))
            elif _has_markup([file]) or not series or file_names.series_of(path) in series:
                kept.append(file)
            else:
                self.not_read.append((path, "not one of the numbered pages beside it"))
        return kept

    def _loose(self, top: Folder) -> Iterator[Document]:
        """The files in a collection's own folder are whole works, or the pages of flat exports."""
        series: defaultdict[str | None, list[File]] = defaultdict(list)
        for file in self._one_format(top.pages, is_document=False):
            stem = stem_of(file[0])
            counted = is_plain_page(stem) or _COUNT_FIRST.match(stem)
            series["" if counted else file_names.series_of(file[0])].append(file)
        for name, files in series.items():
            plain = [file for file in files if _is_numbered_xml(file)]
            pages = files if name is not None and self._are_pages(files) else plain
            if pages:
                own = (top.index, top.records) if not name else (None, _records_of(top, name))
                yield document_of(name or "", pages, *own)
            for file in sorted(set(files).difference(pages)):
                records = _records_of(top, file_names.subject_of(file[0]))
                yield document_of(stem_of(file[0]), [file], records=records)

    def _are_pages(self, files: list[File]) -> bool:
        """Whether files with counting names are pages, and not letters or volumes."""
        path, kind = files[0][0], file_names.kind_of(files[0][0])
        if len(files) < 2:
            return False
        if kind in ("text", "markdown"):
            named = is_plain_page(stem_of(path)) or _PADDED.search(stem_of(path))
            return bool(named) and all(size < _PAGE_OF_TEXT for _, size, _ in files)
        with suppress(UnreadablePageError):
            return kind != "pdf" and bool(_ONE_PAGE.search(self._root.read(path, start=2000)))
        return False


def why_no_page(path: str) -> str:
    """Why a file of this name is not read."""
    if "\ufffd" in path:
        return "its name is not in UTF-8; rename it"
    if file_names.kind_of(path):
        return "its name says that it is about the archive; rename it if it is a work"
    if ending_of(path) == "zip":
        return "a zip file; give it as --root, or unpack it"
    return "no format that is read; save it as XML, hOCR, PDF, Markdown or text"


def _preference(folder: str) -> int:
    """The rank of a folder that is named after a format, or 0."""
    name = folder.lower()
    if name.startswith("ocr-d-"):  # OCR-D has a folder for each step of its work.
        step = name.removeprefix("ocr-d-")
        return 50 + next((n for n, part in enumerate(("gt", "cor", "ocr")) if part in step), 3)
    known = (*_PAGE_FOLDERS, *_FORMAT_FOLDERS)
    return known.index(name) + 1 if name in known else 0


def _has_markup(files: list[File]) -> bool:
    return any(ending_of(path) in ("xml", "hocr") for path, _, _ in files)


def _is_numbered_xml(file: File) -> bool:
    return ending_of(file[0]) == "xml" and is_plain_page(stem_of(file[0]))


def _read_from(folder: str) -> str:
    return f"the document is read from {folder or '.'}/"


def _records_of(folder: Folder, work: str) -> list[File]:
    """As ``book_meta.xml`` and ``book.mets.xml`` are those of ``book``."""
    own = re.compile(rf"{re.escape(work)}[._-](?:mets|meta)\.xml", re.IGNORECASE)
    return [file for file in folder.records if own.fullmatch(base_name(file[0]))]


def _named(documents: list[Document], collection: str) -> list[Document]:
    """With distinct names, and without the numbers of the job that exported them."""
    wanted = [
        (_EXPORT_FOLDERS.sub("", one.name, 1) if _is_exported(one) else one.name) or collection
        for one in documents
    ]
    taken = Counter(wanted)
    named: dict[str, Document] = {}
    for name, document in zip(wanted, documents, strict=True):
        if taken[name] > 1:
            path = document.files[0][0]
            is_work = stem_of(path) == document.name and f"/{document.name}/" not in f"/{path}"
            name = file_names.composed(base_name(path)) if is_work else document.name or "."
        while name in named:
            name += "+"
        named[name] = replace(document, name=name)
    return list(named.values())


def _is_exported(document: Document) -> bool:
    has_mets = any(path.lower().endswith("mets.xml") for path, _, _ in document.records)
    return has_mets and bool(_EXPORT_FOLDERS.match(document.name))
