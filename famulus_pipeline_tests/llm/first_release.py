"""An answer cache as release 0.1.0 wrote it."""

import json
import sqlite3

from famulus_pipeline.llm.keys import keys_of
from famulus_pipeline.llm.models import resolve
from famulus_pipeline_tests.llm.questions import question

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE answers (
    key TEXT PRIMARY KEY, purpose TEXT, server TEXT, asked_model TEXT, question TEXT,
    text TEXT, finish TEXT, model TEXT, parameters TEXT, tokens_in INTEGER, tokens_out INTEGER,
    latency REAL, asks INTEGER, retries INTEGER, answered_at TEXT
);
CREATE TABLE results (purpose TEXT, key TEXT, text TEXT, PRIMARY KEY (purpose, key));
CREATE TABLE budget (day TEXT PRIMARY KEY, requests INTEGER);
PRAGMA user_version = 1;
"""


def first_release_cache(project):
    project.state.mkdir(exist_ok=True)
    database = sqlite3.connect(project.state / "answers.sqlite", isolation_level=None)
    database.executescript(_SCHEMA)
    return database


def key_of(project, number, model="m"):
    """It hashed all of a model's parameters."""
    resolved = resolve(project, model)
    return keys_of(resolved, [question(number)], resolved.parameters)[0]


def store(database, key, text='{"true": true}', sent=None):
    database.execute(
        "REPLACE INTO answers VALUES (?, 'benchmark', '', 'm', '', ?, 'stop', 'm', ?,"
        " 100, 10, 0.1, 1, 0, '2026-12-01T12:00:00+00:00')",
        [key, text, json.dumps(sent or {})],
    )
