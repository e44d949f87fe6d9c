"""Harvest of 40,000 pages, beside a plain script and beside parsing alone.

    python -m benchmarks.harvest_speed [--pages N] [--grammar page] [--peer-python PATH]
    python -m benchmarks.harvest_speed --formats [NAME ...] [--pages N]

Each contender is a whole process on the same files, listing and imports included. The plain
script needs pysbd, in an interpreter of its own that is given. It is linear and slow, so it reads
1,000 pages and its time is scaled. Memory is the peak of all processes together.

With ``--formats`` it times each format, and a zip of PAGE, at 200 pages and at ten times that.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.archives import build_archive
from benchmarks.measuring import Timing, print_header, print_row, run
from benchmarks.page_formats import FORMATS

PEER_PAGES = 1000
NAMES = ["pdai", *FORMATS, "zip"]

HARVEST = """
import sys
from pathlib import Path
from famulus_pipeline.corpus.harvest import harvest
from famulus_pipeline.corpus.layout import list_documents
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection

root, name, home = sys.argv[1:]
found = harvest(Project.open(home), name, Collection(root=root), list_documents(Path(root), name))
print(found.documents_read, "of", found.stats["documents"], "documents read")
"""

PARSE_AND_HASH = """
import hashlib, sys
from pathlib import Path
from lxml import etree

for path in Path(*sys.argv[1:]).rglob("page_*.xml"):
    data = path.read_bytes()
    etree.fromstring(data), hashlib.sha256(data).hexdigest()
"""

PLAIN_SCRIPT = f"""
import hashlib, itertools, sys
from pathlib import Path
import pysbd
from lxml import etree

splitter = pysbd.Segmenter(language="de", clean=False)
sentences = []
for path in itertools.islice(Path(*sys.argv[1:]).rglob("page_*.xml"), {PEER_PAGES}):
    data = path.read_bytes()
    sha256 = hashlib.sha256(data).hexdigest()
    for paragraph in etree.fromstring(data).iter("p", "{{*}}TextRegion"):
        text = " ".join(" ".join(paragraph.itertext()).split())
        sentences += [(sentence, path, sha256) for sentence in splitter.segment(text)]
"""


def contend(script: str, *arguments: object, python: str = sys.executable) -> Timing:
    """Time a script in a process of its own."""
    return run([python, "-c", script, *arguments])


def time_formats(names: list[str], pages: int) -> None:
    """A row for each format, at a tenth of the pages and at all."""
    small = f"{pages // 10:,} pages"
    print_header("format", f"seconds, {small}", f"seconds, {pages:,}", "CPU seconds", "MB")
    for name in names:
        timings = []
        for size in (pages // 10, pages):
            with tempfile.TemporaryDirectory() as scratch:
                root = Path(scratch, "archive")
                build_archive(root, size, collection="c", grammar=name.replace("zip", "page"))
                if name == "zip":
                    root = Path(shutil.make_archive(str(root), "zip", root))
                timings.append(contend(HARVEST, root, "c", Path(scratch, "project")))
        print_row(name, timings[0].figures()[0], *timings[1].figures())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int)
    parser.add_argument("--formats", nargs="*", metavar="NAME")
    parser.add_argument("--grammar", choices=["pdai", "page"], default="pdai")
    parser.add_argument("--peer-python", default=sys.executable)
    options = parser.parse_args()
    if options.formats is not None:
        time_formats(options.formats or NAMES, options.pages or 2000)
        return
    pages = options.pages or 40_000
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "archive"), Path(scratch, "project")
        files = build_archive(root, pages, collection="large", grammar=options.grammar)
        build_archive(root, pages // 10, collection="small", grammar=options.grammar)
        peer = contend(PLAIN_SCRIPT, root, "large", python=options.peer_python)
        scale = max(pages / PEER_PAGES, 1)
        floor = min(contend(PARSE_AND_HASH, root, "large") for _ in range(2))
        small = contend(HARVEST, root, "small", home)
        large = contend(HARVEST, root, "large", home)
        files[0].write_text(files[0].read_text("utf-8").replace("e ", "en ", 1), "utf-8")
        changed = contend(HARVEST, root, "large", home)

    print_header(f"{pages:,} pages of {options.grammar} XML", "seconds", "CPU seconds", "MB", "")
    rows = {
        "harvest": (large, f"{large.seconds / floor.seconds:.1f}x the time of parsing alone"),
        "lxml parse and SHA-256, one thread": (floor, ""),
        f"lxml and pysbd, scaled from {PEER_PAGES:,} pages": (
            peer._replace(seconds=peer.seconds * scale, cpu_seconds=peer.cpu_seconds * scale),
            f"harvest is {peer.seconds * scale / large.seconds:.0f}x as fast",
        ),
        "harvest of a tenth": (small, f"all pages take {large.seconds / small.seconds:.1f}x that"),
        "harvest after one page changed": (changed, changed.said),
    }
    for name, (timing, remark) in rows.items():
        print_row(name, *timing.figures(), remark)


if __name__ == "__main__":
    main()
