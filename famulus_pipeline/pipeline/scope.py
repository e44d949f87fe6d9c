"""What one call is to bring up to date."""

from collections.abc import Sequence
from dataclasses import dataclass

from famulus_pipeline.llm.session import Session
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.project.progress import Progress, silent

#: The joined files that must follow when a stage has been built.
_EXPORTS = {"sentences": "sentences.json", "benchmark": "benchmark.json"}
RESULTS = (Partition("leaderboard"), Partition("docs_tables"), Partition("report"))


@dataclass(frozen=True)
class Scope:
    """By default everything, with remote models held to the daily budget."""

    targets: Sequence[Partition] | None = None
    """What is asked for. Its inputs are brought up to date too, within the budget."""
    paid: Sequence[str] = ()
    """The models that the user has named, and so agreed to pay for the targets."""
    then: Sequence[Partition] = ()
    """What is to follow the targets, such as ``RESULTS``."""
    observe_all: bool = False
    """Whether to look at the other collections' sources too, so that none passes for current."""
    workers: int | None = None
    max_requests: int | None = None

    def partitions(self, state: State) -> list[Partition]:
        """All that the call must look at, in the order of building."""
        declared = [partition for stage in state.stages for partition in state.partitions(stage)]
        if self.targets is None:
            return declared
        wanted: set[Partition] = set()
        queue = [*self.targets, *self.then]
        while queue:
            if (partition := queue.pop()) not in wanted:
                wanted.add(partition)
                queue += state.upstream(partition)
                if export := _EXPORTS.get(partition.stage):
                    queue.append(Partition(export))
        return [partition for partition in declared if partition in wanted]

    def asks_for(self, partition: Partition) -> bool:
        """Whether the partition is a target, and not only an input of one."""
        return self.targets is None or partition in self.targets

    def session(
        self, state: State, paid: Sequence[str] = (), sent: int = 0, progress: Progress = silent
    ) -> Session:
        """A way to language models, for a call that has already ``sent`` so many requests."""
        return Session(
            state.project,
            paid=paid,
            workers=self.workers,
            max_requests=None if self.max_requests is None else self.max_requests - sent,
            progress=progress,
        )
