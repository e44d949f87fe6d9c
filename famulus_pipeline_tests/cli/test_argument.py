import json
import re

import pytest

from famulus_pipeline.logic.steps import Step, closure
from famulus_pipeline_tests.browser import open_page
from famulus_pipeline_tests.cli.mock_judge import CLOUD, marking
from famulus_pipeline_tests.mock_llm import Http

E57 = ("argue", "--section", "examples/e57/section.json", "--reading", "Q", "--distractors")


def reader(steps, offer=lambda premises, texts: [premises], splits=()):
    """A model that knows these steps between texts, in each of its three roles."""

    def follows(statements, cell):
        true = {text for text, value in zip(statements, cell, strict=True) if value == "T"}
        return not closure(true, steps).isdisjoint(set(statements) - true)

    def without_lead(shown):
        known = (text for step in steps for edge in step.edges for text in edge)
        return next((text for text in known if shown.endswith(text)), shown)

    def reply(call):
        if "sentences" in call.data:
            return {"splits": list(splits)}
        if "units" not in call.data:
            return marking(follows)(call)
        number = {without_lead(text): int(n) for n, text in call.data["units"].items()}
        sets = [
            {
                "conclusion": number[step.conclusion],
                "premises": [number[text] for text in premises],
                "kind": step.kind,
                "supposing": step.supposing or "",
                "unstated": step.supplied or "none",
            }
            for step in steps
            if number[step.conclusion] in call.data["conclusions"]
            for premises in offer(step.premises, list(number))
        ]
        return {"thesis": 0, "definitions": [], "steps": sets}

    return reply


def stored(home, name):
    [path] = home.glob(f"**/arguments/*/{name}")
    return path


def test_with_no_judge_the_reading_is_the_oracle_and_comes_back(famulus, home):
    done = famulus(*E57)

    assert done.returncode == 0
    assert "THESIS [10]" in done.stdout
    assert "[supplied, not the author's] A coast has high water" in done.stdout
    assert "not Euler's words" in done.stdout
    result = json.loads(stored(home, "argument.json").read_text())
    assert result["scores"]["exact"]
    assert {each["id"] for each in result["excluded"]} == {"1", "12", "d1", "d2", "d3", "d4"}
    assert [(s["linked"], s["convergent"]) for s in result["steps"] if s["conclusion"] == "10"] == [
        (True, True),
        (False, True),
    ]
    argdown = stored(home, "argument.argdown").read_text()
    assert "<Step 1>\n\n(1) [2]\n(2) [3]\n----\n(3) [4]" in argdown
    assert argdown.count("[7]: ") == 2
    assert famulus(*E57, "--argdown").stdout == argdown


def test_the_example_runs_with_a_model_that_sees_no_ids(famulus, serve):
    reference = json.loads(famulus(*E57, "--json").stdout)
    text = {unit["id"]: unit["text"] for unit in reference["units"]}
    steps = [
        Step(tuple(map(text.get, step["premises"])), text[step["conclusion"]], step["supplied"])
        for step in reference["steps"]
    ]
    server = serve(reader([*steps, Step((text["7"],), text["8"]), Step((text["8"],), text["7"])]))

    result = json.loads(famulus(*E57, "--proposer", CLOUD, "--judge", CLOUD, "--json").stdout)

    assert result["scores"]["exact"]
    assert result["steps"][3]["supplied"] == reference["steps"][3]["supplied"]
    assert not any('"d1"' in call.user for call in server.calls)


def test_60_sentences_take_at_most_4_requests_each_side_by_side_and_once(famulus, home, serve):
    texts = [f"Proposition number {n} holds." for n in range(60)]
    steps = [Step((texts[n - 2], texts[n - 1]), texts[n]) for n in range(2, 60, 2)]
    (home / "long.txt").write_text(" ".join(texts))

    def padded(premises, texts):
        return [[*premises, *texts[-n : -n + 4 : 2]] for n in (5, 7, 9, 11, 13)]

    server = serve(reader(steps, padded), latency=0.01)
    call = ("argue", "--section", "long.txt", "--judge", CLOUD, "--json")

    result = json.loads(famulus(*call).stdout)
    paid = len(server.calls)
    again = json.loads(famulus(*call).stdout)

    assert [step["premises"] for step in result["steps"]] == [
        [str(n - 1), str(n)] for n in range(2, 60, 2)
    ]
    assert paid == len(server.calls) <= 4 * 60
    assert server.peak > 1
    assert again["steps"] == result["steps"]


