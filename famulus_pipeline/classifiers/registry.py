"""From a spec to a classifier. Nothing heavy is imported until one is made."""

from typing import TYPE_CHECKING

from famulus_pipeline.classifiers import own
from famulus_pipeline.classifiers.nli import models
from famulus_pipeline.classifiers.protocol import PROBE_ONLY, AnyClassifier
from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.specs import ClassifierSpec

if TYPE_CHECKING:
    from famulus_pipeline.llm.session import Session

#: The built-in kinds, each with its module.
_MODULES = {
    "lexical": "lexical",
    "fast": "fast.classifier",
    PROBE_ONLY: "probe_only",
    "nli": "nli.classifier",
    "llm": "llm",
}


def check_spec(project: Project, spec: ClassifierSpec) -> None:
    """Refuse an unknown classifier, a missing extra, or an option that does not fit."""
    if spec.kind not in _MODULES:
        if not spec.model:
            raise InputError(
                f"Unknown classifier {spec.spec}. Choose lexical, fast, probe-only, nli[:MODEL], "
                "llm:MODEL, or module:Class for one of your own."
            )
        own.locate(project, spec)
    elif spec.model and spec.kind not in ("nli", "llm"):
        raise InputError(f"{spec.kind} takes no model. Write {spec.kind}, not {spec.spec}.")
    if spec.kind == "nli":
        models.check_extra()
    if (spec.split or spec.train_on) and not learns(project, spec):
        raise InputError(f"{spec.spec} does not learn, so split and train-on do not apply to it.")


def learns(project: Project, spec: ClassifierSpec) -> bool:
    """Whether a run of this spec is fitted on gold."""
    if spec.kind == "nli":
        return bool(spec.split or spec.train_on)
    if spec.kind in _MODULES:
        return spec.kind in ("fast", PROBE_ONLY)
    return hasattr(own.load_class(project, spec), "fit")


def source_version(project: Project, spec: ClassifierSpec) -> str:
    """Hash of the code and prompts that shape the classifier's answers."""
    harness = code_version(f"{__package__}.training")
    if spec.kind not in _MODULES:
        return short_id(harness, own.source_hashes(project, spec))
    folder = spec.kind == "nli" and spec.model and models.own_folder(project, spec.model)
    weights = folder and models.folder_version(folder)
    return short_id(harness, code_version(f"{__package__}.{_MODULES[spec.kind]}"), weights)


def make_classifier(
    project: Project,
    spec: ClassifierSpec,
    session: "Session",
    *,
    private: bool,
    progress: Progress = silent,
) -> AnyClassifier:
    """A new, unfitted classifier."""
    match spec.kind:
        case "lexical":
            from famulus_pipeline.classifiers.lexical import LexicalClassifier

            return LexicalClassifier()
        case "fast":
            from famulus_pipeline.classifiers.fast.classifier import FastClassifier

            return FastClassifier()
        case "probe-only":
            from famulus_pipeline.classifiers.probe_only import ProbeOnlyClassifier

            return ProbeOnlyClassifier()
        case "nli":
            from famulus_pipeline.classifiers.nli.classifier import NliClassifier
            from famulus_pipeline.classifiers.nli.scores import NliScorer

            return NliClassifier(NliScorer(project, spec.model, progress))
        case "llm":
            from famulus_pipeline.classifiers.llm import LlmClassifier

            return LlmClassifier(spec, session, private=private)
        case _:
            return own.make(project, spec)
