"""The steps that ``benchmarks.everything`` times, each as a whole process."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import NamedTuple

from benchmarks import everything_inputs as inputs
from benchmarks.measuring import Timing, run

CHECKOUT = Path(__file__).absolute().parent.parent
PAGES = CHECKOUT.parent / "shared" / "corpora" / "pages"
CLAIM = "Der Komet verliert die größte Höhe."

# What steps are measured against, where they have no limit in seconds.
BARE_START = "a start with its libraries"
READING = "reading the pairs"
EMPTY_RUN = "an empty Dagster run"
UPDATE = "Python: refresh, cold"
PEER = "scikit-learn's TF-IDF and regression, 5 folds"

_SCRIPTS = {
    BARE_START: "import cyclopts, pydantic, rich.console, rich.table",
    EMPTY_RUN: """
import dagster as dg

@dg.asset
def nothing(): ...

with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
    dg.materialize([nothing], instance=instance)
""",
}
_REFRESH = "import famulus_pipeline as famulus; famulus.refresh()"
_LOAD = """
import polars as pl
pairs = pl.read_parquet(".famulus/tables/*/pairs.parquet")
"""
_PEER = f"""{_LOAD}
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

model = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=30))
texts, gold = (pairs["sentence"] + " " + pairs["probe"]).to_list(), pairs["gold"].to_list()
cross_val_predict(model, texts, gold, groups=pairs["group"].to_list(), cv=GroupKFold(5))
"""


class Step(NamedTuple):
    name: str
    timing: Timing
    against: str | float | None = None
    """The name of an earlier step, or a limit in seconds."""


@dataclass(frozen=True)
class Shell:
    """Runs programs in a project folder."""

    home: Path

    def python(self, *words: object) -> Timing:
        env = {"FAMULUS_HOME": str(self.home), "DAGSTER_HOME": str(self.home)}
        return run([sys.executable, *words], self.home, env | {"PYTHONPATH": str(CHECKOUT)})

    def famulus(self, *words: object) -> Timing:
        return self.python(Path(sys.executable).with_name("famulus-logic"), *words)

    def command(self, line: str, against: str | float, *more: object) -> Step:
        return Step(f"CLI: {line}", self.famulus(*line.split(), *more), against)

    def dagster(self, asset: str, partition: str = "") -> Timing:
        words = ["asset", "materialize", "-m", "famulus_pipeline.definitions", "--select", asset]
        chosen = ["--partition", partition] if partition else []
        return self.python("-m", "dagster", *words, *chosen)

    def in_turn(self, *lines: list[object]) -> Timing:
        seconds, cpu_seconds, megabytes, _ = zip(*(self.famulus(*w) for w in lines), strict=True)
        return Timing(sum(seconds), sum(cpu_seconds), max(megabytes))


def _in_new(folder: Path) -> Shell:
    folder.mkdir()
    return Shell(folder)


def warm_up(folder: Path) -> None:
    """Compile the modules, as an install does."""
    shell = _in_new(folder / "warm-up")
    shell.in_turn(["init"], ["refresh"], ["--help"])
    shell.dagster("refresh")
    shell.python("-c", _SCRIPTS[EMPTY_RUN])


def of_fixed_size(folder: Path) -> Iterator[Step]:
    """What does not depend on the size of a project."""
    shell = _in_new(folder / "first-run")
    for name, script in _SCRIPTS.items():
        yield Step(name, shell.python("-c", script))
    yield shell.command("--help", 0.3)
    yield shell.command("relations", 0.3)
    yield shell.command("support", BARE_START)
    yield Step("CLI: the first run, init and refresh", shell.in_turn(["init"], ["refresh"]), 15)
    yield shell.command("triad --judge oracle", BARE_START)
    section = "data/examples/e57/section.json"
    yield shell.command("argue --reading Q --distractors", BARE_START, "--section", section)
    if PAGES.is_dir():
        demo = _in_new(folder / "demo").in_turn(
            ["harvest", "--root", PAGES, "--per-doc", 50],
            ["probe"],
            ["bench", "--classifier", "lexical"],
            ["bench", "--classifier", "fast"],
            ["report"],
        )
        yield Step("CLI: five commands from real pages to a leaderboard", demo, 60)


def through_python(shell: Shell, *, with_peer: bool) -> Iterator[Step]:
    """A cold build, with each asset's seconds as Dagster has recorded them."""
    cold = shell.python("-c", _REFRESH)
    yield Step(READING, shell.python("-c", _LOAD))
    if with_peer:
        yield Step(PEER, shell.python("-c", _PEER))
    recorded = shell.python("-m", "benchmarks.everything_assets")
    for asset, seconds in json.loads(recorded.said).items():
        against = PEER if with_peer and asset == "runs of fast" else READING
        yield Step(f"Python: {asset}", Timing(seconds, nan, nan), against)
    yield Step(UPDATE, cold, READING)
    again = shell.python("-c", _REFRESH)
    yield Step("Python: refresh, nothing to do", again, EMPTY_RUN)


