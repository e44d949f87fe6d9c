"""The one Dagster instance that the command line, cron and the UI share."""

from dagster import DagsterInstance
from dagster._core.instance import InstanceRef
from filelock import FileLock

from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.scaffold import add_basics


def open_instance(project: Project) -> DagsterInstance:
    """The instance that ``dagster`` itself would use in the project folder."""
    add_basics(project.home)
    folder = {"base_dir": str(project.state / "dagster")}
    artifacts = {"module": "dagster._core.storage.root", "class": "LocalArtifactStorage"}
    # dagster.yaml names these folders from the current one, which need not be the project's.
    absolute = {
        "storage": {"sqlite": folder},
        "local_artifact_storage": artifacts | {"config": folder},
    }
    reference = InstanceRef.from_dir(
        folder["base_dir"], config_dir=str(project.home), overrides=absolute
    )
    with FileLock(project.state / "locks" / "dagster"):
        return DagsterInstance.from_ref(reference)
