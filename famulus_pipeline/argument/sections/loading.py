"""From what the user names to a checked passage, split into units."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from famulus_pipeline.argument.example_files import locate
from famulus_pipeline.argument.passage import Passage
from famulus_pipeline.argument.sections.harvested import is_private, page_range
from famulus_pipeline.argument.sections.inferences import split_by_rule
from famulus_pipeline.argument.sections.plain_text import plain_text
from famulus_pipeline.argument.sections.published import entailment_tree, microtext
from famulus_pipeline.argument.sections.roles import with_roles
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import read_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.settings import Section

MAX_MEGABYTES = 20


def load_passage(project: Project, section: Section) -> Passage:
    """The section's content, with its distractors mixed in or left out."""
    if section.file and (section.collection or section.document or section.pages):
        raise InputError("Give either --section, or --collection with --document and --pages.")
    if section.item and not (section.file or "").lower().endswith(".jsonl"):
        raise InputError("--item chooses a tree of an EntailmentBank file (.jsonl).")
    if section.file:
        path = locate(project, section.file)
        passage = checked(_read(path, section.item), str(path))
    elif section.collection:
        pages = page_range(project, section.collection, section.document, section.pages)
        passage = checked(pages, pages["title"])
    else:
        raise InputError("Name a section: --section FILE, or --collection NAME with --pages 3-5.")
    if passage.collection and is_private(project, passage.collection):
        passage = passage.model_copy(update={"private": True})
    if not section.distractors:
        return passage.model_copy(update={"distractors": ()})
    if not passage.distractors:
        raise InputError("The section has no distractors. Leave out --distractors.")
    return passage.with_distractors()


def checked(content: dict[str, Any], origin: str) -> Passage:
    """The passage with this content, in the shape of a section file."""
    try:
        passage = split_by_rule(with_roles(Passage.model_validate(content)))
        passage.check_ids()
    except ValidationError as error:
        raise InputError(f"{origin}: {first_fault(error)}.") from error
    except ValueError as error:
        raise InputError(f"{origin}: {error}.") from error
    return passage


def _read(path: Path, item: str | None) -> dict[str, Any]:
    if path.is_file() and path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise InputError(f"{path} is larger than {MAX_MEGABYTES} MB. Take it in parts.")
    match path.suffix.lower():
        case ".json":
            return {"title": path.stem} | read_json(path)
        case ".jsonl":
            return entailment_tree(path, item)
        case ".xml":
            return microtext(path)
        case ".txt" | ".md" | ".text" | "":
            return plain_text(path)
    raise InputError(f"Cannot read {path}. A section is a .json, .txt, .md, .jsonl or .xml file.")
