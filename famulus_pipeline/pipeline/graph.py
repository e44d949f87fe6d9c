"""The stages in the order in which they are built."""

from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.arguments import Arguments, TriadRuns
from famulus_pipeline.pipeline.stages.benchmark import Benchmark
from famulus_pipeline.pipeline.stages.exports import BenchmarkFile, SentencesFile
from famulus_pipeline.pipeline.stages.probes import Probes
from famulus_pipeline.pipeline.stages.results import DocsTables, Leaderboard, Report
from famulus_pipeline.pipeline.stages.runs import Runs
from famulus_pipeline.pipeline.stages.search import SearchIndex
from famulus_pipeline.pipeline.stages.sentences import Sentences
from famulus_pipeline.project.folder import Project

STAGES = {
    stage.name: stage
    for stage in [
        Sentences(),
        SentencesFile(),
        Probes(),
        Benchmark(),
        BenchmarkFile(),
        Runs(),
        Leaderboard(),
        DocsTables(),
        Report(),
        SearchIndex(),
        TriadRuns(),
        Arguments(),
    ]
}


def read_state(project: Project) -> State:
    """The project as its manifests show it now. No source is looked at."""
    return State(project, declared_collections(project), STAGES)
