import subprocess
import sys
from functools import partial

import pytest

from famulus_pipeline.classifiers.registry import check_spec, make_classifier, source_version
from famulus_pipeline.classifiers.training import answer_pairs
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.settings import Task
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline_tests.made_up_pairs import denials, pairs_of

CONSTANT = """
from choice import LABEL

class Constant:
    version = "7"
    properties = {"label": LABEL}

    def predict(self, questions):
        return (LABEL for _ in questions["probe"])
"""


def run(project, spec, **options):
    spec = ClassifierSpec(spec=spec, **options)
    check_spec(project, spec)
    make = partial(make_classifier, project, spec, None, private=False)
    return answer_pairs(make, spec, pairs_of(denials(5)), Task())


def write(folder, **modules):
    folder.mkdir(exist_ok=True)
    for name, code in modules.items():
        (folder / f"{name}.py").write_text(code, encoding="utf-8")
    return Project.open(folder, {})


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("fats", {}, "Unknown classifier fats. Choose lexical"),
        ("qwen3:8b", {}, "write llm:qwen3:8b"),
        ("../up:Class", {}, "Unknown classifier"),
        ("fast:large", {}, "fast takes no model"),
        ("lexical", {"split": 0.7}, "lexical does not learn"),
        ("llm:model", {"train_on": ["sick"]}, "does not learn"),
    ],
)
def test_a_spec_that_cannot_run_is_refused_by_name(make_project, spec, options, message):
    with pytest.raises(InputError, match=message):
        check_spec(make_project(), ClassifierSpec(spec=spec, **options))


def test_each_built_in_classifier_has_a_version_of_its_own(make_project):
    specs = [
        ClassifierSpec(spec=name) for name in ("lexical", "fast", "probe-only", "nli", "llm:m")
    ]
    assert len({source_version(make_project(), spec) for spec in specs}) == len(specs)


def test_the_registry_loads_no_heavy_library():
    script = "import sys, famulus_pipeline.classifiers.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "torch", "duckdb", "polars", "numpy", "httpx"} & set(loaded)


def test_a_class_in_the_project_folder_needs_only_predict(home):
    answered = run(write(home, mine=CONSTANT, choice="LABEL = 'contrary'"), "mine:Constant")
    assert set(answered.frame["predicted"]) == {"contrary"}
    assert (answered.version, answered.properties) == ("7", {"label": "contrary"})
    assert str(home) not in sys.path


def test_an_edit_to_a_module_that_it_imports_takes_effect_at_once(home):
    spec, versions = ClassifierSpec(spec="mine:Constant"), set()
    for label in ("entails", "abstain"):
        project = write(home, mine=CONSTANT, choice=f"LABEL = '{label}'")
        versions.add(source_version(project, spec))
        assert run(project, spec.spec).frame["predicted"][0] == label
    assert len(versions) == 2
    assert source_version(write(home, unrelated="x = 1"), spec) in versions


def test_two_projects_may_give_their_modules_the_same_name(tmp_path):
    for label in ("entails", "contrary"):
        project = write(tmp_path / label, mine=CONSTANT, choice=f"LABEL = '{label}'")
        assert run(project, "mine:Constant").frame["predicted"][0] == label


def test_a_class_may_live_in_a_package(home):
    code = CONSTANT.replace("from choice", "from .choice")
    for label in ("entails", "contrary"):
        write(home / "judges", mine=code, choice=f"LABEL = '{label}'")
        assert run(Project.open(home), "judges.mine:Constant").frame["predicted"][0] == label


def test_a_class_may_come_from_an_installed_package(make_project):
    answered = run(make_project(), "famulus_pipeline.classifiers.lexical:LexicalClassifier")
    assert (answered.frame["predicted"] == answered.frame["gold"]).all()


def test_a_class_with_fit_is_cross_fitted_or_held_out(home):
    code = """
class Counting:
    def fit(self, questions, gold):
        self.label = "entails" if len(gold) == 8 else "contrary"

    def predict(self, questions):
        return [self.label] * len(questions)
"""
    project = write(home, mine=code)
    assert run(project, "mine:Counting").frame["predicted"].to_list() == ["entails"] * 10
    assert run(project, "mine:Counting", split=0.6).frame["predicted"].to_list() == ["contrary"] * 4


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("class Own:\n  def predict(self, q):\n    1 / 0", r"mine.py, line 3: ZeroDivisionError"),
        ("class Own:\n  def predict(self, q):\n    pass", "must return labels, not None"),
        ("import absent_library", r"mine.py, line 1: ModuleNotFoundError"),
        ("\nclass Own(", r"mine.py, line 2: "),
        ("class Own: pass", "has no class Own with a predict method"),
    ],
)
def test_a_fault_in_the_users_code_is_named_with_its_place(home, code, message):
    with pytest.raises(FamulusError, match=message):
        run(write(home, mine=code), "mine:Own")


def test_a_module_named_like_a_library_is_refused(home):
    with pytest.raises(InputError, match="Another module is called json"):
        run(write(home, json="class Own:\n  def predict(self, q): ..."), "json:Own")
