import polars as pl
import pytest

from famulus_pipeline.classifiers.llm import LlmClassifier
from famulus_pipeline.llm.session import Session
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import QUESTIONS
from famulus_pipeline_tests.bilateral_judges import knowing, verifying
from famulus_pipeline_tests.mock_llm import Http, MockLlm

# Each sentence is its own label. The two lists are interleaved, and stand in reverse order.
ROWS = [(f"p{n % 2}", -n, label, f"probe {n % 2}", "de") for n, label in enumerate(LABELS)]
PAIRS = pl.DataFrame(ROWS, QUESTIONS, orient="row")


def own_label(sentence, probe):
    return sentence


@pytest.fixture
def server():
    with MockLlm(knowing(own_label)) as server:
        yield server


@pytest.fixture
def predict(server, make_project):
    def call(model="local", questions=PAIRS, private=False, **options):
        spec = ClassifierSpec(spec=f"llm:{model}", decide="bilateral", **options)
        with Session(make_project(**server.env), paid=[model]) as session:
            classifier = LlmClassifier(spec, session, private=private)
            answers = classifier.predict(questions)
            assert classifier.usage()["requests"] == len(classifier.requests(questions))
            return answers

    return call


@pytest.mark.parametrize(("mode", "requests"), [("pair", 14), ("list", 4)])
def test_all_seven_labels_follow_from_two_requests_each(predict, server, mode, requests):
    answers = predict(mode=mode)
    assert answers["predicted"].to_list() == list(LABELS)
    assert answers["detail"][1] == "TT <f,t>; TF <t,f> a rule; FT <f,t>; FF <f,t>"
    assert len(server.calls) == requests


def test_the_judge_abstains_only_where_an_unknown_cell_leaves_the_label_open(predict, server):
    server.reply = knowing(own_label, unsure=["FF"])
    assert predict()["predicted"].to_list() == [*LABELS[:3], *["abstain"] * 4]


def test_another_policy_decides_otherwise_on_the_same_replies(predict, server):
    truthful, doubting = knowing(own_label), knowing(lambda *_: "independent")
    server.reply = lambda call: truthful(call) if verifying(call) else doubting(call)
    assert predict()["predicted"].to_list() == [*["abstain"] * 6, "independent"]
    lenient = predict(policy="paraconsistent")
    assert lenient["predicted"].to_list() == list(LABELS)
    assert lenient["cached"].all()


def test_samples_outvote_a_stray_reply_and_show_in_the_confidence(predict, server):
    truthful, stray = knowing(own_label), knowing(lambda *_: "independent")
    server.reply = lambda call: stray(call) if call.body["seed"] == 0 else truthful(call)
    answers = predict(samples=3)
    assert answers["predicted"].to_list() == list(LABELS)
    assert answers["confidence"].gather([1, 6]).to_list() == pytest.approx([22 / 24, 1])


@pytest.mark.parametrize(
    ("reply", "predicted"), [(Http(400), "error"), ("Not VERIFIED", "abstain")]
)
def test_a_failed_or_unusable_side_never_gives_a_label(predict, server, reply, predicted):
    truthful = server.reply
    server.reply = lambda call: reply if verifying(call) else truthful(call)
    assert set(predict()["predicted"]) == {predicted}


def test_private_text_is_not_sent_to_a_remote_model(predict, server):
    assert set(predict("openai/gpt-4", private=True)["predicted"]) == {"error"}
    assert not server.calls


def test_no_questions_give_no_answers(predict):
    assert predict(questions=PAIRS.clear()).is_empty()
