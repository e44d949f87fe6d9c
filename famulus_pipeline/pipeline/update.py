"""Bringing partitions up to date. One that fails holds back only what is made of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby

from filelock import FileLock, Timeout

from famulus_pipeline.corpus.declared import choose_collections, folders_of
from famulus_pipeline.corpus.layout import Document
from famulus_pipeline.corpus.observation import Observation, last_observation
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.sources import look_at, note_problem
from famulus_pipeline.pipeline.stage import State, Work
from famulus_pipeline.pipeline.stages.exports import BenchmarkFile, keep_edits
from famulus_pipeline.project.errors import FamulusError, InputError, UnfinishedError
from famulus_pipeline.project.files import file_name
from famulus_pipeline.project.folder import Project


class Listener:
    """Hears what an update does. This one ignores it all."""

    def progress(self, task: str, done: int, total: int, detail: str = "") -> None:
        """A long build has come this far."""

    def tell(self, message: str) -> None:
        """Something that the user should know, though the work goes on."""

    def observed(self, state: State, collection: str, version: str) -> None:
        """A collection's source was looked at."""

    def built(self, state: State, partition: Partition) -> None:
        """A partition was built; ``state`` has its new manifest."""

    def found_current(self, state: State, partition: Partition) -> None:
        """A partition needed no build."""


@dataclass
class Outcome:
    """What an update did, and what it left."""

    built: list[Partition] = field(default_factory=list)
    failures: dict[Partition, Exception] = field(default_factory=dict)
    remedies: list[str] = field(default_factory=list)
    """For each model with requests left, why, and how to get them answered."""
    gained: bool = False
    """Whether some target is current now, or further on than it was."""

    def raise_if_incomplete(self) -> None:
        """Raise one error with a line for each cause of work left undone."""
        if not self.failures:
            return
        causes: dict[str, list[Partition]] = {}
        for partition, error in self.failures.items():
            known = isinstance(error, FamulusError)
            cause = str(error) if known else f"{type(error).__name__}: {error}"
            causes.setdefault(cause, []).append(partition)
        lines = [
            f"{first}{f' and {len(more)} more' if more else ''}: {cause}"
            for cause, (first, *more) in causes.items()
        ]
        errors = list(self.failures.values())
        kind = InputError if all(isinstance(e, InputError) for e in errors) else UnfinishedError
        raise kind("\n".join([*lines, *self.remedies])) from errors[0]


def update(
    project: Project, scope: Scope | None = None, listener: Listener | None = None
) -> Outcome:
    """Build what is stale within ``scope``, which is everything by default."""
    return _Update(read_state(project), scope or Scope(), listener or Listener()).run()


