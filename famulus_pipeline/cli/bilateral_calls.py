"""The evaluations of one ``bilateral-truth`` call, and how they are printed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import orjson

from famulus_pipeline.bilateral import (
    Assertion,
    Evaluation,
    evaluate_batch,
    evaluator_for,
    read_batch,
    score_batch,
    spread,
)
from famulus_pipeline.bilateral.batch_files import TABLE_SUFFIXES, AssertionFile
from famulus_pipeline.bilateral.briefing import Briefing
from famulus_pipeline.bilateral.model_names import chosen_model
from famulus_pipeline.bilateral.sampling import Voting
from famulus_pipeline.cli.bilateral_models import resolved
from famulus_pipeline.cli.bilateral_scores import print_scores
from famulus_pipeline.cli.terminal import print_json, progress_bars, say
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.text import printable

_WORDS = {"t": "true", "f": "false", "e": "undefined"}


def as_file(words: str) -> Path | str:
    """A file's name in place of an assertion means the file, and is not sent to a model."""
    path = Path(words)
    named_like_one = path.suffix.lower() in (".txt", *TABLE_SUFFIXES) and len(words) < 255
    return path if named_like_one and (" " not in words or path.is_file()) else words


class Call:
    """A model with the options of the command line."""

    def __init__(
        self,
        model: str | None,
        voting: Voting,
        briefing: Briefing,
        policy: str,
        workers: int | None,
        *,
        json: bool,
    ) -> None:
        self._model = chosen_model(model)
        self._voting = voting
        self._briefing = briefing
        self._policy = policy
        self._workers = workers
        self._json = json
        self._about = resolved(self._model) | {"policy": policy} | asdict(voting) | asdict(briefing)
        if self._about["provider"] == "mock":
            say("Model: mock. Its values are arbitrary, and judge nothing.")
        else:
            say("Model: {model} (provider: {provider})".format_map(self._about))

    def run(self, subject: Path | str, *, dry_run: bool) -> None:
        """Evaluate a file or one assertion, or only tell what that would take."""
        if isinstance(subject, Path):
            batch = read_batch(subject)
            return self._estimate(batch.assertions) if dry_run else self._batch(batch)
        return self._estimate([Assertion(subject)]) if dry_run else self.one(subject)

    def one(self, words: str, *, in_stream: bool = False) -> None:
        """Print an assertion's value. In a stream, JSON takes one line."""
        (result,) = self._evaluate([Assertion(words)])
        if result.error:
            raise UnfinishedError(result.error)
        record = self._about | self._record(result)
        if not self._json:
            print(f"zeta_c({printable(str(result.assertion))}) = {result.value}")
            if len(result.samples) > 1:
                print("samples:", *result.samples)
            origin = " (cached)" if result.cached else ""
            print(f"{self._policy}: {_WORDS[record['projection']]}{origin}", flush=True)
        elif in_stream:
            print(orjson.dumps(record).decode(), flush=True)
        else:
            print_json(record)

    def _batch(self, batch: AssertionFile) -> None:
        results = self._evaluate(batch.assertions)
        values = [result.value for result in results]
        errors = Counter(result.error for result in results if result.error)
        labelled = sum(label is not None for label in batch.labels)
        scores = score_batch(values, batch.labels) if labelled else {}
        report = self._about | {
            "assertions": len(results),
            "labelled": labelled,
            "cached": sum(result.cached for result in results),
            "failed": errors.total(),
            "spread": spread(values),
            "scores": {
                name: asdict(score) | {"risk": score.risk} for name, score in scores.items()
            },
            "results": [
                self._record(result) | {"label": label}
                for result, label in zip(results, batch.labels, strict=True)
            ],
        }
        if self._json:
            print_json(report)
        else:
            _print_batch(report)
            print_scores(scores)
        if errors:
            raise UnfinishedError(
                f"{errors.total()} of {len(results)} assertions have no value; the same call "
                f"asks only for what is missing.\n{errors.most_common(1)[0][0]}"
            )

    def _estimate(self, assertions: Sequence[Assertion]) -> None:
        work = evaluator_for(self._model).estimate(assertions, self._voting.samples, self._briefing)
        if self._json:
            figures = {name: value for name, value in vars(work).items() if name != "by_model"}
            print_json(self._about | {"assertions": len(assertions)} | figures)
        else:
            print(", ".join([f"Requests to send: {work.requests:,}", *work.details]))

    def _evaluate(self, assertions: Sequence[Assertion]) -> list[Evaluation]:
        voting = self._voting
        with progress_bars() as progress:
            evaluator = evaluator_for(self._model, workers=self._workers, progress=progress)
            return evaluate_batch(
                assertions,
                evaluator,
                samples=voting.samples,
                tiebreak_strategy=voting.tiebreak,
                seed=voting.seed,
                **asdict(self._briefing),
            )

    def _record(self, result: Evaluation) -> dict[str, Any]:
        value = result.value
        return {
            "assertion": str(result.assertion),
            "value": value and str(value),
            "u": value and value.u,
            "v": value and value.v,
            "projection": value and value.project(self._policy),
            "votes": [str(sample) for sample in result.samples],
            "cached": result.cached,
            "error": result.error,
        }


def _print_batch(report: dict[str, Any]) -> None:
    print(f"{'value':<7}{report['policy']:<16}{'label':<7}assertion")
    for row in report["results"]:
        label = {True: "true", False: "false", None: "-"}[row["label"]]
        projection = _WORDS.get(row["projection"], "-")
        print(
            f"{row['value'] or 'error':<7}{projection:<16}{label:<7}{printable(row['assertion'])}"
        )
    counts = ", ".join(f"{report[kind]} {kind}" for kind in ("labelled", "cached", "failed"))
    print(f"\nAssertions: {report['assertions']} ({counts})\n")
    print("".join(f"{value:>7}" for value in report["spread"]))
    print("".join(f"{count:>7}" for count in report["spread"].values()))
