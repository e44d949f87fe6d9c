"""The stages, in the order in which they are built."""

from famulus_pipeline.corpus.declared import declared_collections, unchecked_collections
from famulus_pipeline.pipeline.migration import migrate
from famulus_pipeline.pipeline.stages.arguments import Arguments, TriadRuns
from famulus_pipeline.pipeline.stages.benchmark import Benchmark
from famulus_pipeline.pipeline.stages.exports import BenchmarkFile, SentencesFile
from famulus_pipeline.pipeline.stages.probes import Probes
from famulus_pipeline.pipeline.stages.results import DocsTables, Leaderboard, Report
from famulus_pipeline.pipeline.stages.runs import Runs
from famulus_pipeline.pipeline.stages.search import SearchIndex
from famulus_pipeline.pipeline.stages.sentences import Sentences
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.folder import Project

STAGES = {
    stage.name: stage
    for stage in [
        Sentences(),
        SearchIndex(),
        Probes(),
        Benchmark(),
        SentencesFile(),
        BenchmarkFile(),
        Runs(),
        TriadRuns(),
        Arguments(),
        Leaderboard(),
        DocsTables(),
        Report(),
    ]
}


def read_state(project: Project, *, check_privacy: bool = True) -> State:
    """The project as its manifests show it now. No page is looked at."""
    declared = declared_collections if check_privacy else unchecked_collections
    state = State(project, declared(project), STAGES)
    return read_state(project.reopened(), check_privacy=check_privacy) if migrate(state) else state
