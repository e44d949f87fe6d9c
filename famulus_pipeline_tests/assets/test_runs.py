"""What Dagster knows and shows after each kind of call, in this process."""

import os
import re
import shutil
from pathlib import Path

import dagster as dg
import pytest

from famulus_pipeline.assets.watching import follow_settings, keep_up_to_date
from famulus_pipeline.definitions import defs
from famulus_pipeline.report.leaderboard import read_leaderboard
from famulus_pipeline_tests.assets.deployment import history, not_fresh, runs, statuses
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, edit_page, page

CLOUD = SETTINGS.replace('"lexical"', '"lexical", {spec = "llm:big:cloud", collections = "kirch"}')


def launch(home, asset, key=None, **tags):
    """Materialise or observe one asset, as the UI's button does."""
    with history(home) as instance:
        return defs.resolve_implicit_global_asset_job_def().execute_in_process(
            instance=instance,
            asset_selection=[dg.AssetKey(asset)],
            partition_key=key,
            raise_on_error=False,
            tags=tags,
        )


def materialised(home, since=0):
    """By the runs after the first so many: each partition's metadata."""
    found, kind = {}, dg.DagsterEventType.ASSET_MATERIALIZATION
    with history(home) as instance:
        for run in instance.get_runs(ascending=True)[since:]:
            for event in instance.all_logs(run.run_id, kind):
                each = event.asset_materialization
                assert each.partition == run.tags.get("dagster/partition")
                found[each.asset_key.path[0], each.partition] = each.metadata
    return found


def pairs_ranked(home):
    return read_leaderboard(home / "runs")["boards"][0]["entries"][0]["metrics"]["pairs"]


def follow(home):
    """One tick of the sensor that is always on, with its observations stored."""
    with history(home) as instance:
        for observation in tick(home, follow_settings).asset_events:
            instance.report_runless_asset_event(observation)


def tick(home, sensor, cursor=None):
    with history(home) as instance:
        context = dg.build_sensor_context(instance, cursor, definitions=defs)
        return sensor(context)


@pytest.fixture
def server(monkeypatch):
    with MockLlm() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def test_a_refresh_records_what_people_want_to_see_and_leaves_nothing_stale(refreshed, famulus):
    shown = materialised(refreshed)
    assert shown["sentences", "kepler"]["sample"].records
    assert shown["benchmark", "kirch"]["label balance"].data["constructed"]
    assert "entails" in shown["runs", "lexical|kepler"]["error matrix"].md_str
    assert "lexical" in shown["leaderboard", None]["leaderboard"].md_str
    assert not_fresh(refreshed) == {}
    before = len(runs(refreshed))
    assert famulus("refresh").returncode == 0
    assert len(runs(refreshed)) == before


def test_stages_that_share_a_key_share_a_run(refreshed):
    jobs = [run.job_name for run in runs(refreshed) if run.tags.get("dagster/partition") == "kirch"]
    assert jobs == ["sentences_search_index_probes_benchmark"]


def test_the_graph_has_every_edge_and_the_source_no_private_import_of_dagster():
    graph = defs.resolve_asset_graph()
    edges = {
        (p.path[0], key.path[0])
        for key in graph.get_all_asset_keys()
        for p in graph.get(key).parent_keys
    }
    assert {("sentences", "arguments"), ("reviews", "report"), ("benchmark", "runs")} <= edges
    sources = (Path(__file__).parents[2] / "famulus_pipeline").rglob("*.py")
    assert not [
        path for path in sources if re.search(r"(from|import) dagster\._", path.read_text())
    ]


@pytest.mark.parametrize(
    ("setting", "stale"),
    [
        ("[collections.kepler]\nprobe-quota = 3", {"probes[kepler]"}),
        ("[task]\nfolds = 3", {"runs[lexical|kepler]", "runs[lexical|kirch]"}),
    ],
)
def test_a_changed_setting_marks_just_its_partitions(refreshed, famulus, setting, stale):
    declare(refreshed, SETTINGS + setting)
    follow(refreshed)
    assert not_fresh(refreshed) == dict.fromkeys(stale, "STALE")
    famulus("refresh")
    follow(refreshed)
    assert not_fresh(refreshed) == {}


