"""What was paid for is not paid for again, and is not counted twice."""

import io
import shutil

import pytest

import famulus_pipeline as famulus_api
from famulus_pipeline.cli import declare as terminal
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.llm.archive import cloud_model, statements, write_gold, write_page
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, page, write_archive

JUDGE = '{spec = "llm:judge", mode = "list", collections = ["kepler", "kirch"]}'
WRITER = '[collections.kepler]\ngenerator = "writer"\nprobe-quota = 4\n'
PAID = SETTINGS.replace('"lexical"', JUDGE) + "per-doc = 3\n" + WRITER


@pytest.fixture
def server(monkeypatch):
    with MockLlm(cloud_model) as running:
        monkeypatch.setenv("FAMULUS_LOGIC_LLM_BASE", running.url)
        yield running


@pytest.fixture
def paid(home, famulus, server):
    write_archive(home)
    declare(home, PAID)
    assert famulus("refresh").returncode == 0
    server.calls.clear()
    return home


def scores():
    return famulus_api.leaderboard().select("board", "classifier", "pairs", "macro_f1").rows()


@pytest.mark.parametrize(
    "moves",
    [
        {"kepler/briefe": "kepler/zettel", "kirch/tafeln": "kirch/akten"},
        {"kepler": "nachlass", "kirch": "bode", "bode/briefe": "bode/post"},
    ],
)
def test_a_rename_changes_the_name_and_nothing_else(paid, famulus, server, moves):
    before, ids = scores(), set(famulus_api.sentences()["id"])
    for old, new in moves.items():
        (paid / "archive" / old).rename(paid / "archive" / new)
    assert "Model requests to come: 0" in famulus("refresh", "--dry-run").stdout
    for _ in range(2):
        done = famulus("refresh")
        assert done.returncode == 0, done.stderr
        assert (server.calls, scores(), set(famulus_api.sentences()["id"])) == ([], before, ids)
        shutil.rmtree(paid / ".famulus")
    assert famulus("refresh").returncode == 0
    folders = {path.parent.name + "/" + path.name for path in paid.glob("archive/*/*")}
    assert {
        f"{c}/{d}" for c, d in famulus_api.sentences()["collection", "document"].rows()
    } == folders


def test_a_new_document_under_a_name_that_was_given_up_gets_ids_of_its_own(paid, famulus):
    (paid / "archive/kirch/briefe").rename(paid / "archive/kirch/post")
    famulus("harvest")
    shutil.copytree(paid / "archive/kirch/post", paid / "archive/kirch/briefe")
    assert famulus("harvest", "--per-doc", 0).returncode == 0
    assert famulus_api.sentences("kirch")["id"].is_unique().all()


def test_a_new_page_displaces_no_sentence_that_was_paid_for(paid, famulus, server):
    more = [text.replace("zweimal", "niemals") for text in statements(40)]
    write_page(page(paid, "kirch").with_name("page_002.xml"), more)
    assert famulus("refresh").returncode == 0
    assert server.calls == []


def test_a_sample_and_then_a_full_run_pay_for_each_pair_once(home, famulus, server):
    write_gold(home / "gold.jsonl", statements(30))
    famulus("import", "gold.jsonl", "--collection", "own")
    bench = "bench", "--classifier", "llm:far:cloud"
    assert "to come: 0\n" in famulus(*bench, "--board", "constructed", "--dry-run").stdout
    assert famulus(*bench, "--board", "onw").returncode == 2
    assert famulus(*bench, "--sample", 10, "--board", "own").returncode == 0
    assert famulus("refresh").returncode == 0
    assert len(server.calls) == 10 == famulus_api.leaderboard()["pairs"].item()
    assert famulus(*bench).returncode == 0
    assert len(server.calls) == 30 == famulus_api.leaderboard()["pairs"].item()
    assert Project.open().settings.classifiers[0].sample is None


@pytest.mark.parametrize(("typed", "sent"), [("n\n", 0), ("\n", 0), ("y\n", 30)])
def test_a_terminal_is_asked_before_much_is_spent(home, famulus, server, monkeypatch, typed, sent):
    write_gold(home / "gold.jsonl", statements(30))
    famulus("import", "gold.jsonl", "--collection", "own")
    monkeypatch.setattr(terminal, "MOST_TOKENS_UNASKED", 1000)
    monkeypatch.setattr(terminal, "at_terminal", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    done = famulus("bench", "--classifier", "llm:far:cloud")
    assert "far:cloud: 30 requests" in done.stderr
    assert (len(server.calls), done.returncode) == (sent, 0 if sent else 1)
    assert bool(Project.open().settings.classifiers) == bool(sent)


def test_a_classifier_that_does_not_learn_answers_only_the_changed_pairs(home, famulus):
    (home / "mine.py").write_text(
        "class Mine:\n"
        "    def predict(self, questions):\n"
        "        print(*questions['sentence'], sep='\\n', file=open('asked.txt', 'a'))\n"
        "        return ['entails' if 'Bote' in s else 'contrary' for s in questions['sentence']]\n"
    )
    texts = statements(100)
    for number in range(2):
        texts[50] = f"Der Bote kam {number + 2} Tage zu spät."
        write_gold(home / "gold.jsonl", texts)
        (home / "asked.txt").write_text("")
        assert famulus("import", "gold.jsonl", "--collection", "own").returncode == 0
        assert famulus("bench", "--classifier", "mine:Mine").returncode == 0
    assert set((home / "asked.txt").read_text("utf-8").splitlines()) == {texts[50]}
    answers = famulus_api.predictions("mine:Mine")
    assert answers.height == 100
    assert (answers["sentence"].str.contains("Bote") == (answers["predicted"] == "entails")).all()
