import pytest

from famulus_pipeline.llm.session import Session
from famulus_pipeline_tests.llm.questions import YES, fault, question
from famulus_pipeline_tests.mock_llm import in_turn


def test_max_requests_is_a_hard_limit_and_the_next_call_goes_on(server, ask):
    server.reply = in_turn(fault(500), "no JSON", YES)
    answers = ask(20, max_requests=7, workers=1)
    assert len(server.calls) == 7
    assert {answer.fault for answer in answers} == {None, "max_requests"}
    assert all(answer.value for answer in ask(20))
    assert len(server.calls) == 22


@pytest.mark.parametrize("model", ["kimi:cloud", "gpt-oss:120b-cloud", "openai/gpt", "proxied"])
def test_a_remote_model_that_nobody_named_waits_for_a_budget(server, make_project, model):
    project = make_project("[llm]\nremote = ['proxied']", **server.env)
    with Session(project, paid=["another:cloud"]) as session:
        assert session.ask(model, [question()])[0].fault == "budget"
        assert session.ask("local", [question()])[0].value is True
        (problem,) = session.problems()
    assert "1 request is unanswered" in problem and "daily-budget" in problem
    assert [call.model for call in server.calls] == ["local"]


def test_the_daily_budget_is_shared_by_calls_and_spared_by_named_models(server, ask, make_project):
    project = make_project("[llm]\ndaily-budget = 5", **server.env)
    ask(3, "a:cloud", to=project, paid=[])
    ask(9, "b:cloud", to=project)
    with Session(project, max_requests=4) as session:
        assert (session.allowed("c:cloud"), session.allowed("local")) == (2, 4)
    assert sum(answer.outcome == "ok" for answer in ask(9, "c:cloud", to=project, paid=[])) == 2
    assert len(server.calls) == 3 + 9 + 2


def test_private_text_reaches_a_local_model_but_not_even_a_named_remote_one(server, project):
    requests = [question("secret", private=True), question("public")]
    with Session(project, paid=["kimi:cloud"]) as session:
        assert session.estimate("kimi:cloud", requests).requests == 1
        assert [answer.fault for answer in session.ask("kimi:cloud", requests)] == ["private", None]
        assert [call.user for call in server.calls] == ["public"]
        assert "private" in session.problems()[0]
        assert session.ask("local", requests)[0].value is True


def test_text_for_this_machine_never_goes_through_a_proxy(server, ask, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    ask()
    assert server.calls[0].path == "/v1/chat/completions"


def test_sessions_with_one_account_share_their_limit(server, project):
    sessions = [Session(project, max_requests=5, account="call") for _ in range(2)]
    for first, session in zip((0, 3), sessions, strict=True):
        with session:
            session.ask("m", map(question, range(first, first + 3)))
    assert [session.sent for session in sessions] == [3, 2] and len(server.calls) == 5
    sessions[0].include(2, sessions[1].unanswered() * 2)
    (problem,) = sessions[0].problems()
    assert problem.startswith("m: 2 requests are unanswered. The limit of --max-requests 5")
