"""What a leaderboard comes to, in a few plain sentences: whom to trust, and what to do next."""

from dataclasses import dataclass

from famulus_pipeline.report.board_tables import (
    lacks_private,
    leading_score,
    main_ranking,
    ranking_title,
    shown_name,
)
from famulus_pipeline.report.standings import Board, Leaderboard, Ranking, Row
from famulus_pipeline.report.table import Figure
from famulus_pipeline.report.wording import Wording

#: Rules of thumb for macro F1. Under the second, mistakes outnumber hits by two to one.
TRUSTED, USABLE = 0.8, 0.5


@dataclass(frozen=True)
class Conclusion:
    """Plain text. Commands in it stand between backticks."""

    answer: str
    """One sentence."""
    reasons: list[str]
    """The sentences behind it, on the first board that has a ranking."""
    others: list[str]
    """A line for each further board."""
    next_step: str


def conclude(leaderboard: Leaderboard, words: Wording) -> Conclusion:
    """Read the first board that has a ranking; gold about meaning comes before rule gold."""
    ranked = [(board, main) for board in leaderboard["boards"] if (main := main_ranking(board))]
    if not ranked:
        answer = words("no_ranking" if leaderboard["boards"] else "no_runs")
        return Conclusion(
            answer, [], [], words("next_finish" if leaderboard["waiting"] else "next_bench")
        )
    # A ranking that is too small to be tested must not speak for one that is not.
    ranked.sort(key=lambda each: (each[0]["board"] == "constructed", not each[1]["tested"]))
    board, ranking = ranked[0]
    answer = _answer(board, ranking)
    return Conclusion(
        words(answer, name=shown_name(ranking["rows"][0], words), names=_leaders(ranking, words)),
        _reasons(board, ranking, words),
        [_in_short(*other, words) for other in ranked[1:]],
        _next_step(leaderboard, board, ranking, answer, words),
    )


def _answer(board: Board, ranking: Ranking) -> str:
    """The key of the opening sentence."""
    score = Figure.of(ranking["rows"][0]["metrics"], leading_score(ranking))
    if not (ranking["tested"] and score.interval):
        return "answer_untested"
    if (score.value or 0) < USABLE or _outscoring_baseline(board, ranking):
        return "answer_none"
    if board["board"] == "constructed":
        return "answer_formal"
    if score.interval[0] < TRUSTED or ranking["rows"][0]["own_gold"]:
        return "answer_check_tied" if _level(ranking) else "answer_check"
    return "answer_trust_tied" if _level(ranking) else "answer_trust"


def _reasons(board: Board, ranking: Ranking, words: Wording) -> list[str]:
    best, score = ranking["rows"][0], leading_score(ranking)
    reasons = [
        words(
            "reason_best",
            board=words.board_title(board["board"]),
            pairs=_extent(ranking, words),
            name=shown_name(best, words),
            metric=words(score),
            score=_score(best, ranking, words),
        ),
        _against_second(ranking, words),
        words(f"meaning_of_{score}"),
    ]
    if baseline := _outscoring_baseline(board, ranking):
        reasons.append(words("reason_baseline", name=shown_name(baseline, words)))
    if best["own_gold"]:
        reasons.append(words("note_own_gold"))
    if board["board"] == "constructed":
        reasons.append(words("reason_formal"))
    elif board["credit"].get("labelled_by") == "model" or board["board"] == "generated":
        reasons += [] if ranking.get("corrected") else [words("reason_model_gold")]
    if board.get("earlier"):
        reasons.append(words("note_earlier", names=", ".join(board["earlier"])))
    return reasons + _unranked(board, ranking, words)


def _unranked(board: Board, ranking: Ranking, words: Wording) -> list[str]:
    """Of those that the ranking lacks: why, if privacy is the cause, and where they come first."""
    shown = {row["classifier"] for row in ranking["rows"]}
    said = [
        words("reason_private", name=shown_name(entry, words))
        for entry in board["entries"]
        if entry["classifier"] not in shown and lacks_private(entry, board.get("private", []))
    ]
    for other in board["rankings"]:
        if (first := other["rows"][0])["rank"] and first["classifier"] not in shown:
            name, score = shown_name(first, words), _score(first, other, words)
            pairs = _extent(other, words)
            said.append(words("reason_part", pairs=pairs, name=name, score=score))
    return said


def _against_second(ranking: Ranking, words: Wording) -> str:
    best, *rivals = (row for row in ranking["rows"] if row["rank"])
    if not rivals:
        return words("second_none")
    beaten = rivals[0]["classifier"] in best["beats"]
    key = "second_beaten" if beaten else "second_level" if ranking["tested"] else "second_untested"
    return words(key, name=shown_name(rivals[0], words), score=_score(rivals[0], ranking, words))


def _in_short(board: Board, ranking: Ranking, words: Wording) -> str:
    best = ranking["rows"][0]
    first = words(
        "other_board",
        board=words.board_title(board["board"]),
        name=shown_name(best, words),
        score=_score(best, ranking, words),
    )
    return f"{first} {_against_second(ranking, words)}"


def _next_step(
    leaderboard: Leaderboard, board: Board, ranking: Ranking, answer: str, words: Wording
) -> str:
    if leaderboard["waiting"]:
        return words("next_finish")
    if board["board"] == "constructed":
        return words("next_meaning")
    if answer in ("answer_untested", "answer_none"):
        return words("next_gold" if answer == "answer_untested" else "next_stronger")
    if more := ranking.get("reviews_to_settle"):
        return words("next_settle", count=more)
    by_people = board["board"] == "asked" or board["credit"].get("labelled_by") == "people"
    if not (by_people or ranking.get("corrected")):
        return words("next_review")
    return words("next_choose" if _level(ranking) else "next_use")


def _level(ranking: Ranking) -> list[Row]:
    """Those that the first does not beat."""
    best, *others = ranking["rows"]
    return [row for row in others if row["rank"] and row["classifier"] not in best["beats"]]


def _leaders(ranking: Ranking, words: Wording) -> str:
    return " or ".join(
        f"“{shown_name(row, words)}”" for row in [ranking["rows"][0], *_level(ranking)]
    )


def _outscoring_baseline(board: Board, ranking: Ranking) -> Row | None:
    """A baseline that scores as well as the best classifier, on some ranking's pairs."""
    for each in board["rankings"]:
        rows = {row["classifier"]: row for row in each["rows"]}
        if best := rows.get(ranking["rows"][0]["classifier"]):
            scores = {name: row["metrics"][leading_score(each)] or 0 for name, row in rows.items()}
            for name, row in rows.items():
                if not row["rank"] and scores[name] >= scores[best["classifier"]]:
                    return row
    return None


def _extent(ranking: Ranking, words: Wording) -> str:
    title = ranking_title(ranking, words)
    return title[0].lower() + title[1:]


def _score(row: Row, ranking: Ranking, words: Wording) -> str:
    return Figure.of(row["metrics"], leading_score(ranking)).number(words)
