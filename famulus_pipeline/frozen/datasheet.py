"""The datasheet of a frozen result: what a reader must know before trusting its figures."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from famulus_pipeline.report.gold_account import gold_summary, gold_table
from famulus_pipeline.report.markdown import escape, leaderboard_markdown, pipe_table
from famulus_pipeline.report.standings import Leaderboard
from famulus_pipeline.report.wording import Wording


def datasheet(facts: Mapping[str, Any], leaderboard: Leaderboard) -> str:
    """Markdown, from the content of ``frozen.json`` and the leaderboard."""
    words = Wording()
    boards = [
        {
            "title": words.board_title(board["board"]),
            "account": f"{board['note']} {gold_summary(board, facts['about'], words)}",
            "table": pipe_table(gold_table(board, facts["about"], words)),
        }
        for board in leaderboard["boards"]
    ]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["text"] = escape
    results = leaderboard_markdown(leaderboard)
    return templates.get_template("datasheet.md.jinja").render(
        facts, boards=boards, results=results
    )
