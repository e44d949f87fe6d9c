"""A project on a network drive, without ``[cluster]``."""

from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.locks import lock


@pytest.fixture
def mount(monkeypatch, home):
    def as_kind(kind):
        drives = {"/": "nfs4", str(home.parent): kind, f"{home}-elsewhere": "cifs"}
        listed = [SimpleNamespace(mountpoint=path, fstype=kind) for path, kind in drives.items()]
        monkeypatch.setattr(psutil, "disk_partitions", lambda all: listed)

    return as_kind


def ask_cache(project):
    with closing(AnswerCache(project)) as cache:
        cache.spent_today()


def use(project):
    with lock(project, "outer"), lock(project, "outer"):
        ask_cache(project)


@pytest.mark.parametrize("kind", ["nfs4", "smbfs"])
def test_a_network_drive_serves_one_machine_at_a_time(mount, make_project, kind):
    mount(kind)
    first, second = (make_project(FAMULUS_MACHINE=name) for name in ("desk", "laptop"))
    use(first)
    use(first)
    for attempt in use, ask_cache:
        with pytest.raises(InputError, match=r"belongs to the machine desk(.|\n)*cluster setup"):
            attempt(second)
    (first.state / "machine").unlink()
    use(second)


def test_a_local_disk_may_be_carried_to_another_machine(mount, make_project):
    mount("ext4")
    for name in "desk", "laptop":
        use(project := make_project(FAMULUS_MACHINE=name))
    assert not (project.state / "machine").exists()
