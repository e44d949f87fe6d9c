import os
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import (
    file_name,
    read_json,
    replacing,
    sweep_partial_files,
    write_json,
)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(home):
    write_json(home / "a.json", {"n": 1})
    with pytest.raises(ZeroDivisionError), replacing(home / "a.json") as aside:
        aside.write_text("half")
        raise ZeroDivisionError
    assert [path.name for path in home.iterdir()] == ["a.json"]
    assert read_json(home / "a.json") == {"n": 1}


def test_only_what_a_dead_process_was_writing_is_swept_away(home):
    script = (
        "import os, pathlib; from famulus_pipeline.project.files import replacing\n"
        "with replacing(pathlib.Path('a')) as aside: aside.touch(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    with replacing(home / "b") as aside:
        aside.touch()
        assert len(list(home.iterdir())) == 2
        sweep_partial_files(home)
        assert list(home.iterdir()) == [aside]


def test_what_another_machine_is_writing_is_left_for_a_day(home):
    fresh, old = (home / f".4194305-0123abcd-{name}.partial" for name in ("fresh", "old"))
    fresh.touch()
    old.touch()
    os.utime(old, (0, 0))
    sweep_partial_files(home)
    assert list(home.iterdir()) == [fresh]


@pytest.mark.parametrize(
    ("text", "message"), [('{\n"a": ,}', "line 2"), ('{"format": 2}', "Upgrade"), ("[]", "object")]
)
def test_json_that_cannot_be_read_says_why(home, text, message):
    (home / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_json(home / "a.json")


@given(st.lists(st.text("aAäÄ/.:|_-", min_size=1, max_size=4), unique=True))
def test_file_names_stay_apart_where_the_disk_ignores_case(keys):
    names = [file_name(key) for key in keys]
    assert len({name.lower() for name in names}) == len(keys)
    assert all(name.isascii() and not set(name) & set("/.:") for name in names)
    assert names == [file_name(unicodedata.normalize("NFD", key)) for key in keys]
