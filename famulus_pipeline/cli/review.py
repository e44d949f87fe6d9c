"""``famulus-logic audit`` and ``review``."""

from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

from famulus_pipeline.cli.terminal import say
from famulus_pipeline.project.errors import FamulusError, InputError, UnfinishedError

if TYPE_CHECKING:
    from famulus_pipeline.pipeline.manifest import Partition
    from famulus_pipeline.pipeline.stage import State
    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.review.evidence import Evidence


def audit(*, run: str | None = None, apply: bool = False) -> None:
    """Write disagreements with the gold to runs/audit.jsonl, or take in the verdicts typed there.

    Parameters
    ----------
    run
        The id of a run, or the name of a classifier. By default all classifiers.
    apply
        Take in the verdicts, and score every run again. No model is asked.
    """
    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.review.audit_file import MAX_LINES, apply_audit, audit_file, write_audit

    project = Project.open()
    if apply:
        counts = Counter(each.gold_status for each in apply_audit(_evidence(project, run)))
        told = ", ".join(f"{count} {status}" for status, count in counts.items())
        say(f"Verdicts taken in: {told}." if counts else "The audit file has no new verdicts.")
        _rescore(project)
        if run is None:
            return

    evidence = _evidence(project, run)
    if not evidence.answers["audited"].any():
        raise InputError("There is no run to audit. Run `famulus-logic refresh`.")
    queue = write_audit(evidence)
    print(f"Unreviewed disagreements: {queue.height:,}. Written to {audit_file(project)}")
    if outdated := evidence.outdated_answers():
        say(f"Left out, since their pairs are no longer in the benchmark: {outdated:,} answers.")
    if queue.height > MAX_LINES:
        say(f"The file holds the {MAX_LINES:,} likeliest errors of the gold.")
    if queue.height:
        say(
            'Type a "verdict" on any line: ok if the gold is right, else the right label, or '
            "reject.\nThen run `famulus-logic audit --apply`."
        )


def review(
    *, run: str | None = None, sample: bool = False, port: int = 8417, no_browser: bool = False
) -> None:
    """Judge doubtful pairs, or a random sample, in the browser; then score every run again.

    Parameters
    ----------
    run
        Queue only the disagreements of this run or classifier.
    sample
        Begin with the random sample, from which the gold's error rate is estimated.
    port
        The port on this machine; 0 takes any that is free.
    no_browser
        Only print the page's address.
    """
    import webbrowser
    from threading import Thread

    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.review.review_session import ReviewSession
    from famulus_pipeline.review.server import ReviewServer

    project = Project.open()
    desk = ReviewSession(_evidence(project, run), with_sample=sample)
    with ReviewServer(project, desk, port) as server, suppress(KeyboardInterrupt):
        say("Each verdict is saved at once. Finish with q on the page, or Ctrl-C here.")
        print(server.url, flush=True)
        if not no_browser:
            # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever(poll_interval=0.05)
    _rescore(project)


def _evidence(project: "Project", run: str | None) -> "Evidence":
    from famulus_pipeline.pipeline.graph import read_state
    from famulus_pipeline.pipeline.stages.exports import keep_edits
    from famulus_pipeline.report.leaderboard import LEADERBOARD_FILE, read_leaderboard, runs_named
    from famulus_pipeline.review.evidence import Evidence
    from famulus_pipeline.runs.store import load_run

    state = read_state(project)
    built = [each for each in state.partitions("benchmark") if state.intact(each)]
    if not any(state.summary(each)["boards"] for each in built):
        raise InputError("There is no benchmark to review yet. Run `famulus-logic refresh`.")
    if edits := keep_edits(state):
        say(f"Edits of data/benchmark.json taken in as verdicts: {edits}.")
    ranked = (project.runs / LEADERBOARD_FILE).exists()
    current = [
        load_run(project.runs, run_id)
        for board in (read_leaderboard(project.runs)["boards"] if ranked else [])
        for entry in board["entries"]
        if entry["standing"] != "baseline"  # It never saw the sentence, so it is no witness.
        for run_id in entry["runs"].values()
    ]
    audited = current if run is None else runs_named(project.runs, run)
    collections = {each.key: state.collections[each.key] for each in built}
    return Evidence.gather(project, collections, audited, current)


def _rescore(project: "Project") -> None:
    """Bring the verdicts to the leaderboard, and start no work that waits for other reasons."""
    from famulus_pipeline.cli.declare import build, print_results
    from famulus_pipeline.pipeline.graph import read_state
    from famulus_pipeline.pipeline.scope import RESULTS, Scope

    state = read_state(project)
    targets = [each for each in state.partitions("benchmark") if state.manifest(each)]
    targets += [each for each in state.partitions("runs") if _predictions_hold(state, each)]
    if not any(state.why_stale(each) for each in (*targets, *RESULTS)):
        print_results(state)
        return
    outcome = build(project, Scope(targets, then=RESULTS, max_requests=0))
    print_results(read_state(project))
    if not all(isinstance(error, UnfinishedError) for error in outcome.failures.values()):
        outcome.raise_if_incomplete()
    if outcome.failures:
        say("The verdicts are saved. Other work is unfinished; `famulus-logic refresh` goes on.")


def _predictions_hold(state: "State", run: "Partition") -> bool:
    """Whether the run is stale, if at all, only in how it is scored."""
    if not (manifest := state.manifest(run)) or not state.intact(run):
        return False
    try:
        changed = dict(state.fingerprint(run).items() - manifest.inputs.items())
    except FamulusError:
        return False
    return changed.keys() <= {"gold", "code"}
