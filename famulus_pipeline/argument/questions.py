"""A step as a question to a judge, with what a reader of the section knows at that point."""

from famulus_pipeline.argument.passage import Passage, Unit
from famulus_pipeline.argument.terms import terms
from famulus_pipeline.judges.protocol import Question
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.logic.sufficiency import deciding_cells

#: The fourth cell of a lone premise. If it is impossible too, the conclusion is a restatement.
CONVERSE = "FT"
#: A step gets those that share most words with it.
MOST_DEFINITIONS = 3


def cells_of(step: Step) -> tuple[str, ...]:
    """The n + 2 cells of a step. Those of an attack have the conclusion's value turned over."""
    cells = deciding_cells(step.size)
    if step.kind == "support":
        return cells
    return tuple(cell[:-1] + {"T": "F", "F": "T"}[cell[-1]] for cell in cells)


class Questions:
    """The questions on the steps of one passage.

    ``definitions`` names units beside those that the passage marks. A search tests hundreds of
    sets that the text does not offer, and does without ``context``, which would double its cost.
    """

    def __init__(
        self, passage: Passage, definitions: tuple[str, ...] = (), *, context: bool
    ) -> None:
        self.units = {unit.id: unit for unit in passage.statements()}
        self._language, self._context = passage.language, context
        self._sentences = {u.sentence: u.context or u.reading for u in self.units.values()}
        self._places = {id: place for place, id in enumerate(self._sentences)}
        marked = [unit.id for unit in passage.with_role("definition")]
        self._definitions = [self.units[id] for id in dict.fromkeys([*marked, *definitions])]

    def on(self, step: Step) -> Question:
        """The cells that decide a step."""
        lone = step.size == 1 and step.kind == "support"
        return self._question(step, [], (*cells_of(step), CONVERSE) if lone else cells_of(step))

    def with_bystander(self, step: Step, bystander: Unit) -> Question:
        """Whether the premises suffice where another unit is true, and where it is false."""
        return self._question(step, [bystander], tuple(v + cells_of(step)[0] for v in "TF"))

    def _question(self, step: Step, first: list[Unit], cells: tuple[str, ...]) -> Question:
        stated = [*first, *map(self.units.__getitem__, (*step.premises, step.conclusion))]
        supplied = [Unit.alone(step.supplied, step.supplied)] if step.supplied else []
        return Question(
            tuple(unit.statement for unit in (*stated[:-1], *supplied, stated[-1])),
            cells,
            # When one sentence changes, the other requests and their cached answers stay.
            group=stated[-1].sentence,
            definitions=self._definitions_for(stated),
            supposing=step.supposing,
            context=self._text_around(stated) if self._context else None,
        )

    def _definitions_for(self, stated: list[Unit]) -> tuple[str, ...]:
        # As a rule of meaning, a definition that is a premise would make itself spare.
        if not (others := [unit for unit in self._definitions if unit not in stated]):
            return ()
        used = frozenset().union(*(terms(unit.reading, self._language) for unit in stated))
        shared = {each.reading: len(used & terms(each.reading, self._language)) for each in others}
        ranked = sorted(filter(shared.__getitem__, shared), key=lambda text: -shared[text])
        return tuple(ranked[:MOST_DEFINITIONS])

    def _text_around(self, stated: list[Unit]) -> str:
        """The sentences of these units, each after the one before it."""
        shown = {self._places[unit.sentence] - back for unit in stated for back in (0, 1)}
        return " ".join(
            text if place - 1 in shown or not place else f"… {text}"
            for place, text in enumerate(self._sentences.values())
            if place in shown
        )
