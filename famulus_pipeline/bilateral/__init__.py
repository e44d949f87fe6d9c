"""Bilateral evaluation: can an assertion be verified, and can it be refuted?"""

from famulus_pipeline.bilateral.assertions import Assertion
from famulus_pipeline.bilateral.batch_files import read_batch
from famulus_pipeline.bilateral.cache import ZetaCache, clear_cache, get_cache_size
from famulus_pipeline.bilateral.evaluation import Evaluation, evaluate_batch, zeta, zeta_c
from famulus_pipeline.bilateral.evaluators import Evaluator, FunctionEvaluator, MockLLMEvaluator
from famulus_pipeline.bilateral.llm_evaluators import LLMEvaluator
from famulus_pipeline.bilateral.providers import (
    AnthropicEvaluator,
    OllamaEvaluator,
    OpenAIEvaluator,
    OpenRouterEvaluator,
    create_llm_evaluator,
    evaluator_for,
)
from famulus_pipeline.bilateral.router import ModelRouter
from famulus_pipeline.bilateral.scores import score_batch, spread
from famulus_pipeline.bilateral.variations import SituationVariationGenerator
from famulus_pipeline.logic.bilateral import (
    EpistemicPolicy,
    GeneralizedTruthValue,
    TruthValueComponent,
)
from famulus_pipeline.project.errors import FamulusError, InputError, UnfinishedError

__all__ = [
    "AnthropicEvaluator",
    "Assertion",
    "EpistemicPolicy",
    "Evaluation",
    "Evaluator",
    "FamulusError",
    "FunctionEvaluator",
    "GeneralizedTruthValue",
    "InputError",
    "LLMEvaluator",
    "MockLLMEvaluator",
    "ModelRouter",
    "OllamaEvaluator",
    "OpenAIEvaluator",
    "OpenRouterEvaluator",
    "SituationVariationGenerator",
    "TruthValueComponent",
    "UnfinishedError",
    "ZetaCache",
    "clear_cache",
    "create_llm_evaluator",
    "evaluate_batch",
    "evaluator_for",
    "get_cache_size",
    "read_batch",
    "score_batch",
    "spread",
    "zeta",
    "zeta_c",
]
