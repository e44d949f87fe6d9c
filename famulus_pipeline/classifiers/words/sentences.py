"""The texts of a batch of questions, each held and split into words once, in DuckDB."""

from collections.abc import Iterator

import duckdb
import orjson
import polars as pl

from famulus_pipeline.classifiers.words.lexicon import Word, lexicon

Sentence = list[Word]

_LOAD = """
    CREATE TABLE sentences AS
    SELECT generate_subscripts(texts, 1) AS id, unnest(texts) AS text
    FROM (SELECT from_json($texts, '["VARCHAR"]') AS texts)
"""
_SPLIT = r"""
    SELECT array_to_string(regexp_extract_all(
        replace(replace(lower(nfc_normalize(text)), '’', ''''), 'n''t ', ' not '),
        '[0-9]+(?:[.,][0-9]+)?|[\pL\pM]+''?'
    ), ' ')
    FROM sentences ORDER BY id
"""


def word_pairs(questions: pl.DataFrame) -> Iterator[tuple[Sentence, Sentence]]:
    """The words of each question's sentence and probe."""
    texts = pl.concat([questions["sentence"], questions["probe"]]).unique().to_list()
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(_LOAD, {"texts": orjson.dumps(texts).decode()})
        forms = dict(zip(texts, database.execute(_SPLIT).fetchall(), strict=True))
    known: dict[tuple[str, str], Sentence] = {}

    def words(text: str, language: str) -> Sentence:
        if (found := known.get((text, language))) is None:
            look_up = lexicon(language).__getitem__
            found = known[text, language] = list(map(look_up, (forms[text][0] or "").split()))
        return found

    for sentence, probe, language in questions.select("sentence", "probe", "language").iter_rows():
        yield words(sentence, language), words(probe, language)
