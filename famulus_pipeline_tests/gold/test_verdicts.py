import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from famulus_pipeline.gold.verdicts import (
    add_verdicts,
    current_verdicts,
    move_private_verdicts,
    read_verdicts,
    reviews_file,
    reviews_version,
)
from famulus_pipeline.project.errors import InputError
from famulus_pipeline_tests.small_project import verdict

WRITER = """
import sys
from famulus_pipeline.gold.verdicts import Verdict, add_verdicts
from famulus_pipeline.project.folder import Project
project, first = Project.open(), Verdict.model_validate_json(sys.argv[1])
"""


@pytest.fixture
def project(make_project):
    return make_project('[collections.notes]\nroot = "pages"')


def writer(code, first):
    return subprocess.Popen([sys.executable, "-c", WRITER + code, first.model_dump_json()])


def test_the_last_verdict_on_a_pair_holds_and_all_are_kept(project):
    other = verdict(probe="Es ist\u2028Nacht.\n")
    given = [verdict(time=other.time), other, verdict(label="contrary")]
    for each in given:
        add_verdicts(project, [each])
    assert read_verdicts(project) == given
    assert current_verdicts(given) == {given[0].pair: given[2], other.pair: other}
    assert current_verdicts([*given, verdict(gold_status="withdrawn")]) == {other.pair: other}


def test_processes_and_threads_that_append_at_once_lose_nothing(project):
    code = "for n in range(20): add_verdicts(project, [first.model_copy(update={'note': str(n)})])"
    long = "Satz " * 5000
    processes = [writer(code, verdict(long, name)) for name in "ab"]

    def append(n):
        add_verdicts(project, [verdict(long, "c", note=str(n))])
        return len(read_verdicts(project))

    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(append, range(20)))
    assert [process.wait() for process in processes] == [0, 0]
    found = sorted((each.probe, int(each.note)) for each in read_verdicts(project))
    assert found == [(name, n) for name in "abc" for n in range(20)]


def test_a_line_torn_at_any_byte_costs_no_other_verdict(project):
    first, torn, last = verdict(), verdict('Größe {"x"} \\ 𝔄', note="}"), verdict(probe="Neu.")
    add_verdicts(project, [first, torn])
    whole, line = reviews_file(project).read_bytes().splitlines(keepends=True)
    for length in range(1, len(line) - 1):
        reviews_file(project).write_bytes(whole + line[:length])
        assert read_verdicts(project) == [first]
    add_verdicts(project, [last])
    assert read_verdicts(project) == [first, last]
    assert (project.state / "torn-verdicts.txt").read_bytes() == line[:-2] + b"\n"


def test_a_full_disk_keeps_none_of_a_batch(project):
    add_verdicts(project, [verdict()])
    before = reviews_file(project).read_bytes()
    code = f"""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) * 3},) * 2)
try: add_verdicts(project, [first] * 10)
except OSError: sys.exit(3)
"""
    assert writer(code, verdict(probe="Neu.")).wait() == 3
    assert reviews_file(project).read_bytes() == before


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.rstrip(),
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace('"entails"', '" Entails"').replace('"human"', '"HUMAN"'),
    ],
)
def test_a_file_that_an_editor_saved_is_read_and_added_to(project, saved):
    given = [verdict(probe=name) for name in "abc"]
    add_verdicts(project, given[:2])
    reviews_file(project).write_bytes(saved(reviews_file(project).read_text()).encode())
    add_verdicts(project, given[2:])
    assert read_verdicts(project) == given


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"entails"', '"entials"', "'entials' is not one of equivalent"),
        ('"human"', '"done"', "'done' is not one of verified"),
        ('"format":1', '"format":2', "format"),
        (',"label"', '"label"', "Invalid JSON"),
        ('"origin"', f'"source":{json.dumps({"probe": {}})},"origin"', "source"),
    ],
)
def test_a_last_line_broken_by_hand_is_named_and_not_taken_for_torn(project, old, new, cause):
    add_verdicts(project, [verdict("Geheim.")])
    line = reviews_file(project).read_text()
    reviews_file(project).write_text(line + line.replace(old, new).rstrip())
    with pytest.raises(InputError, match=f"reviews.jsonl, line 2: .*{cause}") as error:
        read_verdicts(project)
    assert "Geheim" not in str(error.value)


def test_a_verdict_holds_although_a_colleagues_clock_runs_ahead(project):
    add_verdicts(project, [verdict(time="2999-01-01T00:00:00Z")])
    add_verdicts(project, [verdict(label="contrary")])
    assert [each.label for each in current_verdicts(read_verdicts(project)).values()] == [
        "contrary"
    ]


def test_a_move_to_the_private_file_that_was_killed_is_finished_by_the_next(project, make_project):
    given = [verdict(probe=name) for name in "abc"]
    add_verdicts(project, given)
    public, before = reviews_file(project).read_bytes(), reviews_version(project)
    project = make_project('[collections.letters]\nprivate = true\nformerly = ["notes"]')
    given = read_verdicts(project)
    moved = project.data_of(private=True) / "reviews.jsonl"
    for length in range(0, len(public) + 1, len(public) // 6):
        reviews_file(project).write_bytes(public)
        moved.write_bytes(public[:length])
        assert read_verdicts(project) == given
        assert [move_private_verdicts(project) for _ in range(2)] == [3, 0]
        assert (reviews_file(project).read_bytes(), moved.read_bytes()) == (b"", public)
    after = reviews_version(project)
    add_verdicts(project, [verdict(collection="unknown")])
    assert len({before, after, reviews_version(project)}) == 3
    assert reviews_file(project).read_bytes() == b""
