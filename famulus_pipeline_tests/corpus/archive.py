"""Small archives on disk, and their harvest."""

import polars as pl

from famulus_pipeline.corpus.harvest import harvest
from famulus_pipeline.corpus.layout import list_documents
from famulus_pipeline.corpus.store import all_sentences
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection

PAGE_2019 = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"


class Archive:
    """The collection ``c`` under ``root``, in the canonical layout."""

    def __init__(self, home, root=None):
        self.home = home
        self.root = root or home.parent / "archive"

    def write(self, *pages, document="doc", first=1):
        """Write pages, where None is a missing one, and return their paths."""
        paths = []
        for number, content in enumerate(pages, first):
            if content is not None:
                name = f"page_{number:03}"
                paths.append(self.put(f"c/{document}/pages/{name}/{name}.xml", content))
        return paths

    def put(self, relative, content="<p>Der Mond ist rund.</p>"):
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def harvest(self, name="c", keep=(), **settings):
        collection = Collection(root=str(self.root), **{"per_doc": 0} | settings)
        documents = list_documents(self.root, name, collection.glob)
        return harvest(Project.open(self.home, {}), name, collection, documents, keep=keep)

    def readings(self, *pages, **settings):
        """The statements of these pages."""
        self.write(*pages)
        return self.harvest(**settings).sample["reading"].to_list()

    def read(self, files):
        """The statements of these files, given by their paths in the collection."""
        for path, content in files.items():
            self.put(f"c/{path}", content)
        return self.harvest().sample["reading"].to_list()

    def sources(self, *fields):
        """For each statement of the last harvest, these fields of each of its pages."""
        statements = self.stored().filter(pl.col("dropped").is_null())["provenance"].to_list()
        return [[tuple(map(page.get, fields)) for page in pages] for pages in statements]

    def stored(self, name="c"):
        return all_sentences(Project.open(self.home, {}), name).collect()


def house(*paragraphs):
    return "<page>" + "".join(f"<p>{text}</p>" for text in paragraphs) + "</page>"


def equiv(text, attributes=""):
    return f"<TextEquiv {attributes}><Unicode>{text}</Unicode></TextEquiv>"


def region(*lines, attributes=""):
    inner = "".join(f"<TextLine>{equiv(line)}</TextLine>" for line in lines)
    return f"<TextRegion {attributes}>{inner}</TextRegion>"


def page_xml(*content, metadata=""):
    body = f"<Metadata>{metadata}</Metadata><Page>{''.join(content)}</Page>"
    return f'<PcGts xmlns="{PAGE_2019}">{body}</PcGts>'


def tei(body, header="", before_text=""):
    parts = f"<teiHeader>{header}</teiHeader>{before_text}<text><body>{body}</body></text>"
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{parts}</TEI>'


def mets(*pages, description=""):
    """Each page is its file's address, and the attributes of its ``div``."""
    files = "".join(
        f'<file ID="f{n}"><FLocat xlink:href="{address}"/></file>'
        for n, (address, _) in enumerate(pages)
    )
    divisions = "".join(
        f'<div {attributes}><fptr><area FILEID="f{n}"/></fptr></div>'
        for n, (_, attributes) in enumerate(pages)
    )
    return f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
    <dmdSec>{description}</dmdSec><fileSec>{files}</fileSec>
    <structMap TYPE="PHYSICAL"><div>{divisions}</div></structMap></mets>"""