def test_training_gold_and_a_sections_pages_mark_only_what_reads_them(refreshed, famulus):
    pages = '{collection = "kirch", document = "briefe"}'
    section = f'[arguments]\njudges = "llm:small"\nsections.s = {pages}\n'
    declare(refreshed, SETTINGS.replace("lexical", "probe-only+train-on=kepler") + section)
    with MockLlm() as server:
        (refreshed / ".env").write_text(f"FAMULUS_LOGIC_LLM_BASE={server.url}")
        assert famulus("refresh").returncode == 0
    edit_page(page(refreshed))
    assert famulus("probe", "--collections", "kepler").returncode == 0
    follow(refreshed)
    assert "runs[probe-only+train-on=kepler|kirch]" in not_fresh(refreshed)
    assert "arguments[llm:small|s]" not in not_fresh(refreshed)


def test_an_observation_marks_only_the_changed_collection(refreshed, famulus):
    os.utime(page(refreshed), (1, 1))
    assert (observed := launch(refreshed, "pdai_pages", "kepler")).success
    with history(refreshed) as instance:
        assert "Changed: kepler." in [
            event.user_message for event in instance.all_logs(observed.run_id)
        ]
    assert not_fresh(refreshed) == {"sentences[kepler]": "STALE"}
    before = len(runs(refreshed))
    famulus("refresh")
    assert {key for _, key in materialised(refreshed, before)} == {"kepler", None}
    assert ("runs", "lexical|kepler") not in materialised(refreshed, before)
    assert not_fresh(refreshed) == {}


def test_a_deleted_history_comes_back(refreshed, famulus):
    shutil.rmtree(refreshed / ".famulus/dagster")
    assert "up to date" in famulus("refresh").stderr
    assert not_fresh(refreshed) == {}


def test_a_partition_brings_its_inputs_and_the_leaderboard_up_to_date(refreshed):
    edit_page(page(refreshed))
    before = len(runs(refreshed))
    assert launch(refreshed, "runs", "lexical|kepler").success
    assert {("sentences", "kepler"), ("leaderboard", None)} <= set(materialised(refreshed, before))
    assert set(not_fresh(refreshed)) == {"search_index[kepler]"}


def test_a_report_by_hand_after_an_edit_has_its_inputs_built_and_keeps_its_pairs(refreshed):
    before = pairs_ranked(refreshed)
    edit_page(page(refreshed))
    assert launch(refreshed, "report").success
    assert pairs_ranked(refreshed) == before
    assert "dreimal" in (refreshed / "data/benchmark.json").read_text("utf-8")


def test_a_board_does_not_shrink_while_another_collection_is_behind(refreshed):
    before = pairs_ranked(refreshed)
    edit_page(page(refreshed))
    assert launch(refreshed, "pdai_pages", "kepler").success
    assert launch(refreshed, "runs", "lexical|kirch").success
    assert pairs_ranked(refreshed) == before
    assert "pages changed" in str(read_leaderboard(refreshed / "runs")["waiting"])


@pytest.mark.parametrize("classifiers", ["", '"llm:big:cloud"'])
def test_a_leaderboard_without_runs_fails_and_leaves_the_last_one(refreshed, classifiers):
    before = pairs_ranked(refreshed)
    declare(refreshed, SETTINGS.replace('"lexical"', classifiers))
    assert not launch(refreshed, "leaderboard").success
    assert pairs_ranked(refreshed) == before


def test_a_key_that_is_corrected_in_the_file_holds_though_dagster_has_the_old_one(
    refreshed, server, monkeypatch
):
    declare(refreshed, CLOUD.replace("big:cloud", "openai/gpt"))
    monkeypatch.setenv("OPENAI_API_KEY", "as-dagster-copied-it")
    (refreshed / ".env").write_text("OPENAI_API_KEY=corrected")
    assert launch(refreshed, "runs", "llm:openai/gpt|kirch").success
    assert {call.headers["authorization"] for call in server.calls} == {"Bearer corrected"}


def test_a_partition_without_inputs_fails_and_stays_missing(refreshed):
    declare(refreshed, SETTINGS + '[collections.away]\nroot = "nowhere"\n')
    assert not launch(refreshed, "runs", "lexical|away").success
    assert not_fresh(refreshed)["runs[lexical|away]"] == "MISSING"


def test_only_a_launch_by_hand_pays_and_no_key_enters_the_history(refreshed, server):
    declare(refreshed, CLOUD)
    assert not launch(refreshed, "refresh").success
    key = "llm:big:cloud|kirch"
    assert not launch(refreshed, "runs", key, **{"dagster/sensor_name": "mine"}).success
    assert not server.calls
    assert launch(refreshed, "runs", key).success
    assert materialised(refreshed)["runs", key]["requests"].value == len(server.calls) > 0
    assert b"mock-key" not in stored_history(refreshed)


