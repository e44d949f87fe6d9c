"""Ollama can pass a model on to its cloud under a name that does not say so."""

import pytest

from famulus_pipeline.llm.models import is_remote
from famulus_pipeline_tests.llm.archive import cloud_model, statements, write_page
from famulus_pipeline_tests.llm.questions import YES, question
from famulus_pipeline_tests.mock_llm import Http

SPELLINGS = [
    "mine",
    "Mine:Latest",
    "library/mine",
    "ollama/library/mine:latest",
    "registry.ollama.ai/library/mine",
    "https://registry.ollama.ai/library/MINE:latest",
]
STUB = {"name": "mine:latest", "remote_model": "big", "remote_host": "https://example.org:443"}
LOCAL = {"name": "mine:latest"}
SECRET = [question("secret", private=True)]


def ollama(*models, version="0.24.0"):
    return {"/api/version": {"version": version}, "/api/tags": {"models": models}}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_forwarded_model_gets_neither_private_nor_unattended_work(server, ask, name):
    server.pages = ollama(STUB)
    assert ask(SECRET, name)[0].fault == ask(1, name, paid=[])[0].fault == "forwarded"
    assert not server.calls
    assert ask(1, name)[0].value is True


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_model_listed_as_remote_is_so_under_every_spelling(make_project, name):
    assert is_remote(make_project("[llm]\nremote = ['mine']"), name)
    assert not is_remote(make_project("[llm]\nremote = ['other/mine']"), name)


@pytest.mark.parametrize("name", ["a:cloud", "library/a:CLOUD", "a: cloud", "a:9b-cloud:latest"])
def test_every_spelling_of_the_cloud_tag_is_remote(project, name):
    assert is_remote(project, name)


@pytest.mark.parametrize(
    "pages",
    [
        ollama({"name": "other:latest"}),
        ollama() | {"/api/tags": Http(500)},
        ollama() | {"/api/tags": Http(404)},
        ollama(LOCAL) | {"/api/version": Http(503)},
    ],
)
def test_private_text_stays_unless_ollama_shows_the_model_to_be_local(server, ask, pages):
    server.pages = pages
    (answer,) = ask(SECRET, "mine")
    assert answer.outcome == "error" and "no private text" in answer.reason
    assert not server.calls


@pytest.mark.parametrize(("version", "suffix"), [("0.24.0", ":local"), ("0.17.0", "")])
def test_private_text_is_asked_under_the_name_that_cannot_be_forwarded(
    server, ask, version, suffix
):
    server.pages = ollama(LOCAL, version=version)
    secret, public = ask([*SECRET, question()], "library/mine", workers=1)
    assert [call.model for call in server.calls] == [f"library/mine{suffix}", "library/mine"]
    assert secret.model == public.model == "library/mine"


def test_a_model_that_becomes_a_stub_after_our_look_is_refused_by_ollama(server, ask):
    server.pages = ollama(LOCAL)
    refusal = Http(404, {"error": "model 'mine:local' not found"})
    server.reply = lambda call: refusal if call.model.endswith(":local") else YES
    assert ask(SECRET, "mine")[0].fault == "unknown_model"
    assert {call.model for call in server.calls} == {"mine:local"}


def test_no_command_sends_a_private_collection_to_a_forwarded_model(
    home, server, famulus, monkeypatch
):
    monkeypatch.setenv("FAMULUS_LOGIC_LLM_BASE", server.url)
    server.pages, server.reply = ollama(STUB), cloud_model
    write_page(home / "pages/notes/book/page_0001.xml", statements(3))
    (home / "famulus.toml").write_text(
        'classifiers = ["llm:Mine"]\n[collections.notes]\nroot = "pages"\nprivate = true\n'
    )
    for command in (
        ("refresh",),
        ("bench", "--classifier", "llm:library/mine"),
        ("probe", "--model", "registry.ollama.ai/library/mine"),
    ):
        done = famulus(*command)
        assert done.returncode == 1 and "on to another host" in done.stderr
    assert not server.calls
