import json
import os
import shutil

import pytest

from famulus_pipeline.pipeline.dry_run import plan
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.status import outdated
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.leaderboard import runs_named
from famulus_pipeline.runs.record import run_ids
from famulus_pipeline_tests.llm.archive import statements, write_page
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.two_collections import (
    SETTINGS,
    declare,
    edit_page,
    page,
    rebuilt,
    write_archive,
)

RESULTS = {"leaderboard", "docs_tables", "report"}
HARVEST = {"sentences[kepler]", "search_index[kepler]"}
KEPLER = HARVEST | {"probes[kepler]", "benchmark[kepler]", "runs[lexical|kepler]"}


def exported(home, name):
    return json.loads((home / "data" / name).read_text("utf-8"))


def snapshot(home):
    files = (path for path in home.rglob("*") if path.is_file() and "locks" not in path.parts)
    return {path: path.read_bytes() for path in files if ".sqlite" not in path.name}


def test_a_second_refresh_builds_nothing_even_in_a_copy_of_the_project(built):
    assert rebuilt(built) == set()
    assert outdated(Project.open(built)) == []


def test_a_touched_page_stops_at_its_sentences_and_shows_in_their_provenance(built):
    os.utime(page(built), (1e9, 1e9))
    assert rebuilt(built) == {"sentences[kepler]"}
    for name in "sentences.json", "benchmark.json":
        times = {
            p["mtime"][:4] for s in exported(built, name)["sentences"] for p in s["provenance"]
        }
        assert "2001" in times


def test_an_edited_page_rebuilds_the_chain_of_its_collection_alone(built):
    edit_page(page(built))
    assert rebuilt(built) == KEPLER | RESULTS


def test_a_new_classifier_adds_only_its_runs(built):
    declare(built, SETTINGS.replace('"lexical"', '"lexical", "probe-only"'))
    assert rebuilt(built) == {"runs[probe-only|kepler]", "runs[probe-only|kirch]"} | RESULTS


def test_a_new_folder_under_the_root_becomes_a_collection(built):
    write_page(page(built, "euler"), statements(6))
    assert rebuilt(built) == {name.replace("kepler", "euler") for name in KEPLER} | RESULTS


def test_a_setting_of_one_collection_rebuilds_that_one(built):
    declare(built, SETTINGS + "[collections.kepler]\nprobe-quota = 6\n")
    assert rebuilt(built) == KEPLER - HARVEST | RESULTS


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (".famulus/tables/kirch/pairs.parquet", {"benchmark[kirch]"}),
        ("runs/report.html", {"report"}),
        ("data/benchmark.json", set()),
    ],
)
def test_a_deleted_output_is_made_again_and_nothing_else(built, output, expected):
    (built / output).unlink()
    assert rebuilt(built) == expected
    assert (built / output).exists()


def test_a_removed_classifier_or_collection_leaves_the_leaderboard_and_keeps_its_runs(built):
    before = run_ids(built / "runs")
    declare(built, SETTINGS + 'exclude = ["kirch"]\n')
    assert "behind" in outdated(Project.open(built))[0]
    assert rebuilt(built) == RESULTS
    assert "kirch" not in (built / "runs/leaderboard.json").read_text("utf-8")
    assert run_ids(built / "runs") == before


def test_the_same_pages_give_the_same_benchmark_in_another_folder(built, tmp_path):
    write_archive(tmp_path / "other")
    declare(tmp_path / "other")
    rebuilt(tmp_path / "other")
    here, there = (exported(h, "benchmark.json") for h in (built, tmp_path / "other"))
    assert here["benchmark_sha256"] == there["benchmark_sha256"]
    assert set(here["benchmark_sha256"]) == {"kepler", "kirch"}


def test_changed_code_of_a_users_classifier_runs_it_again(built):
    module = built / "mine.py"
    module.write_text("class Mine:\n  def predict(self, q): return ['entails'] * len(q)\n")
    declare(built, SETTINGS.replace('"lexical"', '"lexical", "mine:Mine"'))
    rebuilt(built)
    module.write_text(module.read_text().replace("entails", "contrary"))
    assert rebuilt(built) == {"runs[mine:Mine|kepler]", "runs[mine:Mine|kirch]"} | RESULTS


def test_training_gold_is_part_of_a_runs_fingerprint(built):
    declare(built, SETTINGS.replace('"lexical"', '"probe-only+train-on=kepler"'))
    assert "runs[probe-only+train-on=kepler|kepler]" not in rebuilt(built)
    edit_page(page(built))
    assert "runs[probe-only+train-on=kepler|kirch]" in rebuilt(built)


def test_a_dry_run_counts_the_requests_after_an_edit_exactly_and_changes_nothing(built):
    declare(built, SETTINGS.replace('"lexical"', '"llm:local+mode=list"'))
    with MockLlm() as server:
        rebuilt(built, **server.env)
        edit_page(page(built))
        before, asked = snapshot(built), len(server.calls)
        found = plan(Project.open(built, server.env), Scope())
        assert snapshot(built) == before
        assert len(server.calls) == asked
        assert {str(p): why for p, why in found.stale.items()}[
            "sentences[kepler]"
        ] == "pages changed"
        really = rebuilt(built, **server.env)
    assert really == {str(p) for p in found.stale if not p.stage.endswith(".json")}
    keys = {json.dumps(call.body["messages"][:2]) for call in server.calls[asked:]}
    assert found.estimate.by_model["local"].requests == len(keys) > 0


def test_a_run_stays_current_without_its_address_but_not_with_another(built):
    declare(built, SETTINGS.replace('"lexical"', '{spec = "llm:local", collections = ["kirch"]}'))
    with MockLlm() as server, MockLlm() as other:
        rebuilt(built, **server.env)
        assert outdated(Project.open(built, {})) == []
        assert "runs[llm:local|kirch]" in rebuilt(built, **other.env)


def test_without_its_state_folder_a_project_is_built_again_to_the_same_gold(built):
    before = exported(built, "benchmark.json")
    shutil.rmtree(built / ".famulus")
    assert rebuilt(built) >= KEPLER - {"runs[lexical|kepler]"}
    assert exported(built, "benchmark.json") == before


def test_a_new_price_gives_a_run_its_cost_and_keeps_its_measured_speed(built):
    settings = SETTINGS.replace("lexical", "llm:local+mode=list") + 'exclude = "kirch"\n'
    with MockLlm() as server:
        for prices in "", "[llm.prices]\nlocal = { input = 1e6, output = 0 }":
            declare(built, settings + prices)
            rebuilt(built, **server.env)
    (priced,) = runs_named(built / "runs", "llm:local+mode=list")
    assert priced.usage["cost"] == priced.usage["tokens_in"] > 0
    assert priced.pairs_per_second and priced.parent
