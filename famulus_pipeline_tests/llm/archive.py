"""Inputs for whole commands: made-up pages and gold, and a model that plays every part."""

import itertools
import json

from famulus_pipeline_tests.corpus.archive import house
from famulus_pipeline_tests.mock_llm import simplest

_WHO = ["Der Gehilfe", "Der Astronom", "Der Uhrmacher", "Der Bote", "Der Schreiber"]
_DID = ["prüfte", "zeichnete", "reinigte", "verkaufte", "beschrieb"]
_WHAT = ["das Fernrohr", "die Pendeluhr", "den Quadranten", "die Sternkarte", "den Spiegel"]


def statements(count):
    """Distinct German sentences."""
    parts = itertools.product(range(1600, 2000), _WHO, _DID, _WHAT)
    return [
        f"{a} {b} {c} im Jahr {year} zweimal." for year, a, b, c in itertools.islice(parts, count)
    ]


def write_page(path, sentences):
    """A page with a paragraph for each sentence."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(house(*sentences), encoding="utf-8")


def write_gold(path, sentences):
    """A file for ``import`` with a pair for each sentence."""
    rows = [
        {"sentence": text, "probe": text.replace(" zweimal", ""), "label": "entails"}
        for text in sentences
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return rows


def cloud_model(call):
    """Writes one probe, finds every pair independent, and thinks and fences as cloud models do."""
    reply = simplest(call.schema)
    if "probes" in reply:
        probe = {
            "label": "independent",
            "probe": f"Man sagt: {call.data['sentence']}",
            "rule": "none",
        }
        reply |= {"probes": [probe], "near_misses": []}
    return f"<think>Let me see.</think>\n```json\n{json.dumps(reply)}\n```"
