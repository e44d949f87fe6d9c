"""A classifier in a race: it is asked one stage at a time, and keeps its answers."""

from collections.abc import Collection
from functools import partial
from typing import cast

import polars as pl

from famulus_pipeline.classifiers.answers import checked
from famulus_pipeline.classifiers.protocol import AnyClassifier, Classifier, ModelBacked
from famulus_pipeline.classifiers.registry import learns, make_classifier
from famulus_pipeline.classifiers.training import answer_pairs
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.llm.session import Session
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import QUESTIONS


class Entrant:
    """It asks as ``bench`` would, so that the two share every cached answer."""

    def __init__(
        self, spec: ClassifierSpec, pairs: pl.DataFrame, session: Session, private: Collection[str]
    ) -> None:
        self.spec = spec
        self.pairs_asked = 0
        self._pairs, self._session, self._private = pairs, session, private
        self._learns = learns(session.project, spec) or not isinstance(self._make(True), Classifier)
        self._classifiers: dict[bool, AnyClassifier] = {}
        self._answered: list[pl.DataFrame] = []
        self._reached: set[str] = set()

    def estimate(self, groups: Collection[str]) -> Estimate:
        """What the cache lacks of the answers for these groups."""
        total = Estimate()
        for classifier, pairs in self._shares(groups) if self.spec.language_model else ():
            if isinstance(classifier, ModelBacked):
                requests = classifier.requests(pairs.select(QUESTIONS.names()))
                total += self._session.estimate(self.spec.model or "", requests)
        return total

    def answers(self, groups: Collection[str]) -> pl.DataFrame:
        """The pairs of these groups with ``ANSWERS``. Only those of new groups are asked."""
        if self._learns:
            # It costs nothing, and would be weaker than on the leaderboard if it saw less gold.
            self._answered = self._answered or self._cross_fitted()
        else:
            for classifier, pairs in self._shares(set(groups) - self._reached):
                self._answered.append(pairs.hstack(self._predict(classifier, pairs)))
            self._reached.update(groups)
        answered = pl.concat(self._answered).filter(pl.col("group").is_in(list(groups)))
        self.pairs_asked = len(answered)
        return answered

    def spent(self, figure: str) -> float | None:
        """A figure of its model's usage so far, such as ``cost``; None if it is not known."""
        models = [each for each in self._classifiers.values() if isinstance(each, ModelBacked)]
        parts = [model.usage()[figure] for model in models]
        return sum(parts) if parts and None not in parts else None

    def _make(self, private: bool) -> AnyClassifier:
        return make_classifier(self._session.project, self.spec, self._session, private=private)

    def _shares(self, groups: Collection[str]) -> list[tuple[AnyClassifier, pl.DataFrame]]:
        """The pairs of these groups by collection, each with the classifier that may see them."""
        pairs, shares = self._pairs.filter(pl.col("group").is_in(list(groups))), []
        for own in pairs.partition_by("collection"):
            if (private := own["collection"][0] in self._private) not in self._classifiers:
                self._classifiers[private] = self._make(private)
            shares.append((self._classifiers[private], own))
        return shares

    def _predict(self, classifier: AnyClassifier, pairs: pl.DataFrame) -> pl.DataFrame:
        given = cast(Classifier, classifier).predict(pairs.select(QUESTIONS.names()))
        answers = checked(given, len(pairs), self.spec.name)
        # Scoring a failed request as a mistake would let an outage decide the race.
        if len(failed := answers.filter(predicted="error")):
            raise UnfinishedError(
                f"{self.spec.name} left {len(failed)} pairs unanswered: {failed['detail'][0]}\n"
                "The answers so far are kept, and the same call goes on from there."
            )
        return answers

    def _cross_fitted(self) -> list[pl.DataFrame]:
        project = self._session.project
        tables = [load_table(project, name, "pairs") for name in sorted(set(self.spec.train_on))]
        return [
            answer_pairs(
                partial(self._make, own["collection"][0] in self._private),
                self.spec,
                own,
                project.settings.task,
                pl.concat(tables) if tables else None,
            ).frame
            for own in self._pairs.partition_by("collection")
        ]
