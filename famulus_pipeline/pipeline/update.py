"""Bringing a project up to date."""

from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.outcome import Outcome
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.project.folder import Project


def update(
    project: Project, scope: Scope | None = None, listener: Listener | None = None
) -> Outcome:
    """Have Dagster build what is stale within ``scope``, which is everything by default.

    Work that is left undone raises nothing until ``Outcome.raise_if_incomplete`` is called.
    """
    from famulus_pipeline.assets.launch import launch

    return launch(project, scope or Scope(), listener or Listener())
