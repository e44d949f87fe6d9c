"""A request that changes by one byte is paid for again. The keys here are those of release 0.1.0.

Do not bring them up to date to make a test pass: users' caches hold the old ones.
"""

import polars as pl
import pytest

from famulus_pipeline.classifiers.registry import make_classifier
from famulus_pipeline.gold.written import write_probes
from famulus_pipeline.llm.keys import keys_of
from famulus_pipeline.llm.models import resolve
from famulus_pipeline.llm.session import Session
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import ClassifierSpec, Collection
from famulus_pipeline.project.tables import QUESTIONS
from famulus_pipeline_tests.gold.mock_writer import writer
from famulus_pipeline_tests.mock_llm import MockLlm

# Two interleaved lists in reverse order, each too long for one request.
ROWS = [(f"p{n % 2}", -n, f"Stern <{n}> ſteht.", f"Probe {n % 2}", "de") for n in range(45)]


@pytest.fixture
def server(monkeypatch):
    with MockLlm() as running:
        monkeypatch.setenv("FAMULUS_LOGIC_LLM_BASE", running.url)
        yield running


@pytest.fixture
def asked(server, monkeypatch, home):
    """The number of keys that were asked for, and their hash, as if on the default server."""
    keys, ask, model = set(), Session.ask, resolve(Project.open(home, {}), "m")

    def recording(session, name, requests):
        requests = list(requests)
        keys.update(keys_of(model, [each for each in requests if each.purpose != "probes"]))
        return ask(session, name, requests)

    monkeypatch.setattr(Session, "ask", recording)
    return lambda: f"{len(keys)} {short_id(sorted(keys))}"


@pytest.mark.parametrize(
    ("options", "keys", "version"),
    [
        ("", "45 16bcf68d36eb00d3", "0be42f8eea65"),
        ("+mode=list", "4 56c8bd93fee5c45f", "e6541f254a6b"),
        ("+decide=label", "45 682b5564b165a36e", "8431fba3fc1c"),
        ("+mode=list+decide=label", "4 202105cc7cd303d0", "11400b55e17f"),
        ("+decide=bilateral", "90 abfc58e9ae40c17f", "c41f57d41ac7"),
        ("+mode=list+decide=bilateral+samples=3", "24 b767b018ffe74ca5", "c41f57d41ac7"),
    ],
)
def test_pairs(asked, options, keys, version):
    project, spec = Project.open(), ClassifierSpec.model_validate(f"llm:m{options}")
    with Session(project) as session:
        classifier = make_classifier(project, spec, session, private=False)
        classifier.predict(pl.DataFrame(ROWS, QUESTIONS, orient="row"))
    assert (asked(), classifier.version) == (keys, version)


def test_probe_checks_and_the_verifier(asked, server):
    server.reply, project = writer, Project.open()
    sentences = pl.DataFrame({"id": ["1"], "reading": "Der Stern ist hell.", "language": "de"})
    with Session(project) as session:
        write_probes(project, session, "sky", Collection(generator="m", verifier="n"), sentences)
    assert asked() == "33 587995daaa0d9e49"


def test_triads(asked, famulus):
    famulus("triad", "--judge", "llm:m")
    assert asked() == "69 076a23b681aece49"


def test_a_search_for_premise_sets(asked, famulus, home):
    (home / "s.txt").write_text(
        "The ice is thin, because the winter was mild. Ice melts. It thaws."
    )
    famulus("argue", "--section", "s.txt", "--judge", "llm:m", "--proposer", "exhaustive")
    assert asked() == "4 deb15c82786322fc"
