"""``famulus-logic probe``."""

from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, validators

if TYPE_CHECKING:
    from famulus_pipeline.pipeline.scope import Scope
    from famulus_pipeline.pipeline.state import State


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
    yes: bool = False,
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
        Only say what requests, tokens and money it would take.
    yes
        Do not ask before spending more than a million tokens.
    """
    import famulus_pipeline as famulus
    from famulus_pipeline.cli.declare import terminal_listener

    with terminal_listener(_print_benchmarks, yes=yes) as listener:
        result = famulus.probe(
            model,
            limit=limit,
            collections=collections or (),
            verifier=verifier,
            drop=drop,
            workers=workers,
            max_requests=max_requests,
            dry_run=dry_run,
            listener=listener,
        )
    if dry_run:
        print(result)


def _print_benchmarks(state: "State", scope: "Scope") -> None:
    from famulus_pipeline.pipeline.summaries import boards_of, probes_of

    for benchmark in scope.then:
        if state.obstacle(benchmark):
            continue
        probes = probes_of(state, name := benchmark.key)
        unusable = probes["gold_status"].get("inconsistent_cells")
        print(
            f"{name}: {probes['probes']} probes for {probes['sentences']} sentences, "
            f"{sum(probes['near_miss'].values())} of them near misses"
            + (f"; {unusable} with inconsistent cells are not scored" if unusable else "")
        )
        if writing := probes["writing"]:
            _print_writing(writing)
        for board, of in boards_of(state, name).items():
            labels = ", ".join(f"{label} {count}" for label, count in of["labels"].items())
            print(
                f"  {board}: {of['pairs']} pairs, sha256 {of['benchmark_sha256'][:12]}\n  {labels}"
            )
        if state.is_earlier(benchmark):
            print("  This benchmark is kept from an earlier release: see `refresh --rebuild`.")


def _print_writing(writing: dict[str, Any]) -> None:
    counts = {
        "not_statements": "sentences were declined as no statement or as true by meaning alone",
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
