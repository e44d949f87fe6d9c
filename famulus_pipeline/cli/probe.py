"""``famulus-logic probe``."""

from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, validators

if TYPE_CHECKING:
    from famulus_pipeline.pipeline.stage import State


def probe(
    *,
    model: str | None = None,
    limit: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    collections: list[str] | None = None,
    verifier: str | None = None,
    drop: str | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
) -> None:
    """Write probes and near misses for the sentences, and assemble the benchmark.

    Parameters
    ----------
    model
        The generator: rules, which needs no server, or a language model. Default: the one that
        each collection has, at first rules.
    limit
        How many sentences get probes, spread evenly over collections and documents.
    collections
        Which collections; all harvested ones unless named.
    verifier
        A second model that judges the generated gold bilaterally.
    drop
        Delete the unreviewed probes that this model has written.
    workers
        Requests in flight to one endpoint.
    max_requests
        Send no more than this many requests in this call.
    dry_run
        Only say how many requests and tokens are to come.
    """
    from famulus_pipeline.cli.declare import build, declare_and_refresh
    from famulus_pipeline.cli.terminal import say
    from famulus_pipeline.gold.written_store import drop_probes
    from famulus_pipeline.pipeline.graph import read_state
    from famulus_pipeline.pipeline.manifest import Partition
    from famulus_pipeline.pipeline.overrides import ProbeOverrides
    from famulus_pipeline.pipeline.scope import Scope
    from famulus_pipeline.pipeline.stages.exports import keep_edits
    from famulus_pipeline.project.folder import Project

    project = Project.open()
    state = read_state(project)
    overrides = ProbeOverrides(model, limit, collections or [], verifier, drop)
    names = overrides.choose(state, say)
    sources = [Partition("sentences", name) for name in names]
    if limit is not None and any(map(state.obstacle, sources)):
        # The limit is spread by the sizes of the samples.
        build(project, Scope(then=sources, targets=[])).raise_if_incomplete()
    if drop and not dry_run:
        keep_edits(state)
        dropped = sum(drop_probes(project, name, drop) for name in names)
        say(f"Dropped {dropped} probes of {drop}. The cache keeps its answers.")
    scope = Scope(
        [Partition("probes", name) for name in names],
        paid=[name for name in (model, verifier) if name],
        then=[Partition("benchmark", name) for name in names],
        workers=workers,
        max_requests=max_requests,
    )
    declare_and_refresh(
        project,
        lambda declaration: overrides.declare(declaration, names),
        lambda state: scope,
        lambda state: print_benchmarks(state, names),
        dry_run=dry_run,
    )


def print_benchmarks(state: "State", names: list[str]) -> None:
    """A few lines on each of these collections' gold."""
    from famulus_pipeline.pipeline.manifest import Partition

    for name in names:
        if state.obstacle(benchmark := Partition("benchmark", name)):
            continue
        probes = state.summary(Partition("probes", name))
        unusable = probes["gold_status"].get("inconsistent_cells")
        print(
            f"{name}: {probes['probes']} probes for {probes['sentences']} sentences, "
            f"{sum(probes['near_miss'].values())} of them near misses"
            + (f"; {unusable} with inconsistent cells are not scored" if unusable else "")
        )
        if writing := probes["writing"]:
            _print_writing(writing)
        for board, of in state.summary(benchmark)["boards"].items():
            labels = ", ".join(f"{label} {count}" for label, count in of["labels"].items())
            print(
                f"  {board}: {of['pairs']} pairs, sha256 {of['benchmark_sha256'][:12]}\n  {labels}"
            )


def _print_writing(writing: dict[str, Any]) -> None:
    counts = {
        "not_statements": "sentences are no Aussage",
        "unusable": "sentences got no usable reply",
        "contested": "probes are contested",
    }
    if found := [f"{writing[key]} {words}" for key, words in counts.items() if writing[key]]:
        print(f"  {'; '.join(found)}")
    for model, usage in writing["usage"].items():
        cost = "" if usage["cost"] is None else f", cost {usage['cost']:.4f}"
        print(
            f"  {model}: {usage['requests']} requests, {usage['cached']} from the cache, "
            f"{usage['tokens_in']} tokens in and {usage['tokens_out']} out{cost}"
        )