def test_the_limit_on_requests_holds_for_a_model_that_finds_spare_premises_for_ever(
    famulus, home, serve
):
    (home / "long.txt").write_text(" ".join(f"Proposition number {n} holds." for n in range(60)))

    def reply(call):
        if "sentences" in call.data:
            return {
                "splits": [{"sentence": n, "parts": ["Proposition", "holds"]} for n in range(11)]
            }
        if "units" not in call.data:
            return marking(lambda statements, cell: cell[-1] == "F" and "F" not in cell[1:-1])(call)
        sets = [
            {"conclusion": n, "premises": [(n + k) % 120 + 1 for k in range(1, 7)]}
            | {"kind": "support", "supposing": "", "unstated": ""}
            for n in call.data["conclusions"]
        ]
        return {"thesis": 0, "definitions": [], "steps": sets}

    server = serve(reply)
    assert famulus("argue", "--section", "long.txt", "--judge", CLOUD).returncode == 0
    assert len(server.calls) <= 4 * 60


def test_even_a_section_of_one_sentence_takes_at_most_4_requests(famulus, home, serve):
    (home / "s.txt").write_text("Ice melts, snow thaws, rain falls, rivers rise, mills stop.")
    parts = ["Ice melts", "snow thaws", "rain falls", "rivers rise", "mills stop"]
    offering = reader([Step(tuple(parts[:4]), parts[4])], splits=[{"sentence": 1, "parts": parts}])
    judging = marking(lambda statements, cell: cell[-1] == "F" and "F" not in cell[1:-1])
    server = serve(lambda call: judging(call) if "test1" in call.data else offering(call))
    assert famulus("argue", "--section", "s.txt", "--judge", CLOUD).returncode == 0
    assert len(server.calls) == 4


def test_a_models_split_is_taken_only_if_it_is_word_for_word(famulus, home, serve):
    (home / "s.txt").write_text("Cum luna trahat, mare surgit. Cum sol luceat, dies est.")
    splits = [
        {"sentence": 1, "parts": ["luna trahat", "mare surgit"]},
        {"sentence": 2, "parts": ["sol lucet", "dies est"]},
    ]
    serve(
        reader(
            [Step(("luna trahat",), "mare surgit", "Quod trahitur semper surgit.")], splits=splits
        )
    )

    result = json.loads(famulus("argue", "--section", "s.txt", "--judge", "llm:m", "--json").stdout)
    again = famulus("argue", "--section", stored(home, "section.json"), "--json")

    assert [(u["id"], u["span"]) for u in result["units"]] == [
        ("1a", [4, 15]),
        ("1b", [17, 28]),
        ("2", [0, 25]),
    ]
    assert result["steps"][0]["supplied"] == "Quod trahitur semper surgit."
    assert json.loads(again.stdout)["steps"][0]["premises"] == ["1a"]


def test_a_stopped_reconstruction_shows_no_graph_and_resumes_without_waste(famulus, home, serve):
    texts = [f"Proposition number {n} holds." for n in range(12)]
    (home / "s.txt").write_text(" ".join(texts))
    server = serve(reader([Step((texts[n],), texts[n + 1]) for n in range(11)]))
    call = ("argue", "--section", "s.txt", "--judge", CLOUD)
    assert "next round: 2," in famulus(*call, "--dry-run").stdout

    stopped = [famulus(*call, "--max-requests", 4) for _ in range(3)]
    assert not (home / "runs/arguments").exists()
    finished = famulus(*call)

    assert [(each.returncode, each.stdout) for each in stopped] == [(1, "")] * 3
    assert "THESIS [12]" in finished.stdout
    assert len(server.calls) == 2 + 1 + 11
    assert "No request" in famulus(*call, "--dry-run").stdout


