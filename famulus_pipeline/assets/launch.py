"""Carrying out the plan: observe the sources, fill the answer cache, and launch the runs."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import dagster as dg
from sqlalchemy.exc import DBAPIError

from famulus_pipeline.assets import runner
from famulus_pipeline.assets.factory import BuildFailure
from famulus_pipeline.assets.instance import close_dead_runs, open_instance
from famulus_pipeline.assets.partitions import register_partitions
from famulus_pipeline.assets.sources import Observer
from famulus_pipeline.corpus.layout import Document
from famulus_pipeline.corpus.observation import Observation, last_observation
from famulus_pipeline.pipeline import plan
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.outcome import Outcome, cause_of
from famulus_pipeline.pipeline.prepare import declaration_faults, prepare
from famulus_pipeline.pipeline.privacy import protect
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.sources import look_at, note_problem
from famulus_pipeline.pipeline.stage import Work
from famulus_pipeline.pipeline.stages.exports import keep_edits
from famulus_pipeline.pipeline.stages.results import LEADERBOARD
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project


def launch(project: Project, scope: Scope, listener: Listener) -> Outcome:
    """Bring the scope up to date, with the runs in the project's own history."""
    state = prepare(project, listener.tell)
    try:
        with open_instance(state.project) as instance:
            return Launch(instance, state, scope, listener).run()
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except (DBAPIError, sqlite3.Error) as error:
        remedy = (
            "Check that Postgres runs, and call again"
            if project.settings.cluster
            else "Free some disk space. If .famulus/dagster is damaged, delete it"
        )
        raise FamulusError(
            f"Cannot keep Dagster's history: {getattr(error, 'orig', error)}.\n"
            f"{remedy}; no result is lost."
        ) from error


