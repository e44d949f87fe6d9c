"""Building: each function does what the command of its name does, and Dagster records the runs.

Work that is left undone raises ``FamulusError``. What was finished is kept, and the same call goes
on from there.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from famulus_pipeline.api.declaring import declare_and_build, default_listener
from famulus_pipeline.api.reading import leaderboard, sentences
from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.gold.written_store import drop_probes
from famulus_pipeline.pipeline.dry_run import Plan, plan
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.overrides import BenchOverrides, HarvestOverrides, ProbeOverrides
from famulus_pipeline.pipeline.prepare import prepare
from famulus_pipeline.pipeline.rebuild import rebuild_notice, rebuild_scope
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.stages.exports import keep_edits
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import SETTINGS_FILE, Where, open_project
from famulus_pipeline.review.agreement import disagreement_notice

if TYPE_CHECKING:
    import polars as pl

Names = str | Sequence[str]


def refresh(
    *,
    rebuild: Names | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
    project: Where = None,
    listener: Listener | None = None,
) -> "pl.DataFrame | Plan":
    """Bring all that ``famulus.toml`` declares up to date. Remote models keep to the daily budget.

    Parameters
    ----------
    rebuild
        Give up what is kept from an earlier release for these collections, or for all if the list
        is empty, and pay for building it anew.
    workers
        Requests in flight to one endpoint.
    max_requests
        Send no more than this many requests.
    dry_run
        Change nothing, and return what is stale and what models would be asked.
    project
        The project or its folder.
    listener
        Takes messages and progress, which by default go to standard error.

    Returns
    -------
    polars.DataFrame or Plan
        The ``leaderboard``; in a dry run the plan, which prints as a few lines.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> "macro_f1" in famulus.refresh().columns
    True
    >>> famulus.refresh(dry_run=True)
    Everything is up to date.
    Model requests to come: 0
    """
    opened, listener, scope = open_project(project), listener or default_listener(), Scope()
    if not (opened.home / SETTINGS_FILE).exists():
        raise InputError(f"{opened.home} has no {SETTINGS_FILE} yet. Start with init or harvest.")
    if rebuild is not None:
        scope = rebuild_scope(read_state(opened), _listed(rebuild))
    scope = replace(scope, workers=workers, max_requests=max_requests)
    if dry_run:
        return plan(opened, scope)
    if scope.rebuild and listener.approve:
        # Asked now, since a refusal must find what is kept still there.
        listener.approve((planned := plan(opened, scope)).estimate)
        listener = listener if planned.uncounted else replace(listener, approve=None)
    outcome = update(opened, scope, listener)
    state = read_state(opened.reopened())
    if not outcome.built and not outcome.failures:
        listener.tell("Everything is up to date.")
    listener.show(state, scope)
    for notice in disagreement_notice(read_verdicts(state.project)), rebuild_notice(state):
        if notice:
            listener.tell(notice)
    outcome.raise_if_incomplete()
    return leaderboard(project=opened)


def harvest(
    root: Path | str | None = None,
    *,
    collections: Names = (),
    glob: Names = (),
    per_doc: int | None = None,
    project: Where = None,
    listener: Listener | None = None,
) -> "pl.DataFrame":
    """Read pages into sentences, and keep a stable sample of the statements.

    Parameters
    ----------
    root
        The folder or zip file that holds the collections; by default those that are declared.
    collections
        Which of them; all unless named.
    glob
        Patterns from the root to the pages, for other layouts.
    per_doc
        Statements to keep of each document; 0 keeps all.
    project, listener
        As for ``refresh``.

    Returns
    -------
    polars.DataFrame
        The sampled ``sentences`` of these collections.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> famulus.harvest(collections="sternwarte")["collection"].unique().to_list()
    ['sternwarte']
    """
    opened, listener = open_project(project), listener or default_listener()
    overrides = HarvestOverrides(
        Path(root) if root else None, _listed(collections), _listed(glob), per_doc
    )
    declare_and_build(
        opened,
        overrides.declare,
        lambda state: Scope([Partition("sentences", name) for name in overrides.chosen]),
        listener,
    )
    declared = read_state(opened.reopened()).collections
    return sentences(*(name for name in overrides.chosen if name in declared), project=opened)


def probe(
    model: str | None = None,
    *,
    limit: int | None = None,
    collections: Names = (),
    verifier: str | None = None,
    drop: str | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
    project: Where = None,
    listener: Listener | None = None,
) -> "pl.DataFrame | Plan":
    """Write probes and near misses for the sentences, and assemble the benchmark.

    Parameters
    ----------
    model
        ``"rules"``, or a language model, which is then paid for. By default each collection's own.
    limit
        How many sentences get probes, spread evenly over collections and documents.
    collections
        Which collections; all harvested ones unless named.
    verifier
        A second model that judges the generated gold.
    drop
        Delete the unreviewed probes that this model has written.
    workers, max_requests, dry_run, project, listener
        As for ``refresh``.

    Returns
    -------
    polars.DataFrame or Plan
        The benchmark of these collections, a row for each pair, with the gold before review.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> sorted(famulus.probe("rules", collections="sternwarte")["role"].unique())
    ['distractor', 'near_miss', 'positive']
    """
    import polars as pl

    from famulus_pipeline.project.shelf import load_table

    opened, listener = open_project(project), listener or default_listener()
    state = read_state(opened) if dry_run else prepare(opened, listener.tell)
    overrides = ProbeOverrides(model, limit, _listed(collections), verifier, drop)
    names = overrides.choose(state, listener.tell)
    sources = [Partition("sentences", name) for name in names]
    if limit is not None and any(map(state.obstacle, sources)):
        # The limit is spread by the sizes of the samples.
        update(state.project, Scope([], then=sources), listener).raise_if_incomplete()
    if drop and not dry_run:
        keep_edits(state)
        dropped = {name: drop_probes(state.project, name, drop) for name in names}
        Scope(rebuild=[Partition("benchmark", name) for name in names if dropped[name]]).give_up(
            state
        )
        listener.tell(
            f"Dropped {sum(dropped.values())} probes of {drop}. The cache keeps its answers."
        )
    scope = Scope(
        [Partition("probes", name) for name in names],
        paid=[name for name in (model, verifier) if name],
        then=[Partition("benchmark", name) for name in names],
        workers=workers,
        max_requests=max_requests,
    )
    planned = declare_and_build(
        state.project,
        lambda declaration: overrides.declare(declaration, names),
        lambda state: scope,
        listener,
        dry_run=dry_run,
    )
    return planned or pl.concat(load_table(opened, name, "pairs") for name in names)


def bench(
    classifier: str,
    *,
    collections: Names = (),
    board: Names = (),
    sample: int | None = None,
    mode: Literal["pair", "list"] | None = None,
    decide: Literal["cells", "label", "bilateral"] | None = None,
    samples: int | None = None,
    policy: Literal["classical", "paraconsistent", "paracomplete"] | None = None,
    split: float | None = None,
    train_on: Names = (),
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
    project: Where = None,
    listener: Listener | None = None,
) -> "pl.DataFrame | Plan":
    """Run a classifier on the benchmarks. A language model that is named here is paid for.

    Parameters
    ----------
    classifier
        ``lexical``, ``fast``, ``probe-only``, ``nli[:MODEL]``, ``llm:MODEL`` or ``module:Class``.
    collections
        Where it runs, now and in later refreshes. At first everywhere.
    board
        Only on this gold: ``constructed``, ``generated``, or the name of an imported collection.
    sample
        Only on so many groups of pairs of each collection. A later call pays only for the rest.
    mode, decide, samples, policy
        How a language model is asked.
    split, train_on
        A hold-out, or other collections to learn from, in place of cross-fitting.
    workers, max_requests, dry_run, project, listener
        As for ``refresh``.

    Returns
    -------
    polars.DataFrame or Plan
        The ``leaderboard``; in a dry run the plan.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> "lexical" in famulus.bench("lexical")["classifier"]
    True
    """
    opened, listener = open_project(project), listener or default_listener()
    overrides = BenchOverrides.of(
        classifier,
        collections=collections or None,
        boards=board or None,
        sample=sample,
        mode=mode,
        decide=decide,
        samples=samples,
        policy=policy,
        split=split,
        train_on=train_on or None,
    )
    planned = declare_and_build(
        opened,
        overrides.declare,
        lambda state: replace(
            overrides.scope(state, listener.tell), workers=workers, max_requests=max_requests
        ),
        listener,
        dry_run=dry_run,
    )
    return planned or leaderboard(project=opened)


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
