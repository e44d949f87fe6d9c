"""A refresh with nothing to do, against Dagster materialising an empty asset.

python -m benchmarks.refresh_speed [--pages 40000]
"""

import argparse
import json
import resource
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.archives import build_archive
from famulus_pipeline_tests.assets.deployment import MATERIALIZE, REFRESH, call

COLLECTIONS, CLASSIFIERS, ROUNDS = 20, 10, 5
EMPTY = "import dagster\n\n@dagster.asset\ndef empty() -> None: ...\n"


def build_project(home: Path, pages: int) -> None:
    """Ten hold-out shares of one cheap classifier make 200 run partitions."""
    for number in range(COLLECTIONS):
        build_archive(home / "archive", pages // COLLECTIONS, collection=f"c{number}")
    specs = [f'{{ spec = "lexical", split = {0.3 + n / 25:.2f} }}' for n in range(CLASSIFIERS)]
    (home / "famulus.toml").write_text(
        f'classifiers = [{", ".join(specs)}]\n[[archives]]\nroot = "archive"\nper-doc = 4\n'
    )
    timed(home, REFRESH)
    manifests = list((home / ".famulus/manifests/runs").iterdir())
    assert len(manifests) == COLLECTIONS * CLASSIFIERS
    assert json.loads((home / "data/sentences.json").read_bytes())["stats"]["pages"] == pages


def timed(home: Path, words: list, **variables: Path) -> tuple[float, float]:
    """Seconds on the clock and of the processor."""

    def now() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = now()
    done = call(home, words, **variables)
    after = now()
    assert done.returncode == 0, done.stderr
    return after[0] - before[0], after[1] - before[1]


def compare(home: Path, peer: Path) -> None:
    peer.mkdir(exist_ok=True)
    (peer / "nothing.py").write_text(EMPTY)
    (peer / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
    empty = [*MATERIALIZE[:-1], "nothing", "--select", "empty"]
    calls = {
        "`dagster asset materialize`, an empty asset": lambda: timed(
            peer, empty, DAGSTER_HOME=peer
        ),
        "`dagster asset materialize --select refresh`": lambda: timed(
            home, [*MATERIALIZE, "--select", "refresh"]
        ),
        "`famulus-logic refresh`": lambda: timed(home, REFRESH),
    }
    rounds = [[run() for run in calls.values()] for _ in range(ROUNDS)]
    medians = [
        [statistics.median(each) for each in zip(*times, strict=True)]
        for times in zip(*rounds, strict=True)
    ]
    print("| call | seconds | ratio (limit 1.5) | CPU seconds | CPU ratio |\n|---|---|---|---|---|")
    (empty_wall, empty_cpu), *_ = medians
    for name, (wall, cpu) in zip(calls, medians, strict=True):
        print(
            f"| {name} | {wall:.2f} | {wall / empty_wall:.2f} | {cpu:.2f} | {cpu / empty_cpu:.2f} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=40_000)
    with tempfile.TemporaryDirectory() as folder:
        build_project(Path(folder, "project"), parser.parse_args().pages)
        compare(Path(folder, "project"), Path(folder, "peer"))
