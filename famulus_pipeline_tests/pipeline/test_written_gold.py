from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.report.leaderboard import read_leaderboard
from famulus_pipeline.runs.record import run_ids
from famulus_pipeline.runs.store import load_run
from famulus_pipeline_tests.llm.archive import cloud_model
from famulus_pipeline_tests.mock_llm import MockLlm, simplest
from famulus_pipeline_tests.two_collections import SETTINGS, declare, rebuilt

WRITTEN = SETTINGS + '[collections.kepler]\ngenerator = "writer"\n'


def pairs_of(home):
    return load_table(Project.open(home), "kepler", "pairs")


def test_a_sentence_that_the_writer_finds_no_aussage_is_no_distractor(built):
    doubted = pairs_of(built)["sentence"][0]

    def writer(call):
        if call.data["sentence"] == doubted:
            return simplest(call.schema) | {"statement": False, "probes": [], "near_misses": []}
        return cloud_model(call)

    declare(built, WRITTEN)
    with MockLlm(writer) as server:
        rebuilt(built, **server.env)
    assert pairs_of(built)["sentence"].n_unique() == 9
    assert doubted not in pairs_of(built)["sentence"]


def test_paid_probes_outlast_a_smaller_sample_and_the_rules_and_are_scored_apart(built):
    declare(built, WRITTEN)
    with MockLlm(cloud_model) as server:
        rebuilt(built, **server.env)
    declare(built, SETTINGS + "[collections.kepler]\nper-doc = 4\n")
    rebuilt(built)
    assert pairs_of(built).filter(board="generated")["probe_id"].n_unique() == 10
    records = [load_run(built / "runs", run_id) for run_id in run_ids(built / "runs")]
    latest = sorted(records, key=lambda record: record.created_at)[-2:]
    assert {record.board for record in latest} == {"constructed", "generated"}


def test_a_larger_sample_buys_no_probes_beyond_the_quota(built):
    declare(built, WRITTEN + "per-doc = 2\nprobe-quota = 4\n")
    with MockLlm(cloud_model) as server:
        rebuilt(built, **server.env)
        asked = len(server.calls)
        for per_doc in 5, 1:
            declare(built, WRITTEN + f"per-doc = {per_doc}\nprobe-quota = 4\n")
            rebuilt(built, **server.env)
            assert (len(server.calls), pairs_of(built)["probe_id"].n_unique()) == (asked, 4)


def test_naming_a_classifiers_model_does_not_pay_for_its_probes(built):
    declare(built, WRITTEN.replace("writer", "w:cloud").replace("lexical", "llm:w:cloud"))
    with MockLlm(cloud_model) as server:
        scope = Scope([Partition("runs", "llm:w:cloud|kepler")], paid=["w:cloud"])
        assert update(Project.open(built, server.env), scope).failures
        assert server.calls == []


def test_a_board_that_waits_for_the_budget_leaves_the_finished_one_ranked(built):
    judged = SETTINGS.replace("lexical", "llm:j:cloud+mode=list") + 'exclude = "kirch"\n'
    with MockLlm(cloud_model) as server:
        declare(built, WRITTEN)
        rebuilt(built, **server.env)
        (built / "data/probes").rename(built / "aside")
        declare(built, judged + "[llm]\ndaily-budget = 999\n")
        rebuilt(built, **server.env)
        (built / "aside").rename(built / "data/probes")
        declare(built, judged)
        assert update(Project.open(built, server.env)).failures
    leaderboard = read_leaderboard(built / "runs")
    assert [entry["standing"] for entry in leaderboard["boards"][0]["entries"]] == ["ranked"]
    assert list(leaderboard["waiting"]) == ["llm:j:cloud+mode=list"]