def test_unusable_replies_are_reported_and_never_read_as_no_support(famulus, home, serve):
    serve("I would rather not.")
    (home / "s.txt").write_text("The ice is thin. The ice breaks.")
    for proposer in ("llm:m", "exhaustive"):
        done = famulus("argue", "--section", "s.txt", "--judge", "llm:m", "--proposer", proposer)
        assert "Steps may be missing" in done.stdout
        assert done.stdout.count("no usable answer") == 2


def test_the_thesis_can_be_named_by_its_id_or_its_words(famulus):
    for name in ("7", "both beneath the moon"):
        assert "THESIS [7 = 8]" in famulus(*E57, "--thesis", name).stdout


def test_an_attack_and_a_failed_step_are_in_every_form_of_the_result(famulus, home, serve):
    texts = ["The ice is safe.", "It froze.", "It cracks."]
    (home / "s.txt").write_text(" ".join(texts))
    offering = reader([Step((texts[1],), texts[0]), Step((texts[2],), texts[0], kind="attack")])
    judging = marking(lambda statements, cell: (statements[0], cell) == (texts[2], "TT"))
    serve(lambda call: judging(call) if "test1" in call.data else offering(call))

    shown = famulus("argue", "--section", "s.txt", "--judge", "llm:m").stdout

    result = json.loads(stored(home, "argument.json").read_text())
    claimed = [(s["premises"], s["conclusion"], s["kind"], s["outcome"]) for s in result["claimed"]]
    assert claimed == [(["2"], "1", "support", "fails"), (["3"], "1", "attack", "holds")]
    assert (result["thesis"], result["steps"], result["excluded"]) == ("1", [], [])
    assert "supported by (the step fails)" in shown and "attacked by (the step holds)" in shown
    assert "  <+ [3]\n  -> [1]" in stored(home, "argument.argdown").read_text()
    assert "Step 2: 3 against 1" in " ".join(stored(home, "argument.html").read_text().split())
    drawn = json.loads(famulus("argue", "--section", stored(home, "section.json"), "--json").stdout)
    assert [step["kind"] for step in drawn["claimed"]] == ["support", "attack"]


def test_a_judge_gets_the_context_the_definitions_and_the_supposition(famulus, home, serve):
    (home / "s.txt").write_text(
        "Theorem\nNo comet is fixed.\n\nProof\nBy a comet I mean a ſtar that wanders. "
        "Suppose that a comet is fixed. Then it keeps its place. So that comet does not wander, "
        "which is absurd. Hence no comet is fixed."
    )
    server = serve(marking(lambda statements, cell: False))

    done = famulus("argue", "--section", "s.txt", "--judge", "llm:m", "--proposer", "discourse")

    tests = {t["statements"]["C"]: t for call in server.calls for t in call.data.values()}
    under = tests["So that comet does not wander, which is absurd."]
    assert "THESIS [2]" in done.stdout
    assert "Then it keeps its place." in under["context"]
    assert "supposing" not in tests["No comet is fixed."]
    assert tests["No comet is fixed."]["definitions"] == ["By a comet I mean a star that wanders."]
    assert all("are rules of meaning in this test" in call.system for call in server.calls)


def test_a_providers_fault_is_named(famulus, serve):
    serve(Http(401))
    failed = famulus(*E57, "--judge", "llm:m")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "FAMULUS_LOGIC_LLM_KEY" in failed.stderr


