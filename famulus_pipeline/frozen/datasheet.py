"""The datasheet of a frozen result: what a reader must know before trusting its figures."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from famulus_pipeline.pages.render import render
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.conclusion import conclude
from famulus_pipeline.report.gold_account import GoldAccount
from famulus_pipeline.report.markdown import escape, leaderboard_markdown, pipe_table
from famulus_pipeline.report.standings import Leaderboard
from famulus_pipeline.report.wording import Wording


def datasheet(project: Project, facts: Mapping[str, Any], leaderboard: Leaderboard) -> str:
    """Markdown, from the content of ``frozen.json`` and the leaderboard."""
    words = Wording()
    return render(
        Path(__file__).with_name("datasheet.md.jinja"),
        filters={"text": escape, "pipe_table": pipe_table},
        **facts,
        words=words,
        conclusion=conclude(leaderboard, words),
        boards=[
            (board, GoldAccount(project, board, facts["about"], words))
            for board in leaderboard["boards"]
        ],
        results=leaderboard_markdown(leaderboard),
    )