def reading_commands(shell: Shell, page: Path) -> Iterator[Step]:
    """The commands that build nothing, on a project that is up to date."""
    yield shell.command("refresh --dry-run", BARE_START)
    yield shell.command("inspect", BARE_START, page)
    yield shell.command("report", 1)
    yield shell.command("report --run fast", 1)
    yield shell.command("compare fast lexical", READING)
    yield shell.command("audit", READING)
    yield shell.command("ask --classifier lexical", READING, CLAIM)
    yield shell.command("freeze", READING, "paper")
    yield shell.command("report --frozen", READING, "frozen/paper.zip")


def building_commands(folder: Path) -> Iterator[Step]:
    """A project that commands declare, one after another."""
    shell = _in_new(folder / "commands")
    yield shell.command(f"harvest --per-doc {inputs.PER_DOCUMENT}", EMPTY_RUN, "--root=../archive")
    yield shell.command("probe", EMPTY_RUN)
    yield shell.command("bench --classifier lexical", EMPTY_RUN)
    yield shell.command("race lexical fast", EMPTY_RUN)
    yield shell.command("import --collection outside", EMPTY_RUN, inputs.write_gold(shell.home))


def through_dagster(folder: Path, *, singly: bool) -> Iterator[Step]:
    """``refresh`` and, in a project of their own, a partition of each asset."""
    shell = Shell(inputs.declared_project(folder / "dagster"))
    yield Step("Dagster: refresh, cold", shell.dagster("refresh"), UPDATE)
    yield Step("Dagster: refresh, nothing to do", shell.dagster("refresh"), EMPTY_RUN)
    if not singly:
        return
    shell, first = Shell(inputs.declared_project(folder / "assets")), inputs.COLLECTIONS[0]
    partitions = {
        **dict.fromkeys(["sentences", "probes", "benchmark", "search_index"], first),
        "runs": f"fast|{first}",
        **dict.fromkeys(["leaderboard", "docs_tables", "report"], ""),
        "triad_runs": "oracle|shipped",
        "arguments": "oracle|e57",
    }
    for asset, partition in partitions.items():
        yield Step(f"Dagster: {asset}", shell.dagster(asset, partition), EMPTY_RUN)


def refreshes(folder: Path, page: Path) -> Iterator[Step]:
    """A project's life under ``refresh``. It changes the archive, and so comes last."""
    shell = Shell(inputs.declared_project(folder / "refresh"))
    yield Step("CLI: refresh, cold", shell.famulus("refresh"), UPDATE)
    yield Step("CLI: refresh, nothing to do", shell.famulus("refresh"), EMPTY_RUN)
    shell.famulus("audit")
    inputs.type_verdicts(shell.home)
    yield shell.command("audit --apply", UPDATE)
    inputs.edit_page(page)
    yield Step("CLI: refresh, one page edited", shell.famulus("refresh"), UPDATE)
