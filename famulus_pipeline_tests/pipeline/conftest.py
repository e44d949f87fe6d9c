import shutil

import pytest

from famulus_pipeline_tests.two_collections import declare, rebuilt, write_archive


@pytest.fixture(scope="session")
def _built_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    write_archive(folder)
    declare(folder)
    rebuilt(folder)
    return folder


@pytest.fixture
def built(home, _built_once):
    """The small project, up to date, in the current folder."""
    shutil.copytree(_built_once, home, dirs_exist_ok=True)
    return home
