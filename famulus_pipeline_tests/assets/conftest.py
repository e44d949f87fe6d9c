import shutil

import pytest

from famulus_pipeline_tests.two_collections import declare, rebuilt, write_archive


@pytest.fixture(scope="session")
def _refreshed_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refreshed")
    write_archive(folder)
    declare(folder)
    rebuilt(folder)
    return folder


@pytest.fixture
def refreshed(home, _refreshed_once):
    """The small project after one refresh, with its history, in the current folder."""
    shutil.copytree(_refreshed_once, home, dirs_exist_ok=True)
    return home