@dataclass
class Launch:
    """One call's way through the plan."""

    instance: dg.DagsterInstance
    state: State
    """The latest reading."""
    scope: Scope
    listener: Listener
    tags: Mapping[str, str] = field(default_factory=dict)
    """Of the runs."""
    outcome: Outcome = field(default_factory=Outcome, init=False)
    _lacking: set[Partition] = field(default_factory=set, init=False)
    """Those that have failed and left nothing to build on, and all that is made of them."""
    _documents: dict[str, Sequence[Document]] = field(default_factory=dict, init=False)
    _seen_before: dict[str, Observation | None] = field(default_factory=dict, init=False)
    _sent: int = field(default=0, init=False)

    def run(self, *, leave: Collection[Partition] = ()) -> Outcome:
        """Build what is due. With ``leave``, build only what those are made of."""
        self._observer = Observer(self.instance)
        close_dead_runs(self.instance, self.state.project)
        register_partitions(self.instance, self.state)
        if self.scope.targets is None:
            self.outcome.failures |= declaration_faults(self.state)
        partitions = self.scope.partitions(self.state)
        self._look_at_sources(partitions)
        if leave:
            partitions = plan.inputs_of(self.state, leave, partitions)
        for wave in plan.waves(self.state, partitions):
            if LEADERBOARD in wave and self.scope.targets is not None:
                self._build_free_runs(partitions)
            self._build(wave)
        self._report_observations(leave)
        for partition in partitions:
            if self.scope.targets is None or partition in self.outcome.built:
                tell_failed_checks(self.state, partition, self.listener)
        return self.outcome

    def _look_at_sources(self, partitions: Sequence[Partition]) -> None:
        project, tell = self.state.project, self.listener.tell
        self.scope.give_up(self.state)
        if Partition("benchmark.json") in partitions and (edits := keep_edits(self.state)):
            tell(f"Took in {edits} edits of data/benchmark.json as verdicts.")
        for partition in (each for each in partitions if each.stage == "sentences"):
            name = partition.key
            self._seen_before[name] = last_observation(project, name)
            try:
                self._documents[name] = look_at(project, name, self.state.collections[name])
            except FamulusError as error:
                self._fail(partition, error)
        self._read_again()

    def _build(self, wave: Sequence[Partition]) -> None:
        self._hold_back(wave)
        ready = [each for each in wave if each not in {*self._lacking, *self.outcome.failures}]
        due, unrecorded = plan.due(self.state, ready), self._unrecorded(ready)
        pending = [each for each in ready if each in due or each in unrecorded]
        self._note_gains(each for each in ready if each not in pending)
        if not pending:
            return
        paid = self.scope.paid_for(wave)
        with self.scope.session(self.state, paid, self._sent, self.listener.progress) as session:
            work = Work(session, self.listener, paid, self._documents)
            asking = [each for each in due if self.state.models(each)]
            self._get_approval(asking, work)
            sent = self._send_to_workers(due, work) if self.state.project.settings.cluster else ()
            pending = [each for each in pending if each not in sent]
            self._fill_cache([each for each in asking if each not in sent], work)
            while pending := self._hold_back(pending):
                shared = [each for each in pending if each.key == pending[0].key]
                self._run(shared, work)
                ended = {*work.done, *self.outcome.failures}
                pending = [each for each in pending if each not in ended]
            self.outcome.remedies += session.problems()
            self._sent += session.sent
        if any(each.stage == "sentences" for each in work.done):
            self.state = read_state(protect(self.state.project, self.listener.tell))

    def _get_approval(self, asking: Sequence[Partition], work: Work) -> None:
        if asking and (approve := self.listener.approve):
            estimate = plan.estimate(self.state, asking, work.session)
            approve(plan.beyond_budget(self.state.project, estimate, work.named))

    def _send_to_workers(self, due: Iterable[Partition], work: Work) -> Collection[Partition]:
        """Have workers build those that take long, and tell which they have seen to."""
        from famulus_pipeline.cluster.dispatch import Dispatch, is_worth_sending

        long = [each for each in due if is_worth_sending(self.state, each, work)]
        before = self._before_building(long)
        close = partial(close_dead_runs, self.instance, self.state.project)
        ended = Dispatch(self.instance, self.state, work, self.tags, close).build(long)
        self._after_building(before, work, {p: error for p, error in ended.items() if error})
        return ended

    def _fill_cache(self, asking: Sequence[Partition], work: Work) -> None:
        """All of these are of one stage."""
        if not asking:
            return
        stage, keys = self.state.stages[asking[0].stage], [each.key for each in asking]
        # The build meets the same fault, and is the place to report it.
        with suppress(FamulusError):
            stage.prefetch(self.state, keys, work)

    def _run(self, partitions: Sequence[Partition], work: Work) -> None:
        before, failures = self._before_building(partitions), {}
        try:
            runner.run(self.instance, self.state, partitions, work, self.tags)
        except BuildFailure as failure:
            failures[failure.partition] = failure.error
        self._after_building(before, work, failures)

    def _before_building(self, partitions: Sequence[Partition]) -> dict[Partition, str]:
        """Record their sources, and return their versions."""
        self._report_observations(partitions)
        return {partition: self.state.version(partition) for partition in partitions}

    def _after_building(
        self, before: Mapping[Partition, str], work: Work, failures: Mapping[Partition, Exception]
    ) -> None:
        self._read_again()
        for partition, error in failures.items():
            self._fail(partition, error, usable=partition in work.done)
        done = [each for each in before if each in work.done]
        self.outcome.built += [each for each in done if work.done[each]]
        self._note_gains(
            each
            for each in done
            if each not in self.outcome.failures or self.state.version(each) != before[each]
        )

    def _build_free_runs(self, seen_to: Collection[Partition]) -> None:
        if self.outcome.failures and not self.outcome.gained:
            return
        with self.scope.session(self.state) as session:
            free = [each for each in plan.free_runs(self.state, session) if each not in seen_to]
        # Nobody has asked for these, so the leaderboard names a fault of theirs, and this call not.
        asked_for = dict(self.outcome.failures)
        self._build(free)
        self.outcome.failures = asked_for

    def _hold_back(self, partitions: Sequence[Partition]) -> list[Partition]:
        """Those of these that can be built."""
        # A call that has achieved nothing leaves the results as they were.
        fruitless = self.outcome.failures and not self.outcome.gained
        for partition in partitions:
            spared = fruitless and partition == LEADERBOARD and not self.scope.asks_for(partition)
            if spared or self._lacking.intersection(self.state.required(partition)):
                self._lacking.add(partition)
        return [partition for partition in partitions if partition not in self._lacking]

    def _fail(self, partition: Partition, error: Exception, *, usable: bool = False) -> None:
        if partition.stage == "sentences":
            note_problem(self.state.project, self._seen_before[partition.key], cause_of(error))
            if usable := self._read_again().stands_in(partition):
                since = self.state.unchecked_since(name := partition.key)
                self.listener.tell(f"{name} is unchecked since {since}; its last sentences serve.")
                if not self.scope.asks_for(partition):
                    return
        self.outcome.failures[partition] = error
        if not usable:
            self._lacking.add(partition)

    def _note_gains(self, partitions: Iterable[Partition]) -> None:
        for partition in filter(self.scope.asks_for, partitions):
            # A partition with nothing to ask says nothing about whether the named model exists.
            self.outcome.gained |= not (
                self.scope.paid and self.state.summary(partition).get("idle")
            )

    def _unrecorded(self, partitions: Sequence[Partition]) -> set[Partition]:
        """Those that the history lacks, after a kill, an upgrade or its deletion."""
        by_run = defaultdict(set)
        for partition in partitions:
            if manifest := self.state.manifest(partition):
                by_run[manifest.dagster_run].add(partition)
        if ids := list(filter(None, by_run)):
            for run in self.instance.get_runs(dg.RunsFilter(run_ids=ids)):
                del by_run[run.run_id]
        return set().union(*by_run.values())

    def _report_observations(self, partitions: Iterable[Partition]) -> None:
        for observation in self._observer.news(self.state, partitions):
            self.instance.report_runless_asset_event(observation)

    def _read_again(self) -> State:
        self.state = read_state(self.state.project.reopened())
        return self.state


def tell_failed_checks(state: State, partition: Partition, listener: Listener) -> None:
    """Say what each check has found wrong with the partition's last build."""
    manifest = state.manifest(partition)
    for name, fault in manifest.failed_checks.items() if manifest else ():
        listener.tell(f"Check {name} fails on {partition}: {fault}")
