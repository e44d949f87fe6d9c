"""Which proposer and which judge work on a section, and within what limits."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from famulus_pipeline.argument import proposers
from famulus_pipeline.argument.asking import Asker
from famulus_pipeline.argument.discourse.proposer import read_argument
from famulus_pipeline.argument.judge_names import (
    ORACLE,
    check_judge,
    language_model,
)
from famulus_pipeline.argument.llm_proposer import LlmProposer
from famulus_pipeline.argument.local_models import LocalModels, local_models
from famulus_pipeline.argument.passage import MAX_PREMISES, Passage, Reading
from famulus_pipeline.argument.reconstruction import Argument, Proposals, reconstruct
from famulus_pipeline.argument.sections.roles import under_suppositions
from famulus_pipeline.judges.nli import NliJudge, Score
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

DISCOURSE = "discourse"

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
    thesis: str | None = None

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
        if proposer in ("exhaustive", "similar", DISCOURSE):
            max_premises = searched
        elif proposer == "reading" or language_model(proposer):
            max_premises = section.max_premises or MAX_PREMISES
        else:
            raise InputError(
                f"Unknown proposer {proposer}. Choose llm:MODEL, discourse, similar, exhaustive "
                "or reading."
            )
        return cls(judge, proposer, max_premises, reading, section.distractors, section.thesis)

    def gold(self, passage: Passage) -> Reading | None:
        """The reading that the result is scored against."""
        return None if self.reading is None else passage.readings[self.reading]

    def run(self, project: Project, passage: Passage, asker: Asker, progress: Progress) -> Argument:
        """Propose steps and have them judged."""
        models = local_models(project, self.judge, progress)
        judge = self._judge(passage, asker, models.score)
        return reconstruct(*self.propose(passage, asker, models), judge)

    def propose(
        self, passage: Passage, asker: Asker, models: LocalModels
    ) -> tuple[Passage, Proposals]:
        """The passage in its final units, and the steps that are offered for them."""
        gold, theses = self.gold(passage), self._theses(passage)
        if model := language_model(self.proposer):
            proposer = LlmProposer(asker, model)
            # A reading speaks of certain units, so with one they stay as they are.
            passage = passage if gold else proposer.split(passage, keep=theses)
            return passage, proposer.propose(passage, theses, self.max_premises)
        found = self._without_model(passage, theses, models)
        return passage, found._replace(
            claimed=under_suppositions(passage, found.claimed),
            searched=under_suppositions(passage, found.searched),
        )

    def _without_model(self, passage: Passage, theses: list[str], models: LocalModels) -> Proposals:
        if self.proposer == DISCOURSE:
            return read_argument(passage, theses, self.max_premises, models)
        if (gold := self.gold(passage)) and self.proposer == "reading":
            return Proposals(proposers.from_reading(gold), theses=theses)
        search = proposers.similar if self.proposer == "similar" else proposers.exhaustive
        # A search finds support only, and the oracle is there to draw the whole reading.
        known = gold.as_steps() if gold and self.judge == ORACLE else []
        attacks = [step for step in known if step.kind == "attack"]
        return Proposals(attacks, search(passage.statements(), self.max_premises), theses)

    def _theses(self, passage: Passage) -> list[str]:
        """The thesis that the user names, or else those that the reading or the text declares."""
        if self.thesis:
            return [passage.find_statement(self.thesis)]
        gold = self.gold(passage)
        if gold and gold.thesis and (self.judge == ORACLE or self.proposer == "reading"):
            return [gold.thesis]
        return [unit.id for unit in passage.with_role("thesis")]

    def _judge(self, passage: Passage, asker: Asker, score: Score | None) -> Judge:
        if self.judge == ORACLE and (gold := self.gold(passage)):
            return Oracle(gold.as_rules())
        # A model offers few sets for a sentence; a search, more than fit in one request.
        longest = None if language_model(self.proposer) else _SETS_PER_REQUEST
        return model_judge(self.judge, asker, score, longest)


def model_judge(name: str, asker: Asker, score: Score | None, longest: int | None = None) -> Judge:
    """The NLI model that gives ``score``, or else the language model that is named."""
    if score:
        return NliJudge(score)
    return StepJudge(partial(asker.ask, language_model(name) or name), longest)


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
    return judge if language_model(judge) else DISCOURSE
