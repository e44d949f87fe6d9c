"""Prompts are text files beside the code that uses them. Page text enters them only as JSON."""

import hashlib
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import orjson

from famulus_pipeline.logic.relations import RELATIONS
from famulus_pipeline.project.files import read_text


@cache
def load_prompt(beside: str, name: str, /, **parts: str) -> str:
    """The prompt file ``name`` in the folder of the module file ``beside`` (``__file__``).

    ``$definitions`` and ``$relations`` in it become the shared texts, and ``$part`` each part.
    """
    template = Template(read_text(Path(beside).parent / name))
    return template.substitute(parts, definitions=definitions(), relations=relations()).strip()


@cache
def definitions() -> str:
    """What "impossible" means, where meaning ends and fact begins, and how to read old text."""
    return read_text(Path(__file__).with_name("definitions.txt")).strip()


@cache
def relations() -> str:
    """The seven labels with their impossible cells, a line each."""
    return "\n".join(
        f"- {label}: {relation.meaning} Impossible: {' and '.join(relation.cells) or 'none'}."
        for label, relation in RELATIONS.items()
    )


def prompt_sha256(*prompts: str) -> str:
    """Hash of loaded prompts, for a run's record."""
    return hashlib.sha256("\0".join(prompts).encode()).hexdigest()


def as_data(value: object) -> str:
    """Text, or a structure of texts, as one line of JSON that no page can break out of."""
    # Servers read <|im_end|> or [INST] in a message as the chat template's own tokens.
    line = orjson.dumps(value).decode().replace("<", "\\u003c")
    return line.replace("INST]", "INST\\u005d")


def object_schema(**properties: Any) -> dict[str, Any]:
    """A JSON object in the strict form that all providers take: every key, and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