def test_text_of_a_private_collection_reaches_no_remote_model(famulus, home, serve):
    folder = home / "archive" / "diary" / "1740"
    folder.mkdir(parents=True)
    (folder / "page_1.xml").write_text("<page><p>The ice is thin. The ice breaks.</p></page>")
    (home / "famulus.toml").write_text('[collections.diary]\nroot = "archive"\nprivate = true\n')
    assert famulus("harvest").returncode == 0
    server = serve(reader([Step(("The ice is thin.",), "The ice breaks.")]))
    pages = ("argue", "--collection", "diary", "--pages", 1)
    assert "THESIS [2]" in famulus(*pages, "--judge", "llm:local").stdout

    refused = [
        famulus(*pages, "--judge", CLOUD),
        famulus(*pages, "--judge", CLOUD, "--dry-run"),
        famulus(*pages, "--judge", CLOUD, "--proposer", "exhaustive"),
        famulus("argue", "--section", stored(home, "section.json"), "--judge", CLOUD),
    ]

    assert all(each.returncode == 1 and "private" in each.stderr for each in refused)
    assert stored(home, "argument.html").is_relative_to(home / "data/private")
    assert {call.model for call in server.calls} == {"local"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "Choose a reading with --reading (Q, R)"),
        (("--reading", "Z"), "no reading Z. Its readings: Q, R"),
        (("--judge", "lexical"), "Unknown judge lexical"),
        (("--reading", "q", "--proposer", "nli"), "Unknown proposer nli"),
        (("--judge", "llm:m", "--proposer", "exhaustive", "--distractors"), "limit for this judge"),
        (("--judge", "llm:m", "--thesis", "5"), "Choose among 5a, 5b."),
        (("--judge", "llm:m", "--thesis", "99"), "must name one statement"),
        (("--reading", "Q", "--pages", "3"), "either --section"),
        (("--reading", "Q", "--max-premises", "0"), "max-premises"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(famulus, home, serve, words, message):
    server = serve("")
    refused = famulus("argue", "--section", "examples/e57/section.json", *words)
    assert refused.returncode == 2
    assert message in refused.stderr
    assert not server.calls
    assert not (home / "runs").exists()


def test_text_stays_text_in_the_terminal_the_page_and_argdown(famulus, home):
    odd = "<script>alert(1)</script> [x]: \x1b[2J #tag *b* // c."
    reading = {"steps": [{"premises": ['<"]>'], "supplied": odd, "conclusion": "2"}]}
    sentences = [{"id": '<"]>', "text": odd}, "It rains."]
    content = {"title": odd, "sentences": sentences, "readings": {"Q": reading}}
    (home / "odd.json").write_text(json.dumps(content))

    assert "\x1b" not in famulus("argue", "--section", "odd.json").stdout

    html = stored(home, "argument.html").read_text()
    assert "<script" not in html
    assert not re.search(r'(src|href)="(?!#|data:,")', html)
    assert r"\<script\>alert(1)\<\/script\> \[x\]" in stored(home, "argument.argdown").read_text()


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 375])
def test_the_pages_fit_the_window_and_nothing_overlaps(famulus, home, width):
    steps = [{"premises": [2 * n, 2 * n + 1], "conclusion": n} for n in range(1, 30)]
    sentences = [f"The sea rose by {n} feet when the Moon stood over the bay." for n in range(60)]
    content = {"sentences": sentences, "readings": {"Q": {"steps": steps}}}
    (home / "long.json").write_text(json.dumps(content))
    assert famulus("argue", "--section", "long.json").returncode == 0
    assert famulus("triad", "--judge", "oracle").returncode == 0

    with open_page(viewport={"width": width, "height": 900}) as page:
        for path in (*home.glob("runs/triads/*.html"), stored(home, "argument.html")):
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator(".cells td").first.bounding_box()["width"] > 25
            assert "oracle, which is no model" in page.inner_text(".caveat")
        boxes = page.eval_on_selector_all(
            ".test, .mark rect", "all => all.map(e => e.getBoundingClientRect().toJSON())"
        )
        page.locator("a.mark", has_text="59").click()
        target = page.locator(":target").inner_text()

    assert "The sea rose by 58 feet" in target
    assert not any(
        a["left"] < b["right"]
        and b["left"] < a["right"]
        and a["top"] < b["bottom"]
        and b["top"] < a["bottom"]
        for n, a in enumerate(boxes)
        for b in boxes[:n]
    )
