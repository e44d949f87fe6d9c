"""What one call is to bring up to date."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from famulus_pipeline.llm.session import Session
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.progress import Progress, silent

RESULTS = (Partition("leaderboard"), Partition("docs_tables"), Partition("report"))


@dataclass(frozen=True)
class Scope:
    """By default everything, with remote models held to the daily budget."""

    targets: Sequence[Partition] | None = None
    """What is asked for. All that it is made of is brought up to date too, within the budget."""
    paid: Sequence[str] = ()
    """The models that the user has named, and so agreed to pay for the targets."""
    then: Sequence[Partition] = ()
    """What is to follow the targets, such as ``RESULTS``."""
    workers: int | None = None
    max_requests: int | None = None
    rebuild: Sequence[Partition] = ()
    """Results of an earlier release that are to be given up."""

    def partitions(self, state: State) -> list[Partition]:
        """All that the call must look at, in the order of building."""
        declared = [partition for stage in state.stages for partition in state.partitions(stage)]
        if self.targets is None:
            return declared
        wanted = _closure(self.targets, state.upstream) | _closure(self.then, state.required)
        stages = [state.stages[name] for name in {partition.stage for partition in wanted}]
        wanted |= {Partition(name) for stage in stages for name in stage.followed_by}
        return [partition for partition in declared if partition in wanted]

    def give_up(self, state: State) -> None:
        """Forget how the results in ``rebuild`` were made, so that they are built anew."""
        for partition in self.rebuild:
            state.manifest_file(partition).unlink(missing_ok=True)

    def asks_for(self, partition: Partition) -> bool:
        """Whether the partition is a target, and not only an input of one."""
        return self.targets is None or partition in self.targets

    def paid_for(self, partitions: Iterable[Partition]) -> Sequence[str]:
        """Naming a model pays for the targets, and not for the rebuilding of their inputs."""
        return self.paid if any(map(self.asks_for, partitions)) else ()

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


def _closure(
    start: Iterable[Partition], before: Callable[[Partition], list[Partition]]
) -> set[Partition]:
    found, waiting = set(), list(start)
    while waiting:
        if (partition := waiting.pop()) not in found:
            found.add(partition)
            waiting += before(partition)
    return found
