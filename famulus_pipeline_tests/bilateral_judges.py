"""Scripts for ``MockLlm`` that answer bilateral requests."""

from contextlib import contextmanager

from famulus_pipeline.logic.relations import CELLS, RELATIONS
from famulus_pipeline_tests.mock_llm import MockLlm


def verifying(call):
    return "CANNOT VERIFY" in call.system


def verdict(call, succeeded):
    words = ("VERIFIED", "CANNOT VERIFY") if verifying(call) else ("REFUTED", "CANNOT REFUTE")
    return words[not succeeded]


def believing(is_true):
    """A model that verifies the assertions which ``is_true`` accepts, and refutes the others."""
    return lambda call: f"Verdict: {verdict(call, is_true(call.data) == verifying(call))}"


def knowing(label_of, unsure=()):
    """A model that judges cells by ``label_of(sentence, probe)``, but for those it is unsure of."""

    def finding(call, sentence, cell):
        impossible = cell in RELATIONS[label_of(sentence, call.data["P"])].impossible
        succeeded = cell not in unsure and impossible == verifying(call)
        reason = "a rule" if verifying(call) else "a situation"
        return {"reason": reason, "verdict": verdict(call, succeeded)}

    return lambda call: {
        name: {cell: finding(call, sentence, cell) for cell in CELLS}
        for name, sentence in call.data.items()
        if name != "P"
    }


@contextmanager
def serving(monkeypatch):
    """A model that believes what mentions Kepler, as every provider of this process."""
    with MockLlm(believing(lambda words: "Kepler" in words)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
