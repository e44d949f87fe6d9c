import pytest

from famulus_pipeline_tests.corpus.archive import Archive


@pytest.fixture
def archive(home):
    return Archive(home)
