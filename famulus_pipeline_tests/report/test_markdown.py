from html import unescape

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline.report.markdown import leaderboard_markdown, matrix_markdown, pipe_table
from famulus_pipeline.report.table import Table
from famulus_pipeline.report.wording import Wording
from famulus_pipeline_tests.made_up_runs import predictions, store_run

MARKUP = [*"|$\\*_`[]()<>&#~=!a ", "<script>", "&amp;", "\n", "{{<", "http://a"]


@given(st.lists(st.sampled_from(MARKUP)).map("".join))
def test_any_text_stays_one_cell_of_plain_text(text):
    table = Table("", "", ["a", "b"], [[text, "end"]], Wording())
    html = MarkdownIt("js-default", {"html": True}).render(pipe_table(table))
    cell, end = (line.partition(">")[2][:-5] for line in html.splitlines() if line[:3] == "<td")
    assert "<" not in cell
    assert (unescape(cell), end) == (text.replace("\n", " ").strip(), "end")


def test_a_leaderboard_and_a_matrix_read_as_tables(tmp_path):
    pairs = predictions(["entails"] * 3, ["entails", "entails", "abstain"])
    record = store_run(tmp_path, "fast", pairs)
    markdown = leaderboard_markdown(build_leaderboard(tmp_path, [record], {"llm": ["no budget"]}))
    assert "| coverage | macro F1 on answered | accuracy on answered |" in markdown
    assert "| 1 | fast | 0.800 | 0.667 | 0.000 | 0.667 | 1.000 |" in markdown
    assert "llm waits: no budget" in markdown
    assert "| entails | 0 | 2 | 0 | 0 | 0 | 0 | 0 | 1 |" in matrix_markdown(record.metrics)
