"""Results that an earlier release made and money was paid for: what a rebuild would mean."""

from collections.abc import Sequence

from famulus_pipeline.corpus.declared import choose_collections
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import RESULTS, Scope
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import benchmark_of


def rebuild_scope(state: State, collections: Sequence[str] = ()) -> Scope:
    """Gives up what is kept of these collections, or all that is kept, and pays for the new."""
    names, everything = (
        choose_collections(state.collections, collections),
        Scope().partitions(state),
    )
    kept = [
        partition
        for partition in filter(state.is_earlier, everything)
        if not names or partition.key.rpartition("|")[2] in names
    ]
    if not kept:
        return Scope()
    targets = [each for each in everything if each in kept or {*state.required(each)} & {*kept}]
    paid = sorted({model for partition in targets for model in state.models(partition)})
    return Scope(targets, paid, then=RESULTS, rebuild=kept)


def rebuild_notice(state: State) -> str | None:
    """What is kept, what a rebuild would change and cost, and how to ask for it."""
    if not (scope := rebuild_scope(state)).rebuild:
        return None
    from famulus_pipeline.pipeline.dry_run import plan

    lines = ["Kept as an earlier release made them, because a language model was paid for them:"]
    lines += [f"  {_change(state, each)}" for each in scope.rebuild if each.stage != "probes"]
    found = plan(state.project, scope)
    costs = found.requests() if found.estimate.requests else []
    lines += ["A rebuild would ask:", *costs] if costs else ["A rebuild would need no request."]
    return "\n".join([*lines, "To rebuild and pay: famulus-logic refresh --rebuild [COLLECTION…]"])


def _change(state: State, partition: Partition) -> str:
    if partition.stage != "benchmark":
        return f"{partition}: its prompts have changed since"
    change = benchmark_of(state, partition.key)["rebuild"]
    return (
        f"{partition}: a rebuild would keep {change['keep']:,} of its pairs, drop "
        f"{change['drop']:,} and add {change['add']:,}. "
        "Until then, edits of its pages leave it as it is."
    )
