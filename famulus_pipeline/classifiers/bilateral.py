"""``llm:MODEL --decide bilateral``: a judge that abstains where its cells leave the label open."""

from typing import Any

import polars as pl

from famulus_pipeline.bilateral.cells import CellJudge, Findings, template_sha256
from famulus_pipeline.classifiers.llm import probe_lists
from famulus_pipeline.llm.models import price_of
from famulus_pipeline.llm.prompts import prompt_sha256, relations
from famulus_pipeline.llm.request import Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import usage
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import ANSWERS, conform


class BilateralClassifier:
    """Verifies and refutes each cell with ``spec.model``. Another policy costs no new request."""

    def __init__(self, spec: ClassifierSpec, session: Session, *, private: bool = False) -> None:
        self._mode = spec.mode
        self._judge = CellJudge(session, spec.model or "", spec.samples, spec.policy, private)
        first = self._judge.requests([("", [""])])[0]
        self.version = template_sha256()[:12]
        self.properties = {
            "temperature": first.temperature,
            "seed": first.sample,
            "max_tokens": first.max_tokens,
            "samples": spec.samples,
            "policy": spec.policy,
            "template_sha256": template_sha256(),
            "relations_sha256": prompt_sha256(relations()),
        }

    def requests(self, questions: pl.DataFrame) -> list[Request[Findings]]:
        """What ``predict`` would ask."""
        lists = probe_lists(questions, self._mode)
        return self._judge.requests([(probe, sentences) for _, probe, sentences in lists])

    def predict(self, questions: pl.DataFrame) -> pl.DataFrame:
        """A row of ``ANSWERS`` for each question."""
        lists = list(probe_lists(questions, self._mode))
        judged = self._judge.judge([(probe, sentences) for _, probe, sentences in lists])
        columns = {
            "row": [row for rows, _, _ in lists for row in rows],
            "predicted": [each.predicted for each in judged],
            "confidence": [each.agreement for each in judged],
            "detail": [each.detail for each in judged],
            "cached": [each.replies.cached for each in judged],
            "answer_keys": [[answer.key for answer in each.replies.answers] for each in judged],
        }
        return conform(pl.DataFrame(columns).sort("row"), ANSWERS)

    def usage(self) -> dict[str, Any]:
        """Requests, tokens, latency and cost of all that was predicted so far."""
        judge = self._judge
        return usage(judge.answers, price_of(judge.session.project, judge.model))
