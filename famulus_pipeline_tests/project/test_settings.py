import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.project.declaration import Declaration
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import ClassifierSpec


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ("[task]\nsead = 1", "task.sead: no such key"),
        ("[collections.a]\nper-doc = -1", "collections.a.per-doc"),
        ('[collections."a|b"]', "must not be empty or hold"),
        ('classifiers = ["fast", "fast"]', "fast is listed 2 times"),
        ('classifiers = [{spec = "fast", mode = "list"}]', "options of llm:MODEL"),
        ("\nroot = /Volumes", "line 2"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line(make_project, toml, named):
    with pytest.raises(InputError, match=named) as error:
        make_project(toml)
    assert "famulus.toml" in str(error.value)
    assert "\n" not in str(error.value)


def test_the_environment_wins_over_the_env_file_and_is_never_shown(home):
    (home / ".env").write_text("A=file\nB=secret\n")
    project = Project.open(home, {"A": "shell"})
    assert (project.env["A"], project.env["B"]) == ("shell", "secret")
    assert "secret" not in repr(project)


SPECS = st.one_of(
    st.builds(
        ClassifierSpec,
        spec=st.sampled_from(["llm:a:cloud", "llm:openrouter/x/c++:free"]),
        mode=st.sampled_from(["pair", "list"]),
        decide=st.sampled_from(["cells", "label", "bilateral"]),
    ),
    st.builds(ClassifierSpec, spec=st.just("fast"), split=st.floats(0.01, 0.99)),
    st.builds(ClassifierSpec, spec=st.just("nli"), train_on=st.just(("a", "größe"))),
)


@given(SPECS)
def test_a_classifiers_name_spells_out_its_spec(spec):
    assert ClassifierSpec.model_validate(spec.name) == spec


@pytest.mark.parametrize(
    "toml",
    [
        "",
        '# mine\nclassifiers = ["lexical", "fast"] # two\n\n[collections.a]\nper_doc = 3 # few\n',
        '[[classifiers]]\nspec = "fast" # quick\n\n[collections.a]\n[task]\n[collections.z]\n',
        'collections = { a = { per-doc = 3 } }\nclassifiers = [{ spec = "fast" }]',
        "collections.a.per-doc = 3\r\n",
    ],
)
def test_options_are_written_into_any_layout_with_its_comments_kept(home, make_project, toml):
    declaration = Declaration(make_project(toml))
    declaration.set_collection("a", per_doc=9, glob=["a/*.xml"])
    declaration.set_collection("käfer.2", root='x "y"')
    declaration.set_archive("all", per_doc=1)
    declaration.set_classifier(ClassifierSpec(spec="fast", collections=("a",)))
    declaration.set_classifier(ClassifierSpec(spec="llm:m", mode="list"))
    assert declaration.save()

    settings = Project.open(home).settings
    assert (settings.collections["a"].per_doc, settings.archives[0].per_doc) == (9, 1)
    assert settings.collections["käfer.2"].root == 'x "y"'
    assert settings.classifiers_by_name["fast"].collections == ("a",)
    assert "llm:m+mode=list" in settings.classifiers_by_name
    assert (home / "famulus.toml").read_text("utf-8").count("#") == toml.count("#")


def test_a_declaration_never_overwrites_what_another_call_has_written(home):
    first, second = Declaration(Project.open(home)), Declaration(Project.open(home))
    first.set_collection("a", per_doc=1)
    second.set_collection("b", per_doc=1)
    assert first.save()
    assert not second.save()
    assert first.withdraw()
    assert not (home / "famulus.toml").exists()


@pytest.mark.parametrize(
    ("content", "cause"), [(b"A=1\nKEY secret", "line 2"), (b"# \xfc", "UTF-8")]
)
def test_an_env_file_that_cannot_be_read_is_named_and_not_quoted(home, content, cause):
    (home / ".env").write_bytes(content)
    with pytest.raises(InputError, match=rf"\.env.*{cause}") as error:
        Project.open(home)
    assert "secret" not in str(error.value).replace(str(home), "")
