"""Hashes: ids that come from content, seeded ranks, and the versions of code and prompts."""

import hashlib
from functools import cache
from pathlib import Path

import orjson

_PACKAGE = Path(__file__).parent.parent


def digest(*parts: object) -> str:
    """SHA-256 of JSON values, the same on every machine and for every order of keys."""
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()


def short_id(*parts: object) -> str:
    """A 64-bit id of JSON values. With a seed among them, it also serves as a random rank."""
    return digest(*parts)[:16]


def file_sha256(path: Path) -> str:
    """SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_version(*parts: str) -> str:
    """Hash of the package's files and folders that match these patterns, like ``"gold/rules"``.

    It imports nothing, so asking whether a stage is stale stays cheap.
    """
    files: list[Path] = []
    for part in parts:
        if not (found := sorted(_PACKAGE.glob(part))):
            raise FileNotFoundError(f"famulus_pipeline has no {part}")
        for path in found:
            files += sorted(path.rglob("[!.]*.*")) if path.is_dir() else [path]
    return short_id(*(file_sha256(file) for file in files if file.suffix != ".pyc"))
