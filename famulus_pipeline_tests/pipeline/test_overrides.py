import shutil
from pathlib import Path

import pytest

from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.pipeline.overrides import HarvestOverrides
from famulus_pipeline.project.declaration import Declaration
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.two_collections import SETTINGS, declare, rebuilt

PRIVATE = SETTINGS + "private = true\nper-doc = 2\n"


def harvest(home, root, *collections):
    declaration = Declaration(Project.open(home))
    HarvestOverrides(Path(root), list(collections), [], None).declare(declaration)
    assert declaration.save()
    return declared_collections(Project.open(home))["kepler"]


@pytest.mark.parametrize("collections", [(), ("kepler", "kirch")])
def test_a_collection_stays_private_when_it_is_harvested_from_elsewhere(built, collections):
    declare(built, PRIVATE)
    shutil.move(built / "archive", built / "snapshot")
    harvest(built, "snapshot", *collections)
    rebuilt(built)
    kepler = declared_collections(Project.open(built))["kepler"]
    assert (kepler.root, kepler.private, kepler.per_doc) == ("snapshot", True, 2)


def test_another_spelling_of_an_archives_root_adds_no_archive(built):
    declare(built, settings := PRIVATE.replace('"archive"', '"./archive/"'))
    assert harvest(built, "archive").private
    assert (built / "famulus.toml").read_text() == settings


@pytest.mark.parametrize("line", ["[collections.Kepler]\nprivate = true", 'exclude = ["Kepler"]'])
def test_a_name_in_another_case_than_its_folder_is_refused(built, line):
    declare(built, SETTINGS + line)
    with pytest.raises(InputError, match="the folder is kepler"):
        declared_collections(Project.open(built))


@pytest.mark.parametrize(("glob", "kept"), [("kepler/briefe/*.xml", True), ("kepler/x/*", False)])
def test_a_glob_moves_with_its_collection_if_it_finds_pages_there(built, glob, kept):
    declare(built, f'[collections.kepler]\nroot = "elsewhere"\nglob = "{glob}"')
    assert harvest(built, "archive", "kepler").glob == ((glob,) if kept else ())
