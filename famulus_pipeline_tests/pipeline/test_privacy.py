"""Private text reaches no remote model, no report and no commit, whatever happens to its folder."""

import shutil
import subprocess

import pytest

from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.llm.archive import cloud_model, statements, write_gold
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, edit_page, page

REMOTE = SETTINGS.replace('"lexical"', '"lexical", "llm:far:cloud+mode=list"')
BUDGET = "[llm]\ndaily-budget = 9999\n"
PRIVATE = "[collections.kepler]\nprivate = true\n"
#: The sentences of kepler, as ``write_archive`` writes them.
SECRETS = statements(10 * 37)[::37]


@pytest.fixture
def server(monkeypatch):
    with MockLlm(cloud_model) as running:
        monkeypatch.setenv("FAMULUS_LOGIC_LLM_BASE", running.url)
        yield running


def leaks(home, server):
    """Where private text stands that should not hold any."""
    shown = [home / "runs/report.html", *home.glob("runs/exports/**/*"), *home.glob("docs/**/*")]
    texts = {path.name: path.read_text("utf-8", "replace") for path in shown if path.is_file()}
    texts["requests"] = " ".join(call.user for call in server.calls if "cloud" in call.model)
    return [name for name, text in texts.items() if any(each[4:] in text for each in SECRETS)]


@pytest.fixture
def private(built, famulus, server):
    declare(built, SETTINGS + PRIVATE)
    assert famulus("refresh").returncode == 0
    declare(built, REMOTE + PRIVATE + BUDGET)
    return built


def test_a_renamed_folder_stays_private_and_the_settings_say_so(private, famulus, server):
    (private / "archive/kepler").rename(private / "archive/nachlass")
    assert famulus("refresh").returncode == 0
    assert server.calls and leaks(private, server) == []
    tables = Project.open().settings.collections
    assert list(tables) == ["nachlass"] and tables["nachlass"].private


@pytest.mark.parametrize("forgotten", ["memory", "pages"])
def test_a_rename_that_cannot_be_recognised_stops_everything(private, famulus, server, forgotten):
    for path in private.glob("archive/kepler/*/*.xml") if forgotten == "pages" else []:
        edit_page(path)
    for folder in (".famulus", "data/private") if forgotten == "memory" else []:
        shutil.rmtree(private / folder)
    (private / "archive/kepler").rename(private / "archive/nachlass")
    done = famulus("refresh")
    assert (done.returncode, server.calls) == (2, [])
    assert "makes kepler private, but there is no folder" in done.stderr


@pytest.mark.parametrize(
    "words", ["refresh", "bench --classifier llm:far:cloud", "probe --model far:cloud"]
)
def test_a_misspelt_name_is_refused_before_any_request(built, famulus, server, words):
    declare(built, REMOTE + PRIVATE.replace("kepler", "keppler") + BUDGET)
    done = famulus(*words.split())
    assert (done.returncode, server.calls) == (2, [])
    assert "Did you mean kepler?" in done.stderr


@pytest.mark.parametrize("options", [(), ("--collections", "kepler", "kirch")])
def test_a_moved_archive_stays_private_in_a_fresh_clone(built, famulus, server, options):
    declare(built, SETTINGS + "private = true\n")
    shutil.move(built / "archive", built / "moved")
    assert famulus("harvest", "--root", "moved", *options).returncode == 0
    for folder in ".famulus", "runs", "data/private":
        shutil.rmtree(built / folder)
    settings = (built / "famulus.toml").read_text()
    declare(built, settings.replace('"lexical"', '"lexical", "llm:far:cloud"') + "\n" + BUDGET)
    famulus("refresh")
    assert (built / "runs/report.html").exists()
    assert server.calls == [] and leaks(built, server) == []


def test_a_private_archive_that_was_never_seen_holds_back_new_collections(
    home, built, famulus, server
):
    shutil.copytree(built / "archive/kepler", built / "archive/found")
    declare(built, REMOTE + '[[archives]]\nroot = "gone"\nprivate = true\n' + BUDGET)
    done = famulus("refresh")
    assert (done.returncode, server.calls) == (2, [])
    assert "found may hold its text" in done.stderr


def test_a_page_that_is_copied_into_a_public_collection_makes_it_private(private, famulus, server):
    shutil.copy(page(private), page(private, "kirch").with_name("page_002.xml"))
    done = famulus("refresh")
    assert "holds pages of the private collection kepler" in done.stderr
    assert Project.open().settings.collections["kirch"].private
    assert server.calls == [] and leaks(private, server) == []


def test_a_collection_that_turns_private_leaves_the_reports_and_git(built, famulus, server):
    write_gold(built / "gold.jsonl", SECRETS[:3])
    assert famulus("import", "gold.jsonl", "--collection", "own").returncode == 0
    (built / "gold.jsonl").unlink()
    assert famulus("probe", "--model", "writer", "--collections", "kepler").returncode == 0
    file = built / "data/benchmark.json"
    file.write_text(file.read_text("utf-8").replace('"generated"', '"verified"'), "utf-8")
    assert famulus("refresh").returncode == 0
    assert leaks(built, server)

    settings = (built / "famulus.toml").read_text()
    for name in "kepler", "own":
        settings = settings.replace(
            f"[collections.{name}]", f"[collections.{name}]\nprivate = true"
        )
    declare(built, settings)
    assert famulus("harvest", "--collections", "kirch").returncode == 0
    assert leaks(built, server) == []
    asked = len(server.calls)
    assert famulus("refresh").returncode == 0
    assert leaks(built, server) == [] and len(server.calls) == asked

    subprocess.run("git init -q && git add -A . ':!archive'", shell=True, check=True)
    committed = subprocess.run(["git", "diff", "--cached"], capture_output=True, text=True).stdout
    assert "famulus.toml" in committed
    assert not [each for each in SECRETS if each[4:] in committed]
