"""Hashes: ids that come from content, and seeded ranks."""

import hashlib
from pathlib import Path

import orjson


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
