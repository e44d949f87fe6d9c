import csv
import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.rows import MAX_MEGABYTES, parse_sheet, read_rows


@pytest.fixture
def table(home):
    """The line, name and note of each row of a file with this content."""

    def read(content):
        path = home / "table"
        path.write_bytes(content.encode())
        return [(r.line, r.text("name"), r.text("long_note")) for r in read_rows(path, "name")]

    return read


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('name,long_note\nMars,"red, small"\n', 2),
        ("Name;Long note\r\nMars;red, small\r\n;\r\n", 2),
        ("\ufeffNAME\tlong-note\nMars\tred, small", 2),
        ("name | long_note\rMars | red, small\r", 2),
        ('Planets, by name;;\n\n"long_note";"name";\n"red, small";" Mars ";\n', 4),
        ("sep=;\n;name;long_note\n\n;Mars;red, small\n;name;long_note\n", 4),
        ('name, long_note\nMars, "red, small"\n', 2),
        ('\n{"Name": "Mars", "long note": "red, small", "moons": [1, 2]}\n\n', 2),
        ('{"format": 1}\n{"name": "Mars", "long_note": "red, small"}\n', 2),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table, content, line):
    assert table(content) == [(line, "Mars", "red, small")]


def test_lines_are_counted_through_a_cell_of_several_lines(table):
    assert table('name,long_note\nMars,"a\nb"\nVenus,c\n') == [
        (2, "Mars", "a\nb"),
        (4, "Venus", "c"),
    ]


def test_an_open_quote_in_unquoted_tsv_swallows_no_rows(table):
    content = 'name\tlong_note\nMars\t"red\nVenus\tbright"\n"Io" is\tsmall\n'
    assert table(content) == [
        (2, "Mars", '"red'),
        (3, "Venus", 'bright"'),
        (4, '"Io" is', "small"),
    ]


def test_a_single_column_keeps_its_commas(table):
    assert table("name\nMars, the planet\n") == [(2, "Mars, the planet", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row with the columns name"),
        ("title,note\nMars,red\n", "no header row with the columns name"),
        ("name,long_note\nMars,red, small\n", "line 2: 3 cells, but 2 columns"),
        ('name,long_note\nIo,x\nMars,"red\nVenus,y\n', "line 3: broken quotation marks"),
        ("name,Name\nMars,Ares\n", "line 1: two columns are named 'name'"),
        ('{"name": "Io"}\n{"name": \n', "line 2: not JSON"),
        ('[{"name": "Io"}]', "line 1: not an object"),
        ('{"nmae": "Io"}\n{"name": "Mars"}\n', "line 1: each object needs the keys name"),
        ('{"name": ["Io"]}', "line 1: name must be text"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_line(table, content, message):
    with pytest.raises(InputError, match=message):
        table(content)


def test_a_file_past_the_limit_is_refused_unread(home):
    path = home / "huge.csv"
    with path.open("wb") as file:
        file.truncate(MAX_MEGABYTES * 1_000_000 + 1)
    with pytest.raises(InputError, match="larger than 200 MB"):
        read_rows(path, "name")


CELLS = st.text('ab ,;|"\nä\u2028', max_size=8).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=5), st.sampled_from(",;\t|"))
def test_what_a_spreadsheet_writes_comes_back(records, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, lineterminator="\n").writerows(["abc", *records])
    sheet = parse_sheet(saved.getvalue(), None, ["abc"])
    assert [tuple(row.values.values()) for row in sheet.rows] == records


def test_reading_rows_loads_no_dataframe_library():
    code = "import sys, famulus_pipeline.project.rows; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
