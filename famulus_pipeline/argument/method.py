"""Which proposer and which judge work on a section, and within what limits."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from famulus_pipeline.argument import proposers
from famulus_pipeline.argument.asking import Asker
from famulus_pipeline.argument.judge_names import (
    ORACLE,
    check_judge,
    language_model,
)
from famulus_pipeline.argument.llm_proposer import LlmProposer
from famulus_pipeline.argument.passage import MAX_PREMISES, Passage, Reading
from famulus_pipeline.argument.reconstruction import Proposals
from famulus_pipeline.judges.nli import NliJudge
from famulus_pipeline.judges.oracle import Oracle
from famulus_pipeline.judges.protocol import Judge
from famulus_pipeline.judges.steps import StepJudge
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress
from famulus_pipeline.project.settings import Section

#: The most premise sets that ``exhaustive`` puts to the oracle, and to a model.
MAX_SETS_FOR_ORACLE = 100_000
MAX_SETS_FOR_MODEL = 5_000

_PREMISES_IN_SEARCH = 3
_SETS_PER_REQUEST = 10


@dataclass(frozen=True)
class Method:
    """The options of a reconstruction, with every default filled in."""

    judge: str
    proposer: str
    max_premises: int
    reading: str | None
    distractors: bool

    @classmethod
    def choose(cls, passage: Passage, judge: str | None, section: Section) -> Self:
        """Fill in the defaults, and refuse what cannot work before anything is paid for."""
        judge = judge or ORACLE
        check_judge(judge)
        reading = passage.reading_name(section.reading) if section.reading else None
        if reading is None and (judge == ORACLE or section.proposer == "reading"):
            reading = _only_reading(passage)
        steps = passage.readings[reading].steps if reading and judge == ORACLE else ()
        largest = max([_PREMISES_IN_SEARCH, *(len(step.premises) for step in steps)])
        searched = section.max_premises or largest
        sets = proposers.exhaustive_size(len(passage.statements()), searched)
        limit = MAX_SETS_FOR_ORACLE if judge == ORACLE else MAX_SETS_FOR_MODEL
        proposer = section.proposer or _usual_proposer(judge, can_try_all=sets <= limit)
        if proposer == "exhaustive" and sets > limit:
            raise InputError(
                f"The exhaustive proposer would offer {sets:,} premise sets, and the limit for "
                f"this judge is {limit:,}. Lower --max-premises, or use --proposer similar."
            )
        if proposer in ("exhaustive", "similar"):
            max_premises = searched
        elif proposer == "reading" or language_model(proposer):
            max_premises = section.max_premises or MAX_PREMISES
        else:
            raise InputError(
                f"Unknown proposer {proposer}. Choose llm:MODEL, similar, exhaustive or reading."
            )
        return cls(judge, proposer, max_premises, reading, section.distractors)

    def gold(self, passage: Passage) -> Reading | None:
        """The reading that the result is scored against."""
        return None if self.reading is None else passage.readings[self.reading]

    def propose(self, passage: Passage, asker: Asker) -> tuple[Passage, Proposals]:
        """The passage in its final units, and the sets that are offered for them."""
        gold = self.gold(passage)
        if model := language_model(self.proposer):
            proposer = LlmProposer(asker, model)
            # A reading speaks of certain units, so with one they stay as they are.
            passage = passage if gold else proposer.split(passage)
            return passage, proposer.propose(passage.statements(), self.max_premises)
        if gold and self.proposer == "reading":
            return passage, Proposals(proposers.from_reading(gold))
        search = proposers.similar if self.proposer == "similar" else proposers.exhaustive
        return passage, Proposals(search(passage.statements(), self.max_premises), blind=True)

    def make_judge(
        self, project: Project, passage: Passage, asker: Asker, progress: Progress
    ) -> Judge:
        """The judge itself."""
        if self.judge == ORACLE and (gold := self.gold(passage)):
            return Oracle(gold.as_rules())
        # A model offers few sets for a sentence; a search, more than fit in one request.
        per_request = None if language_model(self.proposer) else _SETS_PER_REQUEST
        return model_judge(project, self.judge, asker, progress, per_request)


def model_judge(
    project: Project, name: str, asker: Asker, progress: Progress, longest: int | None = None
) -> Judge:
    """The judge ``llm:MODEL`` or ``nli[:MODEL]``."""
    if model := language_model(name):
        return StepJudge(partial(asker.ask, model), longest)
    from famulus_pipeline.classifiers.nli.scores import NliScorer

    scorer = NliScorer(project, name.partition(":")[2] or None, progress)
    return NliJudge(lambda pairs: scorer.score(pairs).probabilities.tolist())


def _only_reading(passage: Passage) -> str:
    if len(passage.readings) == 1:
        return next(iter(passage.readings))
    if passage.readings:
        names = ", ".join(passage.readings)
        raise InputError(f"Choose a reading with --reading ({names}), or a judge with --judge.")
    raise InputError(
        "The section has no reading to go by. Name a judge, --judge llm:MODEL or --judge nli, "
        "and leave the proposer to it."
    )


def _usual_proposer(judge: str, *, can_try_all: bool) -> str:
    if judge == ORACLE:
        return "exhaustive" if can_try_all else "reading"
    return judge if language_model(judge) else "similar"
