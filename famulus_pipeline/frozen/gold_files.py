"""The gold of a frozen result: the benchmark, the verdicts and the model-written probes."""

from collections.abc import Collection, Iterator
from pathlib import Path

import orjson

from famulus_pipeline.frozen.archive import Member, json_lines
from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.gold.written_store import store_files
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project


def gold_members(project: Project, public: Collection[str]) -> Iterator[Member]:
    """The files, with the text of these collections alone."""
    yield "data/benchmark.json", _benchmark(project.data / "benchmark.json", public)
    verdicts = [verdict for verdict in read_verdicts(project) if verdict.collection in public]
    rows = (verdict.model_dump(mode="json", exclude_none=True) for verdict in verdicts)
    yield "data/reviews.jsonl", json_lines(rows)
    for path in (path for name in sorted(public) for path in store_files(project, name)):
        yield path.relative_to(project.home).as_posix(), path.read_bytes()


def _benchmark(path: Path, public: Collection[str]) -> Iterator[bytes]:
    """A sentence at a time, since parsing the whole takes seven times the file's size in memory.

    The file is as we wrote it, or freezing would have been refused. Its sentences thus come
    last, and each ends with a brace that is indented by four spaces.
    """
    with path.open("rb") as file:
        for line in file:
            if line.startswith(b'  "sentences": ['):
                break
            yield line
        else:
            raise FamulusError(f"{path} was edited. Run `famulus-logic refresh` first.")
        yield b'  "sentences": ['
        lines, comma = [], b""
        for line in file:
            lines.append(line)
            if line.startswith(b"    }"):
                sentence, lines = b"".join(lines).rstrip(b",\n"), []
                if orjson.loads(sentence)["collection"] in public:
                    yield comma + b"\n" + sentence
                    comma = b","
        yield b"\n  ]\n}\n"
