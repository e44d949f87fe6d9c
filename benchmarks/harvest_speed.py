"""Harvest of 40,000 pages, beside a plain script and beside parsing alone.

    python -m benchmarks.harvest_speed [--pages N] [--grammar page] [--peer-python PATH]

Each contender is a whole process on the same files, listing and imports included. The plain
script needs pysbd, in this interpreter or in the one given. It is linear and slow, so it reads
1,000 pages and its time is scaled. Memory is the peak of all processes together.
"""

import argparse
import contextlib
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.archives import build_archive

PEER_PAGES = 1000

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


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    said: str


def run(script: str, *arguments: object, python: str = sys.executable) -> Timing:
    """Time a script in a process of its own."""
    cpu, start, peak = _children_cpu(), time.perf_counter(), 0.0
    command = [python, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            peak = max(peak, _megabytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - start
        said = process.communicate()[0].strip()
    if process.returncode:
        sys.exit(f"A contender failed under {python}.")
    return Timing(seconds, _children_cpu() - cpu, peak, said)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _megabytes(pid: int) -> float:
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [list(map(int, line.split())) for line in table.splitlines()]
    return sum(rss for own, parent, rss in rows if pid in (own, parent)) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=40_000)
    parser.add_argument("--grammar", choices=["pdai", "page"], default="pdai")
    parser.add_argument("--peer-python", default=sys.executable)
    options = parser.parse_args()
    pages = options.pages
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "archive"), Path(scratch, "project")
        files = build_archive(root, pages, collection="large", grammar=options.grammar)
        build_archive(root, pages // 10, collection="small", grammar=options.grammar)
        peer = run(PLAIN_SCRIPT, root, "large", python=options.peer_python)
        scale = max(pages / PEER_PAGES, 1)
        floor = min(run(PARSE_AND_HASH, root, "large") for _ in range(2))
        small = run(HARVEST, root, "small", home)
        large = run(HARVEST, root, "large", home)
        files[0].write_text(files[0].read_text("utf-8").replace("e ", "en ", 1), "utf-8")
        changed = run(HARVEST, root, "large", home)

    print(f"| {pages:,} pages of {options.grammar} XML | seconds | CPU seconds | MB | |")
    print("|---|---:|---:|---:|---|")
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
        figures = f"{timing.seconds:.1f} | {timing.cpu_seconds:.1f} | {timing.megabytes:.0f}"
        print(f"| {name} | {figures} | {remark} |")


if __name__ == "__main__":
    main()