@dataclass
class _Update:
    start: State
    scope: Scope
    listener: Listener
    outcome: Outcome = field(default_factory=Outcome)
    documents: dict[str, Sequence[Document]] = field(default_factory=dict)
    seen_before: dict[str, Observation | None] = field(default_factory=dict)
    unchanged: State | None = None
    """The last reading, for as long as nothing has needed a build."""

    def run(self) -> Outcome:
        if self.scope.targets is None:
            self._check_declarations()
        partitions = self.scope.partitions(self.start)
        if Partition(BenchmarkFile.name) in partitions and (edits := keep_edits(self.start)):
            self.listener.tell(f"Took in {edits} edits of data/benchmark.json as verdicts.")
        for partition in self.start.partitions("sentences"):
            if self.scope.observe_all or partition in partitions:
                self._observe(partition)
        listener, sent = self.listener, 0
        for _, group in groupby(partitions, key=lambda partition: partition.stage):
            of_stage = list(group)
            # Naming a model pays for the targets, and not for the rebuilding of their inputs.
            paid = self.scope.paid if any(map(self.scope.asks_for, of_stage)) else ()
            with self.scope.session(self.start, paid, sent, listener.progress) as session:
                work = Work(session, paid, self.documents, listener.progress, listener.tell)
                self._update_stage(of_stage, work)
                self.outcome.remedies += session.problems()
                sent += session.sent
        return self.outcome

    def _check_declarations(self) -> None:
        """Settings that yield no partition would otherwise pass in silence."""
        project = self.start.project
        for archive in project.settings.archives:
            if not project.path(archive.root).is_dir() and not folders_of(project, archive):
                error = InputError(f"There is no folder {archive.root}. Is its drive mounted?")
                self.outcome.failures[Partition("archive", archive.root)] = error
        for name, spec in project.settings.classifiers_by_name.items():
            try:
                choose_collections(self.start.collections, spec.collections)
            except InputError as error:
                self.outcome.failures[Partition("classifier", name)] = error

    def _observe(self, partition: Partition) -> None:
        project, name = self.start.project, partition.key
        collection = self.start.collections[name]
        self.seen_before[name] = last_observation(project, name)
        try:
            version, self.documents[name] = look_at(project, name, collection)
        except FamulusError as error:
            self._fail(partition, error)
        else:
            self.listener.observed(self.start, name, version)

    def _update_stage(self, partitions: list[Partition], work: Work) -> None:
        state = self.unchanged = self.unchanged or self._state(partitions[0])
        due = []
        for partition in partitions:
            unread = partition.stage == "sentences" and partition.key not in self.documents
            if unread or self._held_back(state, partition):
                continue
            if state.why_due(partition):
                due.append(partition)
            else:
                self._keep(state, partition)
        if due:
            self.unchanged = None
            with self._guarded(due[0]):
                state.stages[due[0].stage].prefetch(state, [p.key for p in due], work)
        for partition in due:
            with self._guarded(partition), self._locked(partition):
                # Another call may have built it, or changed its inputs, while this one waited.
                state = self._state(partition)
                if self._held_back(state, partition):
                    continue
                if state.why_due(partition):
                    self._build(state, partition, work)
                else:
                    self._keep(state, partition)

    def _held_back(self, state: State, partition: Partition) -> bool:
        obstacle = state.upstream_obstacle(partition)
        if obstacle and not self.outcome.failures:
            self.outcome.failures[partition] = UnfinishedError(f"it waits for {obstacle}")
        # A call that has achieved nothing leaves the results as they were.
        fruitless = (
            partition in self.scope.then and self.outcome.failures and not self.outcome.gained
        )
        return bool(obstacle or fruitless)

    def _keep(self, state: State, partition: Partition) -> None:
        self._note_gain(state, partition)
        self.listener.found_current(state, partition)

    def _build(self, state: State, partition: Partition, work: Work) -> None:
        before = state.version(partition)
        built = state.stages[partition.stage].make(state, partition.key, work)
        self.outcome.built.append(partition)
        if built.unfinished:
            self.outcome.failures[partition] = UnfinishedError(built.unfinished)
        after = replace(state)
        if not built.unfinished or built.version != before:
            self._note_gain(after, partition)
        self.listener.built(after, partition)

    def _note_gain(self, state: State, partition: Partition) -> None:
        # A partition with nothing to ask says nothing about whether the named model exists.
        idle = self.scope.paid and state.summary(partition).get("idle")
        self.outcome.gained |= self.scope.asks_for(partition) and not idle

    def _state(self, partition: Partition) -> State:
        if partition.key:
            return replace(self.start)
        # What joins all partitions reads the settings anew: another call may have added to them.
        return read_state(self.start.project.reopened())

    @contextmanager
    def _guarded(self, partition: Partition) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A user's classifier or a full disk may raise anything.
            self._fail(partition, error)

    def _fail(self, partition: Partition, error: Exception) -> None:
        if partition.stage == "sentences":
            note_problem(self.start.project, self.seen_before[partition.key], str(error))
            state = replace(self.start)
            if (since := state.unchecked_since(partition.key)) and state.intact(partition):
                self.listener.tell(
                    f"{partition.key} is unchecked since {since}; its last sentences serve."
                )
                if not self.scope.asks_for(partition):
                    return
        self.outcome.failures[partition] = error

    @contextmanager
    def _locked(self, partition: Partition) -> Iterator[None]:
        lock = FileLock(self.start.project.state / "locks" / file_name(str(partition)))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self.listener.tell(f"Waiting for another call that is building {partition}.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
