"""What Dagster knows and shows after each kind of call, in this process."""

import os
import shutil

import dagster as dg
import pytest

from famulus_pipeline.assets.sources import follow_settings, keep_up_to_date
from famulus_pipeline.definitions import defs
from famulus_pipeline_tests.assets.deployment import history, not_fresh, statuses
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, edit_page, page, rebuilt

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


def materialised(home):
    """By the last run."""
    with history(home) as instance:
        kind = dg.DagsterEventType.ASSET_MATERIALIZATION
        events = instance.all_logs(instance.get_runs(limit=1)[0].run_id, kind)
    found = (event.asset_materialization for event in events)
    return {(each.asset_key.path[0], each.partition): each.metadata for each in found}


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
    assert famulus("refresh").returncode == 0
    assert set(materialised(refreshed)) == {("refresh", None)}


def test_an_observation_marks_only_the_changed_collection(refreshed, famulus):
    os.utime(page(refreshed), (1, 1))
    assert launch(refreshed, "pdai_pages", "kepler").success
    assert not_fresh(refreshed) == {"sentences[kepler]": "STALE"}
    famulus("refresh")
    assert set(materialised(refreshed)) == {("sentences", "kepler"), ("refresh", None)}
    assert not_fresh(refreshed) == {}


@pytest.mark.parametrize("change", [edit_page, lambda path: os.utime(path, (1, 1))])
def test_what_was_built_without_a_record_is_caught_up(refreshed, famulus, change):
    change(page(refreshed))
    rebuilt(refreshed)
    assert famulus("refresh").returncode == 0
    assert not_fresh(refreshed) == {}


def test_a_deleted_history_comes_back(refreshed, famulus):
    shutil.rmtree(refreshed / ".famulus/dagster")
    assert "up to date" in famulus("refresh").stderr
    assert not_fresh(refreshed) == {}


def test_a_partition_brings_its_inputs_and_the_leaderboard_up_to_date(refreshed):
    edit_page(page(refreshed))
    assert launch(refreshed, "runs", "lexical|kepler").success
    assert {("sentences", "kepler"), ("leaderboard", None)} <= set(materialised(refreshed))
    assert set(not_fresh(refreshed)) <= {"search_index[kepler]"}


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
    assert launch(refreshed, "runs", "lexical|kepler").success
    assert "kept to kirch" in materialised(refreshed)["runs", "lexical|kepler"]["no run"].value
    edit_page(page(refreshed))
    famulus("refresh")
    assert not_fresh(refreshed) == {}


def stored_history(home):
    return b"".join(path.read_bytes() for path in (home / ".famulus/dagster").glob("history*"))


def test_no_private_text_enters_the_history(refreshed, famulus):
    assert b"zweimal" in stored_history(refreshed)
    shutil.rmtree(refreshed / ".famulus/dagster")
    declare(refreshed, SETTINGS + "private = true\n")
    assert famulus("refresh").returncode == 0
    assert b"zweimal" not in stored_history(refreshed)


def test_checks_are_kept_by_partition(refreshed, famulus):
    page(refreshed).write_text("<PcGts><<")
    assert "Check unreadable_pages fails on sentences[kepler]" in famulus("refresh").stderr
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
    assert statuses(refreshed) == ["SUCCESS"]
    settings.write_text("telemetry: [")
    done = famulus("refresh")
    assert done.returncode == 2 and "dagster.yaml" in done.stderr


def test_a_damaged_history_names_its_remedy(refreshed, famulus):
    (refreshed / ".famulus/dagster/history.sqlite").write_bytes(b"no database" * 500)
    done = famulus("refresh")
    assert done.returncode == 1 and ".famulus/dagster" in done.stderr


def test_dagster_can_migrate_the_history(refreshed):
    with history(refreshed) as instance:
        instance.upgrade()
        stamped, latest = instance.run_storage.alembic_version()
    assert stamped == latest
    assert statuses(refreshed) == ["SUCCESS"]
