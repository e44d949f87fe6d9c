import pytest

from famulus_pipeline.report.html import write_report
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline_tests.report.report_files import about


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def report(project):
    def write(*records, facts=None):
        leaderboard = build_leaderboard(project.runs, records, {})
        return write_report(project, leaderboard, facts or about(kepler={}))

    return write
