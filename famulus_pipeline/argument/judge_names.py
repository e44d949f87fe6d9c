"""The names of judges and proposers. This module imports nothing heavy."""

from famulus_pipeline.classifiers.nli.models import folder_version, own_folder
from famulus_pipeline.llm.models import resolve
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project

ORACLE = "oracle"


def language_model(name: str | None) -> str | None:
    """The model in ``llm:MODEL``; None for any other judge or proposer."""
    kind, _, model = (name or "").partition(":")
    return model if kind == "llm" and model.strip() else None


def models_named(*names: str | None) -> list[str]:
    """The language models among these judges and proposers, each once."""
    return sorted({model for name in names if (model := language_model(name))})


def check_judge(name: str) -> None:
    """Refuse a name that is no judge's."""
    if name != ORACLE and name.partition(":")[0] != "nli" and not language_model(name):
        raise InputError(f"Unknown judge {name}. Choose llm:MODEL, nli, nli:MODEL or oracle.")


def judge_version(project: Project, name: str) -> object:
    """What stands behind the name of a judge or proposer, as far as it shapes the answers."""
    if model := language_model(name):
        resolved = resolve(project, model)
        return [name, resolved.server, dict(resolved.parameters)]
    kind, _, model = name.partition(":")
    if kind == "nli":
        folder = own_folder(project, model) if model else None
        return [name, folder and folder_version(folder), project.settings.search.embeddings]
    return name
