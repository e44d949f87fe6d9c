"""``famulus-logic audit`` and ``review``."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from famulus_pipeline.cli.terminal import say
from famulus_pipeline.project.errors import InputError, UnfinishedError

if TYPE_CHECKING:
    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.review.evidence import Evidence


def audit(
    file: Path | None = None,
    /,
    *,
    run: str | None = None,
    apply: bool = False,
    sample: int | None = None,
    reviewer: str | None = None,
) -> None:
    """Write doubtful pairs or a random sample to runs/audit.jsonl, or take in the verdicts typed.

    Parameters
    ----------
    file
        With --apply, the file to read in place of runs/audit.jsonl.
    run
        The id of a run, or the name of a classifier. By default all classifiers.
    apply
        Take in the verdicts, and score every run again. No model is asked.
    sample
        Write the first N pairs of each board's random sample, without gold or answers.
    reviewer
        The name of the person who gives the verdicts.
    """
    from famulus_pipeline.project.folder import Project

    if file and not apply:
        raise InputError(f"To take in the verdicts of {file}, add --apply.")
    if run and sample is not None:
        raise InputError("A random sample is the same for every run. Leave out --run or --sample.")
    project, reviewer = Project.open(), (reviewer or "").strip() or None
    if apply:
        _apply(project, file, reviewer)
        _rescore(project)
    if sample is not None:
        _write_sample(project, sample, reviewer)
    elif run or not apply:
        _write_queue(project, run, reviewer)
    _tell_agreement(project)


def review(
    *,
    run: str | None = None,
    sample: bool = False,
    disagreements: bool = False,
    hits: bool = False,
    reviewer: str | None = None,
    port: int = 8417,
    no_browser: bool = False,
) -> None:
    """Judge doubtful pairs, or a random sample, in the browser; then score every run again.

    Parameters
    ----------
    run
        Queue only the disagreements of this run or classifier.
    sample
        Begin with the random sample, by which the scores are corrected for errors of the gold.
    disagreements
        Begin with the pairs on which reviewers disagree.
    hits
        Begin with the passages that `ask` has found. Your marks become the board "asked".
    reviewer
        Your name. Each named reviewer judges the random sample for themselves.
    port
        The port on this machine; 0 takes any that is free.
    no_browser
        Only print the page's address.
    """
    import webbrowser
    from threading import Thread

    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.review.lists import DISAGREEMENTS, HITS
    from famulus_pipeline.review.server import ReviewServer
    from famulus_pipeline.review.session import ReviewSession

    if sample + disagreements + hits > 1:
        raise InputError("Choose one of --sample, --disagreements and --hits.")
    project = Project.open()
    evidence = _evidence(project, run, needs_benchmark=not hits)
    session = ReviewSession(evidence, (reviewer or "").strip() or None)
    if sample and session.samples:
        session.first = session.samples[0]
    elif disagreements or hits:
        session.first = HITS if hits else DISAGREEMENTS
        if session.first not in session.names:
            say(
                "There is nothing to mark. Run `famulus-logic ask`."
                if hits
                else "Reviewers disagree on no pair."
            )
            return
    server = ReviewServer(session, port)
    with suppress(KeyboardInterrupt):
        say("Each verdict is saved at once. Finish with q on the page, or Ctrl-C here.")
        print(server.url, flush=True)
        if not no_browser:
            # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve()
    if evidence.collections:
        _rescore(project)
    _tell_agreement(project)
    if HITS in session.names:
        say('`famulus-logic refresh` runs the classifiers on the marked passages, board "asked".')


def _apply(project: "Project", file: Path | None, reviewer: str | None) -> None:
    from famulus_pipeline.review.audit_file import apply_audit, other_audit_files, typed_files

    evidence = _evidence(project, None, with_answers=False)
    files = typed_files(project, file, reviewer)
    counts = Counter(each.gold_status for each in apply_audit(evidence, files))
    if notes := counts.pop("noted", 0):
        say(f"Notes without a verdict taken in: {notes}.")
    if counts:
        say(f"Verdicts taken in: {', '.join(f'{n} {status}' for status, n in counts.items())}.")
    for each in files:
        if not counts:
            say(each.why_nothing_new)
        if each.unread:
            say(
                f"{each.path}: nothing was read from {', '.join(each.unread)}. "
                "The heading of a column with verdicts must have the word verdict."
            )
    if others := [] if counts or file else other_audit_files(project):
        say(f"Not read: {', '.join(others)}. Name one, as in `famulus-logic audit --apply FILE`.")


def _write_queue(project: "Project", run: str | None, reviewer: str | None) -> None:
    from famulus_pipeline.review.audit_file import audit_file, write_audit

    evidence = _evidence(project, run)
    if not evidence.answers["audited"].any():
        raise InputError("There is no run to audit. Run `famulus-logic refresh`.")
    queue = write_audit(evidence, reviewer)
    print(f"Unreviewed disagreements: {queue.total:,}. Written to {audit_file(project)}")
    if outdated := evidence.outdated_answers():
        say(f"Left out, since their pairs are no longer in the benchmark: {outdated:,} answers.")
    if queue.total > len(queue.pairs):
        say(f"The file holds the {len(queue.pairs):,} likeliest errors of the gold.")
    if queue.total:
        say(
            'Type a "verdict" on any line: ok if the gold is right, else the right label, or '
            "reject.\nThen run `famulus-logic audit --apply`."
        )


def _write_sample(project: "Project", size: int, reviewer: str | None) -> None:
    from famulus_pipeline.review.audit_file import audit_file, write_sample

    lines = write_sample(_evidence(project, None, with_answers=False), size, reviewer)
    boards = Counter(line["board"] for line in lines)
    told = ", ".join(f"{count:,} of {board}" for board, count in boards.items())
    print(f"Pairs drawn at random: {told}. Written to {audit_file(project)}")
    if done := sum(line["judged_before"] for line in lines):
        say(f'Leave the {done:,} lines with "judged_before": true empty; they count already.')
    say(
        'Type a label, or reject, as the "verdict" of each line, from the top and without gaps. '
        "`famulus-logic relations` explains the labels.\nThen run `famulus-logic audit --apply`."
    )


def _tell_agreement(project: "Project") -> None:
    from famulus_pipeline.gold.verdicts import read_verdicts
    from famulus_pipeline.review.agreement import disagreement_notice, reviewer_agreement

    verdicts = read_verdicts(project)
    for agreement in reviewer_agreement(verdicts):
        print(agreement.sentence)
    if notice := disagreement_notice(verdicts):
        say(notice)


def _evidence(
    project: "Project", run: str | None, *, needs_benchmark: bool = True, with_answers: bool = True
) -> "Evidence":
    from famulus_pipeline.gold.verdicts import move_private_verdicts
    from famulus_pipeline.pipeline.graph import read_state
    from famulus_pipeline.pipeline.stages.exports import keep_edits
    from famulus_pipeline.pipeline.summaries import boards_of
    from famulus_pipeline.report.leaderboard import LEADERBOARD_FILE, read_leaderboard, runs_named
    from famulus_pipeline.review.evidence import Evidence
    from famulus_pipeline.runs.store import load_run

    state = read_state(project)
    built = [each for each in state.partitions("benchmark") if state.intact(each)]
    if needs_benchmark and not any(boards_of(state, each.key) for each in built):
        raise InputError("There is no benchmark to review yet. Run `famulus-logic refresh`.")
    move_private_verdicts(project)
    if edits := keep_edits(state):
        say(f"Edits of data/benchmark.json taken in as verdicts: {edits}.")
    ranked = with_answers and (project.runs / LEADERBOARD_FILE).exists()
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
    if not any(state.why_stale(each) for each in (*targets, *RESULTS)):
        print_results(state)
        return
    outcome = build(project, Scope(targets, then=RESULTS, max_requests=0))
    print_results(read_state(project))
    if not all(isinstance(error, UnfinishedError) for error in outcome.failures.values()):
        outcome.raise_if_incomplete()
    if outcome.failures:
        say("The verdicts are saved. Other work is unfinished; `famulus-logic refresh` goes on.")
