import json
from collections import Counter

import pytest

from famulus_pipeline.argument.triad_items import read_triads
from famulus_pipeline.logic.support import TRIAD_LABELS
from famulus_pipeline.project.folder import EXAMPLES
from famulus_pipeline_tests.cli.mock_judge import CLOUD, marking

SHIPPED = (
    read_triads(EXAMPLES / "triads.json").triads + read_triads(EXAMPLES / "e57/triads.json").triads
)


def by_gold(statements, cell):
    return cell in next(t for t in SHIPPED if [t.a, t.b, t.c] == statements).impossible


def test_support_shows_every_label_with_an_example(famulus):
    blocks = famulus("support").stdout.strip().split("\n\n")[1:]
    assert [block.split()[0] for block in blocks] == list(TRIAD_LABELS)
    assert all("  C: " in block for block in blocks)
    assert "Prime implicants: A and B => C" in blocks[0]


def test_support_as_json_has_all_256_patterns(famulus):
    content = json.loads(famulus("support", "--json").stdout)
    labels = {" ".join(each["impossible"]): each["label"] for each in content["patterns"]}
    assert (len(content["labels"]), len(labels), labels["TTF"]) == (17, 256, "linked")


def test_the_shipped_triads_have_four_of_each_label():
    counts = Counter(triad.gold for triad in read_triads(EXAMPLES / "triads.json").triads)
    assert min(counts[label] for label in TRIAD_LABELS) >= 4


def test_a_triad_run_is_scored_stored_and_never_paid_for_twice(famulus, home, serve):
    server = serve(marking(lambda statements, cell: by_gold(statements, cell) and cell != "FFF"))
    assert "69" in famulus("triad", "--judge", "llm:kimi-k3:cloud", "--dry-run").stdout
    assert not server.calls

    first = famulus("triad", "--judge", "llm:kimi-k3:cloud")
    run = json.loads(famulus("triad", "--judge", "llm:kimi-k3:cloud", "--json").stdout)

    assert (first.returncode, len(server.calls)) == (0, 69)
    assert "irrelevant, gold indirect" in first.stdout
    metrics = run["metrics"]
    assert metrics["matrix"]["indirect"] == {"indirect": 3, "irrelevant": 1}
    assert metrics["by_label"]["indirect"] == {"triads": 4, "accuracy": 0.75}
    assert metrics["by_cell"]["FFF"]["where_impossible"] == 0
    assert metrics["by_cell"]["TTF"]["accuracy"] == 1
    [path] = (home / "runs" / "triads").glob("*.json")
    assert json.loads(path.read_text())["metrics"] == metrics


def test_an_unusable_reply_counts_as_wrong_and_never_as_irrelevant(famulus, serve):
    serve(lambda call: "I cannot say." if "far side less" in call.user else marking(by_gold)(call))
    done = famulus("triad", "--items", "examples/e57/triads.json", "--judge", CLOUD, "--json")
    metrics = json.loads(done.stdout)["metrics"]
    assert metrics["matrix"]["irrelevant"] == {"invalid": 1}
    assert (metrics["accuracy"], metrics["accuracy_answered"]) == (5 / 6, 1)


def test_an_unfinished_triad_run_has_no_scores_and_goes_on_next_time(famulus, serve):
    server = serve(marking(by_gold))
    call = ("triad", "--items", "data/examples/e57/triads.json", "--judge", CLOUD)

    stopped = famulus(*call, "--max-requests", 2)
    resumed = famulus(*call)

    assert stopped.returncode == 1
    assert "Accuracy" not in stopped.stdout
    assert "4 requests are unanswered" in stopped.stderr
    assert (resumed.returncode, len(server.calls)) == (0, 6)


def test_triads_without_gold_are_labelled_and_not_scored(famulus, home, serve):
    serve(marking(lambda statements, cell: cell == "TTF"))
    (home / "mine.json").write_text('{"triads": [{"A": "Eins.", "B": "Zwei.", "C": "Drei."}]}')
    output = famulus("triad", "--items", "mine.json", "--judge", "llm:m").stdout
    assert "1: linked" in output
    assert "Accuracy" not in output


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ({"impossible": ["TTF"], "label": "convergent"}, "cells give the label linked"),
        ({"impossible": ["TF"]}, "TF is no cell"),
        ({"label": "entails"}, "entails is no label"),
    ],
)
def test_faulty_gold_for_a_triad_is_refused(famulus, home, gold, message):
    (home / "t.json").write_text(json.dumps({"triads": [{"a": "x", "b": "y", "c": "z"} | gold]}))
    refused = famulus("triad", "--items", "t.json", "--judge", "oracle")
    assert refused.returncode == 2
    assert message in refused.stderr


def test_too_many_triads_are_refused_before_any_is_read(famulus, home):
    (home / "t.json").write_text(json.dumps({"triads": [{}] * 10_001}))
    refused = famulus("triad", "--items", "t.json", "--judge", "oracle")
    assert refused.returncode == 2
    assert "there are 10,001, and the limit is 10,000" in refused.stderr
