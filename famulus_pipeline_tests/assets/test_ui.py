"""The UI and its daemon. They take a while to start, so these tests run with the browser's."""

import signal
import time

import pytest

from famulus_pipeline_tests.assets.deployment import BY_HAND, not_fresh, serving, statuses, until
from famulus_pipeline_tests.assets.fault_injection import backfill
from famulus_pipeline_tests.browser import open_page
from famulus_pipeline_tests.mock_llm import HANG, Http, MockLlm, simplest
from famulus_pipeline_tests.two_collections import SETTINGS, declare, edit_page, page

pytestmark = pytest.mark.browser


def ended(home, runs):
    """The status of the last of this many runs, once it has one."""
    ends = ("SUCCESS", "FAILURE", "CANCELED")
    return until(
        lambda: [status for status in statuses(home, BY_HAND)[runs - 1 :] if status in ends]
    )[0]


def materialise(tab, url):
    tab.goto(url)
    tab.get_by_role("button", name="Materialize").first.click()
    tab.get_by_role("button", name="Launch 1 run").click()


def test_a_user_observes_materialises_and_terminates(refreshed):
    edit_page(page(refreshed))
    with MockLlm(HANG) as server, serving(refreshed, **server.env) as ui, open_page() as tab:
        tab.set_default_timeout(120_000)
        tab.goto(f"{ui.url}/assets/pdai_pages")
        tab.get_by_role("button", name="Observe").first.click()
        assert ended(refreshed, 1) == "SUCCESS"
        assert not_fresh(refreshed) == {"sentences[kepler]": "STALE"}

        materialise(tab, f"{ui.url}/assets/sentences?view=partitions&partition=kepler")
        assert ended(refreshed, 2) == "SUCCESS"
        assert "dreimal" in (refreshed / "data/sentences.json").read_text("utf-8")
        assert "sentences[kepler]" not in not_fresh(refreshed)

        declare(refreshed, SETTINGS.replace("lexical", "llm:small"))
        until(lambda: "llm:small|kirch" in ui.partitions("runs"))
        materialise(tab, f"{ui.url}/assets/runs?view=partitions&partition=llm:small|kirch")
        server.wait_for(1, 300)
        run = ui.ask("{ runsOrError(limit: 1) { ... on Runs { results { id } } } }")
        tab.goto(f"{ui.url}/runs/{run['runsOrError']['results'][0]['id']}")
        tab.get_by_role("button", name="Terminate").click()
        tab.get_by_role("button", name="Terminate 1 run").click()
        tab.get_by_text("RUN_CANCELED").first.wait_for()
        assert ended(refreshed, 3) == "CANCELED"


def test_a_daemon_backfill_ranks_new_models_while_the_database_is_open(home):
    assert backfill(home, models=1, collections=2).calls


def test_a_rejected_key_is_corrected_while_the_ui_runs_and_stopping_it_stops_its_runs(refreshed):
    def reply(call):
        if call.headers["authorization"] != "Bearer right":
            return Http(401, {"error": {"message": "Incorrect API key provided"}})
        return simplest(call.schema)

    declare(refreshed, SETTINGS.replace("lexical", "llm:openai/gpt") + "[llm]\nworkers = 2\n")
    with MockLlm(reply) as server:
        (refreshed / ".env").write_text(f"OPENAI_BASE_URL={server.url}\nOPENAI_API_KEY=wrong")
        with serving(refreshed) as ui:
            ui.materialise("runs", "llm:openai/gpt|kirch")
            assert ended(refreshed, 1) == "FAILURE"
            (refreshed / ".env").write_text(f"OPENAI_BASE_URL={server.url}\nOPENAI_API_KEY=right")
            ui.materialise("runs", "llm:openai/gpt|kirch")
            assert ended(refreshed, 2) == "SUCCESS"

            server.latency, asked = 1, len(server.calls)
            ui.materialise("runs", "llm:openai/gpt|kepler")
            server.wait_for(asked + 1, 300)
            ui.process.send_signal(signal.SIGTERM)
            assert ended(refreshed, 3) != "SUCCESS"
            assert len(server.calls) - asked < 20
            asked = len(server.calls)
            time.sleep(2)
            assert len(server.calls) == asked
