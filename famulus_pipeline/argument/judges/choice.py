"""From the name of a judge to the judge."""

from famulus_pipeline.argument.asking import Asker
from famulus_pipeline.argument.judges.llm import LlmJudge
from famulus_pipeline.argument.judges.protocol import Judge
from famulus_pipeline.classifiers.nli.models import folder_version, own_folder
from famulus_pipeline.llm.models import resolve
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress

ORACLE = "oracle"


def language_model(spec: str | None) -> str | None:
    """The model in ``llm:MODEL``; None for any other judge or proposer."""
    kind, _, model = (spec or "").partition(":")
    return model if kind == "llm" and model.strip() else None


def check_judge(spec: str) -> None:
    """Refuse a name that is no judge's."""
    if spec != ORACLE and spec.partition(":")[0] != "nli" and not language_model(spec):
        raise InputError(f"Unknown judge {spec}. Choose llm:MODEL, nli, nli:MODEL or oracle.")


def judge_version(project: Project, spec: str) -> object:
    """What stands behind the name of a judge or proposer, as far as it shapes the answers."""
    if model := language_model(spec):
        resolved = resolve(project, model)
        return [spec, resolved.server, dict(resolved.parameters)]
    if spec.startswith("nli:") and (folder := own_folder(project, spec.partition(":")[2] or spec)):
        return [spec, folder_version(folder)]
    return spec


def model_judge(
    project: Project, spec: str, asker: Asker, progress: Progress, per_request: int | None = None
) -> Judge:
    """The judge ``llm:MODEL`` or ``nli[:MODEL]``."""
    if model := language_model(spec):
        return LlmJudge(asker, model, per_request)
    from famulus_pipeline.argument.judges.nli import NliJudge
    from famulus_pipeline.classifiers.nli.scores import NliScorer

    return NliJudge(NliScorer(project, spec.partition(":")[2] or None, progress).score)
