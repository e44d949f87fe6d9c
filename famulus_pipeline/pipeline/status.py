"""Whether the stored leaderboard still holds, for commands that only read."""

from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stages.results import LEADERBOARD
from famulus_pipeline.project.folder import Project


def outdated(project: Project) -> list[str]:
    """What a reader of the leaderboard must know: why it is behind, and which sources are away."""
    state, notes = read_state(project, check_privacy=False), []
    export = Partition("benchmark.json")
    edited = state.manifest(export) and not state.intact(export)
    if reason := "data/benchmark.json was changed" if edited else state.why_stale(LEADERBOARD):
        notes.append(f"The leaderboard is behind: {reason}. Run `famulus-logic refresh`.")
    return notes + [
        f"The source of {name} is unchecked since {since}."
        for name in state.collections
        if (since := state.unchecked_since(name))
    ]
