"""Small archives on disk, and their harvest."""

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

    def harvest(self, name="c", **settings):
        collection = Collection(root=str(self.root), **{"per_doc": 0} | settings)
        documents = list_documents(self.root, name, collection.glob)
        return harvest(Project.open(self.home, {}), name, collection, documents)

    def readings(self, *pages, **settings):
        """The statements of these pages."""
        self.write(*pages)
        return self.harvest(**settings).sample["reading"].to_list()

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
