import csv
import io
import subprocess
import sys

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.rows import is_table, parse_sheet, read_rows
from famulus_pipeline.project.table_text import MAX_MEGABYTES


@pytest.fixture
def table(home):
    """The line, name and note of each row of a file with this content."""

    def read(content):
        path = home / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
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
        ('[\n {"name": "Mars",\n  "long_note": "red, small"}\n]', 1),
        ('Name\n\nname,long_note\nMars,"red, small"\n', 4),
        ('Name, as it is used\nname,long_note\nMars,"red, small"\n', 3),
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
        ('[{"name": "Io"}, 3]', "record 2: not an object"),
        ('name,long_note\n"Mars,red\nIo,small\nVenus",bright\n', "line 2: .* on to line 4"),
        ('name, long_note\nMars, "red\nVenus, bright"\n', "line 2: .* on to line 3"),
        ('name\n"Mars is red.\nIo is small."\n', "line 2: .* on to line 3"),
        ("name\nWürfel\n".encode() + "Größe\n".encode("cp1252"), "Save it as UTF-8"),
        ("name\nWürfel\n".encode("mac_roman"), "Save it as UTF-8"),
        (b"PK\x03\x04 and no more", "cannot be read as a workbook"),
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
    try:
        sheet = parse_sheet(saved.getvalue(), None, ["abc"])
    except InputError:
        # Only what may as well be rows between two stray quotation marks is refused.
        assert any("\n" in c and c.count(separator) > 1 for cells in records for c in cells)
        return
    assert [tuple(row.values.values()) for row in sheet.rows] == records


def test_reading_rows_loads_no_dataframe_library():
    code = "import sys, famulus_pipeline.project.rows; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_excels_encodings_give_the_same_text(table, encoding):
    content = "name;long_note\r\nGröße;„l’œuvre à côté“\r\n".encode(encoding)
    assert table(content) == [(2, "Größe", "„l’œuvre à côté“")]


def test_old_type_in_utf8_is_not_taken_for_another_encoding(table):
    assert table("name\nſͤꝛ\ue8bf▽☿ÃŸ\n") == [(2, "ſͤꝛ\ue8bf▽☿ÃŸ", "")]


def test_quotation_marks_that_were_typed_as_text_stay_text(table):
    assert table('name,long_note\n"Io" is small,a 5" lens "B\nMars,"red,\nsmall, far"\n') == [
        (2, '"Io" is small', 'a 5" lens "B'),
        (3, "Mars", "red,\nsmall, far"),
    ]


def test_a_workbook_gives_its_one_table_with_the_numbers_of_its_rows(home):
    def save(*names):
        with xlsxwriter.Workbook(home / "book.xlsx") as book:
            book.add_worksheet("Read me").write("A1", "Planets")
            for sheet in map(book.add_worksheet, names):
                sheet.write_row("B3", ["Name", "Moons"])
                sheet.write_row("B4", ['"Mars",\nthe red', 2])
                sheet.write_row("B6", ["Io", 0.5])
        return [(r.line, r.text("name"), r.text("moons")) for r in read_rows(book.filename, "name")]

    assert save("Inner") == [(4, '"Mars", the red', "2"), (6, "Io", "0.5")]
    with pytest.raises(InputError, match="has the sheets Inner, Outer"):
        save("Inner", "Outer")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Checked on 3 May.\n\nclaim\tlabel\nMars is red.\ttrue\n", True),
        ("Our list\nClaim\nMars is red.\n", True),
        ("Mars is red.\nClaim\nIo is small.\n", False),
        ("Mars is red\nEach thesis, claim, or guess is open to doubt\n", False),
    ],
)
def test_a_table_under_a_title_is_told_from_a_list_of_sentences(text, expected):
    assert is_table(text, [["claim"]]) == expected
