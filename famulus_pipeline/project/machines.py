"""Which machine this is, and keeping a project without ``[cluster]`` to one machine."""

import platform
from functools import cache
from pathlib import Path

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text, write_text
from famulus_pipeline.project.folder import Project

MACHINE_VARIABLE = "FAMULUS_MACHINE"
_NETWORK_FILE_SYSTEMS = {
    "9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "fuse.glusterfs", "fuse.rclone", "fuse.sshfs",
    "gpfs", "lustre", "macfuse", "nfs", "nfs4", "smb3", "smbfs", "webdav",
}  # fmt: skip


def machine_name(project: Project) -> str:
    """``FAMULUS_MACHINE``, or else the host name."""
    return (project.env.get(MACHINE_VARIABLE) or platform.node()).lower()


def keep_to_one_machine(project: Project) -> None:
    """Refuse a project on a network drive that another machine uses, unless it has ``[cluster]``.

    SQLite needs all its processes on one machine, and such a drive may keep locks to each.
    """
    if project.settings.cluster:
        return
    record, this = _record(project), machine_name(project)
    if not record.exists():
        if _is_on_network_drive(project.home):
            write_text(record, f"{this}\n")
    elif (user := read_text(record).strip()) != this:
        raise InputError(
            f"The project is on a network drive and belongs to the machine {user}. A second "
            "machine could damage its paid answers.\n"
            f"If {user} has stopped working on it, delete {record}. To use both, run "
            "`famulus-logic cluster setup` there."
        )


def release_project(project: Project) -> None:
    """Let the next machine that uses the project have it."""
    _record(project).unlink(missing_ok=True)


def _record(project: Project) -> Path:
    return project.state / "machine"


@cache
def _is_on_network_drive(folder: Path) -> bool:
    import psutil

    kinds = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    kind = next((kinds[each] for each in (folder, *folder.parents) if each in kinds), None)
    return kind in _NETWORK_FILE_SYSTEMS
