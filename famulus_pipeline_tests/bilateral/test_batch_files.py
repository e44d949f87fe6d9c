import pytest

from famulus_pipeline.bilateral.batch_files import read_batch
from famulus_pipeline.project.errors import InputError

STATEMENTS = ["Mars has moons, two of them.", "Die Erde ist größer als Jupiter."]


def read(home, name, text):
    (home / name).write_bytes(text.format(*STATEMENTS).encode())
    batch = read_batch(name)
    return [str(assertion) for assertion in batch.assertions], batch.labels


def test_a_text_file_holds_an_assertion_on_each_line(home):
    assert read(home, "a.txt", "\ufeff{}\r\n\r\n  {} \r\n") == (STATEMENTS, [None, None])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'assertion,label\n"{}",true\n{},false\n'),
        ("a.CSV", "\ufeffMy claims;\r\n;\r\nTruth;Statement\r\nWAHR;{}\r\n;\r\nFALSCH;{}\r\n"),
        ("a.txt", "claim\tlabel\n{}\t1\n{}\t0\n"),
        ("a.jsonl", '{{"assertion": "{}", "label": true}}\n{{"assertion": "{}", "label": false}}'),
    ],
)
def test_a_table_gives_the_same_batch_however_it_was_saved(home, name, text):
    assert read(home, name, text) == (STATEMENTS, [True, False])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "```\n{}\n{}\n```"),
        ("a.txt", "```csv\r\nassertion\r\n{}\r\n{}\r\n```\r\n"),
        ("a.jsonl", '\n```json\n{{"claim": "{}"}}\n{{"claim": "{}"}}\n```\n'),
    ],
)
def test_a_code_fence_around_the_file_is_no_assertion(home, name, text):
    assert read(home, name, text) == (STATEMENTS, [None, None])


def test_labels_may_be_missing(home):
    assert read(home, "a.csv", "assertion\n{}\n{}\n") == (STATEMENTS, [None, None])
    assert read(home, "b.csv", "assertion;label\n{};\n{};no\n") == (STATEMENTS, [None, False])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("assertion;label\n{};true\n{};maybe\n", "line 3: the label 'maybe'"),
        ("\n```csv\nassertion;label\n{};maybe\n```\n", "line 4: the label 'maybe'"),
        ("assertion;label\n;true\n", "line 2: assertion is empty"),
        ("these;label\n{};true\n", "no header row"),
        ("assertion,label\n", "holds no assertions"),
        ("", "holds no assertions"),
    ],
)
def test_a_fault_is_named_with_its_line(home, text, cause):
    with pytest.raises(InputError, match=cause):
        read(home, "a.csv", text)


def test_truthfulqa_gives_true_and_false_answers_with_their_question(shared):
    batch = read_batch(shared / "gold/truthfulqa/TruthfulQA.csv")
    assert len({str(assertion).split('" is: ')[0] for assertion in batch.assertions}) == 205
    assert min(batch.labels.count(True), batch.labels.count(False)) > 600
    assert not any("no comment" in str(assertion) for assertion in batch.assertions)


def test_simpleqa_gives_true_answers_only(shared):
    assert read_batch(shared / "gold/simpleqa/simple_qa_sample.csv").labels == [True] * 217


@pytest.mark.parametrize("name", ["claims.txt", "claims.csv"])
@pytest.mark.parametrize("title", ["Claim", "Checked in May.", "Claims on Mars;"])
def test_a_title_above_a_table_is_no_assertion(home, name, title):
    (home / name).write_text(f"{title}\n\nclaim;label\nMars is red.;true\n", encoding="utf-8")
    assert read_batch(home / name).labels == [True]