def test_an_excluded_cell_says_why_and_never_goes_stale(refreshed, famulus):
    declare(refreshed, SETTINGS.replace('"lexical"', '{spec = "lexical", collections = "kirch"}'))
    famulus("refresh")
    assert not_fresh(refreshed) == {}
    assert "kept to kirch" in materialised(refreshed)["runs", "lexical|kepler"]["no run"].value
    edit_page(page(refreshed))
    famulus("refresh")
    assert not_fresh(refreshed) == {}


def stored_history(home):
    return b"".join(path.read_bytes() for path in (home / ".famulus/dagster").rglob("*.db*"))


def test_no_private_text_enters_the_history(refreshed, famulus):
    assert b"zweimal" in stored_history(refreshed)
    shutil.rmtree(refreshed / ".famulus/dagster")
    declare(refreshed, SETTINGS + "private = true\n")
    assert famulus("refresh").returncode == 0
    assert b"zweimal" not in stored_history(refreshed)


def test_checks_are_kept_by_partition(refreshed, famulus):
    page(refreshed).write_text("<PcGts><<")
    told = famulus("refresh").stderr
    assert "Check unreadable_pages fails on sentences[kepler]: 1 of 2 pages cannot be read" in told
    with history(refreshed) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("sentences"), "unreadable_pages")
        records = instance.event_log_storage.get_asset_check_execution_history(key, 10)
    latest = {record.partition: record.status.value for record in reversed(records)}
    assert latest == {"kepler": "FAILED", "kirch": "SUCCEEDED"}


def test_the_sensor_launches_once_for_a_change_and_not_again_for_what_waits(refreshed, server):
    assert not tick(refreshed, keep_up_to_date).run_requests
    edit_page(page(refreshed))
    declare(refreshed, CLOUD + "[llm]\ndaily-budget = 3\n")
    cursor, launches = None, 0
    for _ in range(5):
        result = tick(refreshed, keep_up_to_date, cursor)
        cursor = result.cursor or cursor
        if result.run_requests:
            launches += 1
            launch(refreshed, "refresh", **{"dagster/sensor_name": "keep_up_to_date"})
    assert 1 <= launches <= 3
    assert len(server.calls) == 3
    declare(refreshed, CLOUD + "[llm]\ndaily-budget = 1000\n")
    assert tick(refreshed, keep_up_to_date, cursor).run_requests


def test_the_sensor_names_a_drive_that_is_away(refreshed):
    (refreshed / "archive").rename(refreshed / "away")
    result = tick(refreshed, keep_up_to_date)
    if result.run_requests:  # The report is to say since when the pages are unchecked.
        launch(refreshed, "refresh")
        result = tick(refreshed, keep_up_to_date, result.cursor)
    assert "Mount the drive" in result.skip_reason.skip_message


def test_partitions_follow_the_settings_and_the_archive(refreshed):
    declare(refreshed, SETTINGS.replace("lexical", "fast"))
    shutil.copytree(refreshed / "archive/kirch", refreshed / "archive/bode")
    tick(refreshed, follow_settings)
    with history(refreshed) as instance:
        assert instance.get_dynamic_partitions("classifier") == ["fast"]
        assert set(instance.get_dynamic_partitions("collection")) == {"bode", "kepler", "kirch"}


def test_an_edited_dagster_yaml_is_followed_and_a_broken_one_named(refreshed, famulus):
    settings = refreshed / "dagster.yaml"
    settings.write_text("telemetry: {enabled: false}\nstorage: {sqlite: {base_dir: mine}}")
    assert famulus("refresh").returncode == 0
    assert (refreshed / "mine/history/runs.db").exists()
    assert set(statuses(refreshed)) == {"SUCCESS"}
    settings.write_text("telemetry: [")
    done = famulus("refresh")
    assert done.returncode == 2 and "dagster.yaml" in done.stderr


def test_a_damaged_history_names_its_remedy(refreshed, famulus):
    (refreshed / ".famulus/dagster/history/runs.db").write_bytes(b"no database" * 500)
    done = famulus("refresh")
    assert done.returncode == 1 and ".famulus/dagster" in done.stderr
