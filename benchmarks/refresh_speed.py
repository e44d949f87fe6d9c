"""A refresh with nothing to do, against Dagster materialising an empty asset.

python -m benchmarks.refresh_speed [--pages 40000]
"""

import argparse
import json
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.archives import build_archive
from famulus_pipeline_tests.assets.deployment import MATERIALIZE, REFRESH, call

COLLECTIONS, CLASSIFIERS, ROUNDS = 20, 10, 5
GUESS = "class {}:\n    def predict(self, questions): return ['entails'] * len(questions)\n"
EMPTY = "import dagster\n\n@dagster.asset\ndef empty() -> None: ...\n"
IN_PROCESS = "defs = dagster.Definitions([empty], executor=dagster.in_process_executor)\n"


def declare(home: Path) -> None:
    """Classifiers that cost nothing, so that the first refresh is soon over."""
    names = [f"Guess{number}" for number in range(CLASSIFIERS - 1)]
    (home / "guesses.py").write_text("\n".join(map(GUESS.format, names)))
    specs = json.dumps(["lexical", *(f"guesses:{name}" for name in names)])
    (home / "famulus.toml").write_text(
        f'classifiers = {specs}\n[[archives]]\nroot = "archive"\nper-doc = 4\n'
    )


def build_project(home: Path, pages: int) -> None:
    for number in range(COLLECTIONS):
        build_archive(home / "archive", pages // COLLECTIONS, collection=f"c{number}")
    declare(home)
    timed(home, REFRESH)
    manifests = list((home / "runs/manifests/runs").iterdir())
    assert len(manifests) == COLLECTIONS * CLASSIFIERS
    assert json.loads((home / "data/sentences.json").read_bytes())["stats"]["pages"] == pages


def timed(home: Path, words: list) -> tuple[float, float]:
    """Seconds on the clock and of the processor."""

    def now() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = now()
    done = call(home, words)
    after = now()
    assert done.returncode == 0, done.stderr
    return after[0] - before[0], after[1] - before[1]


def empty_asset(folder: Path, code: str, settings: str) -> Callable[[], tuple[float, float]]:
    folder.mkdir(exist_ok=True)
    (folder / "nothing.py").write_text(code)
    (folder / "dagster.yaml").write_text(settings)
    return lambda: timed(folder, [*MATERIALIZE[:-1], "nothing", "--select", "empty"])


def compare(home: Path) -> None:
    """Ratios are to the faster of the two empty assets."""
    calls = {
        "an empty asset, Dagster's defaults": empty_asset(
            home.with_name("plain"), EMPTY, "telemetry: {enabled: false}"
        ),
        "an empty asset, the project's executor and storage": empty_asset(
            home.with_name("alike"), EMPTY + IN_PROCESS, (home / "dagster.yaml").read_text()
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
    print("| call | seconds | ratio (limit 1.3) | CPU seconds | CPU ratio |\n|---|---|---|---|---|")
    empty_wall, empty_cpu = map(min, *medians[:2])
    for name, (wall, cpu) in zip(calls, medians, strict=True):
        print(
            f"| {name} | {wall:.2f} | {wall / empty_wall:.2f} | {cpu:.2f} | {cpu / empty_cpu:.2f} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=40_000)
    with tempfile.TemporaryDirectory() as folder:
        build_project(Path(folder, "project"), parser.parse_args().pages)
        compare(Path(folder, "project"))
