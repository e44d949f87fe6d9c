"""The functions ``zeta`` and ``zeta_c``, for one assertion and for many at once."""

from collections.abc import Iterable
from dataclasses import dataclass

from famulus_pipeline.bilateral.assertions import Assertion, as_assertion
from famulus_pipeline.bilateral.briefing import Briefing
from famulus_pipeline.bilateral.cache import Source, ZetaCache, project_cache
from famulus_pipeline.bilateral.evaluators import (
    EvaluationFunction,
    Evaluator,
    Samples,
    as_evaluator,
)
from famulus_pipeline.bilateral.providers import evaluator_for
from famulus_pipeline.bilateral.sampling import Voting
from famulus_pipeline.logic.bilateral import GeneralizedTruthValue
from famulus_pipeline.project.errors import UnfinishedError


@dataclass(frozen=True)
class Evaluation:
    """An assertion with its value; or, if a request failed, with None and the cause."""

    assertion: Assertion
    value: GeneralizedTruthValue | None
    samples: Samples = ()
    cached: bool = False
    error: str | None = None


def zeta(
    assertion: Assertion | str,
    evaluator: Evaluator | EvaluationFunction | None = None,
    samples: int = 1,
    tiebreak_strategy: str = "random",
    system_prompt: str | None = None,
    context: str | None = None,
    *,
    seed: int = 0,
) -> GeneralizedTruthValue:
    """As ``zeta_c``, but evaluated afresh: no cache is read or written."""
    return _chosen(evaluator).evaluate_with_majority_voting(
        assertion, samples, tiebreak_strategy, system_prompt, context, seed=seed
    )


def zeta_c(
    assertion: Assertion | str,
    evaluator: Evaluator | EvaluationFunction | None = None,
    cache: ZetaCache | None = None,
    samples: int = 1,
    tiebreak_strategy: str = "random",
    system_prompt: str | None = None,
    context: str | None = None,
    *,
    seed: int = 0,
) -> GeneralizedTruthValue:
    """An assertion's value from the cache, or else evaluated and added to it.

    Args:
        assertion: What is evaluated.
        evaluator: An evaluator, its ``evaluate_bilateral``, or a function from an assertion to a
            value; by default that of ``default-model``.
        cache: By default the project's.
        samples: How often each side is asked. The majority counts.
        tiebreak_strategy: ``random``, ``optimistic`` or ``pessimistic``.
        system_prompt: Instructions that go before our own, such as a role.
        context: Background that the model is to take as known.
        seed: Of random tie-breaks.

    Returns:
        The value ``<u,v>``. A failed request raises ``UnfinishedError``, and a wrong argument
        ``ValueError``.

    Example::

        zeta_c("Jupiter has four known moons", evaluator, context="It is the year 1610.")
    """
    (result,) = evaluate_batch(
        [assertion], evaluator, cache, samples, tiebreak_strategy, system_prompt, context, seed=seed
    )
    if result.value is None:
        raise UnfinishedError(result.error)
    return result.value


def evaluate_batch(
    assertions: Iterable[Assertion | str],
    evaluator: Evaluator | EvaluationFunction | None = None,
    cache: ZetaCache | None = None,
    samples: int = 1,
    tiebreak_strategy: str = "random",
    system_prompt: str | None = None,
    context: str | None = None,
    *,
    seed: int = 0,
) -> list[Evaluation]:
    """``zeta_c`` of each assertion, with the requests side by side. One failure spoils no other."""
    if isinstance(assertions, str):
        raise TypeError("evaluate_batch takes a list of assertions. For one, use zeta_c.")
    voting = Voting(samples, tiebreak_strategy, seed)
    listed = [as_assertion(assertion) for assertion in assertions]
    evaluator = _chosen(evaluator)
    cache = project_cache() if cache is None else cache
    source = Source(evaluator.identity(), samples, Briefing(system_prompt, context))

    known = cache.find(source, listed)
    missing = list(dict.fromkeys(assertion for assertion in listed if assertion not in known))
    drawn: dict[Assertion, Samples] = {}
    errors: dict[Assertion, str] = {}
    try:
        draws = evaluator.draw(missing, samples, source.briefing, keep=True) if missing else ()
        for assertion, draw in zip(missing, draws, strict=True):
            if draw.error:
                errors[assertion] = draw.error
            else:
                drawn[assertion] = draw.samples
    finally:
        # Also when a user's function raises half way: its calls may have cost money too.
        if drawn:
            cache.keep(source, drawn, voting)

    found = known | drawn
    return [
        Evaluation(each, voting.value(each, found[each]), found[each], cached=each in known)
        if each in found
        else Evaluation(each, None, error=errors[each])
        for each in listed
    ]


def _chosen(evaluator: Evaluator | EvaluationFunction | None) -> Evaluator:
    return evaluator_for() if evaluator is None else as_evaluator(evaluator)
