import json
import shutil

import pytest

from famulus_pipeline.argument import proposers
from famulus_pipeline.argument.agreement import agreement
from famulus_pipeline.argument.reconstruction import Proposals, reconstruct
from famulus_pipeline.argument.sections.inferences import clauses
from famulus_pipeline.argument.sections.loading import checked, load_passage
from famulus_pipeline.argument.sections.published import entailment_trees, microtext
from famulus_pipeline.judges.oracle import Oracle
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.settings import Section

THREE = ["The ice is thin.", "Thin ice breaks.", "The ice breaks."]
FEET = ("nine", "three", "six")
PLACES = {1: "bay", 2: "sound", 3: "strait", 10: "harbour"}


@pytest.fixture
def load(home, make_project):
    def read(content, name="section.json", **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (home / name).write_bytes(text.encode())
        return load_passage(make_project(), Section(file=name, **options))

    return read


def with_steps(*steps, **more):
    listed = [{"premises": premises, "conclusion": conclusion} for *premises, conclusion in steps]
    return {"sentences": THREE, "readings": {"Q": {"steps": listed, **more}}}


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("de", "[Das Meer ſteiget], weil [der Mond es anziehet]."),
        ("de", "Da [der Mond, der uns nahe ist, das Meer anzieht], so [steigt es an]."),
        ("de", "[Der Schatten ist rund]; alſo [iſt die Erde eine Kugel]."),
        ("en", "[The ice is thin] because [the winter was mild]."),
        ("en", "[The shadow is round], and therefore [the Earth is a sphere]."),
        ("en", "Since [the shadow is round], [the Earth is a sphere]."),
        ("fr", "[La mer monte] parce qu'[elle est attirée par la Lune]."),
        ("fr", "[La mer monte], car [la Lune attire les eaux]."),
        ("la", "[Umbra rotunda est], ergo [terra globus est]."),
        ("la", "Quoniam [luna aquas trahit], [mare surgit]."),
        ("en", "If the sea rises because the Moon pulls it, the theory holds."),
        ("en", "The sea does not rise because the wind blows on it."),
        ("en", "He thinks that the sea rises because the Moon pulls it."),
        ("en", "The ship was late because of the heavy wind."),
        ("en", "The clock has run well, since 1702 without a pause."),
        ("en", "The lens was ground anew, so that it would fit the tube."),
        ("de", "Das Meer steigt nicht, weil der Wind weht."),
        ("de", "Wenn der Mond das Meer anzieht, so steigt es an."),
        ("de", "Steigt das Meer, weil der Mond es anzieht?"),
        ("de", "Das Meer wird vom Mond bewegt, mithin auch der Hafen mit allen Schiffen."),
        ("de", "Dazu braucht man ein Gesetz, welches, da es schwer ist, noch fehlt."),
        ("und", "Het ijs is dun, want de winter was zacht."),
    ],
)
def test_a_sentence_is_split_only_where_it_asserts_an_inference(language, marked):
    expected = tuple(part.partition("]")[0] for part in marked.split("[")[1:])
    assert clauses(marked.replace("[", "").replace("]", ""), language) == expected


def test_units_are_exact_spans_and_judges_get_their_reading(load):
    text = "Das Meer ſteiget, weil der Mond es an- ziehet."
    first, second = load({"sentences": [text]}).units()
    assert (first.id, second.id) == ("1a", "1b")
    assert text[slice(*second.span)] == second.text == "der Mond es an- ziehet"
    assert (first.reading, second.reading) == ("Das Meer steiget", "der Mond es anziehet")


def test_keys_and_language_may_be_typed_loosely(load):
    content = {"Note": None, "Language": "EN-gb", "Sentences": ["It is thin because it is warm."]}
    assert [unit.text for unit in load(content).units()] == ["It is thin", "it is warm"]


def test_a_sentence_that_a_reading_names_stays_whole(load):
    content = with_steps((1, 2)) | {"sentences": ["The ice is thin because it is warm.", THREE[2]]}
    assert [unit.id for unit in load(content).units()] == ["1", "2"]


def test_distractors_join_only_on_request_and_leave_the_order_alone(load):
    content = {"sentences": THREE, "distractors": ["Snow is white.", "Tea is hot."]}
    ids = [unit.id for unit in load(content, distractors=True).units()]
    assert sorted(ids) == ["1", "2", "3", "d1", "d2"]
    assert [id for id in ids if id.isdigit()] == [unit.id for unit in load(content).units()]


def test_plain_text_keeps_its_order_its_lines_and_what_is_no_statement(load):
    text = "\ufeffOn ice\r\n\r\nIs the ice safe? The ice is\r\nthin. Thin ice breaks.\r\n"
    sentences = load(text, "ice.txt").sentences
    assert [(s.text, s.dropped, s.provenance[0]["line"]) for s in sentences] == [
        ("On ice", "heading", 1),
        ("Is the ice safe?", "question", 3),
        ("The ice is thin.", None, 3),
        ("Thin ice breaks.", None, 4),
    ]


@pytest.mark.parametrize(
    "form",
    [
        "{}\n{}\n{}\n",
        "{}\n{}\n{}.\n",
        "{}.\n{}\n{}",
        "{},\n{};\n{}.",
        "{}\n\n{}\n\n{}.\n",
        "{}\n{}\n\n{}\n",
        "{}\r\n{}\r\n------\r\n{}.\r\n",
        "1. {}\n2. {}\n3. {}\n",
        "(1) {}\n(2) {}\n(3) {}.",
        "P1: {}\nP2: {}.\n{}.",
        "- {}\n- {}\n- {}.",
        "Barbara\n\n  {}\n  {}\n  {}.",
        "# A syllogism\n{}\n{}\n{}.",
    ],
)
@pytest.mark.parametrize(
    "lines",
    [
        ("All men are mortal", "Socrates is a man", "Therefore Socrates is mortal"),
        ("all men are mortal", "socrates is a man", "so socrates is mortal"),
        ("Alle Kometen wandern", "Halleys Stern ist ein Komet", "Halleys Stern wandert"),
        ("All doctors can read", "Dr. Faust is a doctor", "∴ Dr. Faust can read"),
    ],
)
def test_a_syllogism_with_a_statement_on_each_line_is_read_however_it_is_typed(load, form, lines):
    units = load(form.format(*lines), "syllogism.txt").statements()
    assert tuple(unit.text.rstrip(".,;") for unit in units) == lines


def test_a_list_may_have_two_statements_on_one_line(load):
    text = "All ice melts\nThe lake is ice. It is deep\nThe lake melts."
    assert len(load(text, "list.txt").statements()) == 4


@pytest.mark.parametrize(
    "text",
    [
        "Der Mond zieht das schwere\nWasser an.",
        "Den Kometen haben\nSie zuerst gesehen.",
        "Der Mond zieht an dem\nWasser und hebt es gegen den\nHimmel hinauf.",
        "The comet was first seen by\nKirch in Coburg, and later by\nNewton.",
        "Der Komet erschien am\n3. März über dem Turm.",
        "Für diesen Satz fehlt noch jeder\nBeweis.",
    ],
)
def test_a_wrapped_sentence_stays_one(load, text):
    assert [unit.text for unit in load(text, "prose.txt").units()] == [text.replace("\n", " ")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_steps((1, 2), (2, 3), (3, 1)), "circle, 2 -> 3 -> 1 -> 2"),
        (with_steps((1, 1)), "circle, 1 -> 1"),
        (with_steps((1, 2), (2, 3), restatements=[[1, 3]]), "circle"),
        (with_steps((1, 7, 3)), "reading Q names 7"),
        (with_steps((1, 3), thesis=9), "reading Q names 9"),
        ({"sentences": []}, "empty"),
        ({"sentences": THREE * 67}, "201 sentences, and the limit is 200"),
        ({"sentences": ["word " * 700]}, "3,499 characters, and the limit is 3,000"),
        ({"sentences": [{"id": "2", "text": "It snows."}, "It rains."]}, "id 2 occurs 2 times"),
        ({"sentences": [{"text": "It snows.", "units": ["It rains"]}]}, "word for word"),
        ({"sentences": THREE, "reading": {}}, "reading: no such key"),
    ],
)
def test_a_faulty_section_is_refused_with_the_cause(load, content, message):
    with pytest.raises(InputError, match=f"section.json: .*{message}"):
        load(content)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("blank.txt", " \n\n", "empty"),
        ("book.txt", "The ice is thin. " * 300, "limit is 200"),
        ("page.xml", "<PcGts/>", "Harvest pages first"),
        ("rows.jsonl", '\n{"sentence": "x"}', "line 2: not a tree"),
        ("draft.docx", "", "A section is a .json"),
    ],
)
def test_other_files_are_refused_with_the_cause(load, name, text, message):
    with pytest.raises(InputError, match=message):
        load(text, name)


def test_a_page_range_comes_in_order_unsampled_and_with_provenance(famulus, home, make_project):
    folder = home / "archive" / "tides" / "essay"
    folder.mkdir(parents=True)
    for page in PLACES:
        lines = " ".join(f"The sea was {n} feet high in the {PLACES[page]}." for n in FEET)
        (folder / f"page_{page}.xml").write_text(f"<page><p>{lines} Who saw it?</p></page>")
    assert famulus("harvest", "--root", "archive", "--per-doc", 1).returncode == 0
    project = make_project((home / "famulus.toml").read_text())

    passage = load_passage(project, Section(collection="tides", pages="2-3"))

    assert [unit.text for unit in passage.statements()] == [
        f"The sea was {n} feet high in the {PLACES[page]}." for page in (2, 3) for n in FEET
    ]
    assert passage.sentences[-1].dropped == "question"
    assert passage.sentences[0].provenance[0]["path"] == "tides/essay/page_2.xml"
    with pytest.raises(InputError, match="pages run from 1 to 10"):
        load_passage(project, Section(collection="tides", pages="5"))
    with pytest.raises(InputError, match=r"has no document letter.*essay"):
        load_passage(project, Section(collection="tides", document="letter"))
    shutil.rmtree(home / "archive")
    assert (
        load_passage(project, Section(collection="tides", pages="2–3")).units() == passage.units()
    )


def test_every_entailment_tree_loads_and_the_oracle_gives_it_back(shared):
    trees = entailment_trees(shared / "gold/entailmentbank/task_2/dev.jsonl")
    passages = [checked(tree, id) for id, tree in trees]
    assert len(passages) == 187
    assert sum(len(passage.readings["gold"].steps) for passage in passages) == 597
    assert all(passage.distractors for passage in passages)
    for passage in passages[:20]:
        gold = passage.readings["gold"]
        found = reconstruct(
            passage, Proposals(proposers.from_reading(gold)), Oracle(gold.as_rules())
        )
        assert agreement(found, gold).thesis


@pytest.mark.parametrize("language", ["de", "en"])
def test_every_microtext_loads_with_its_support_as_the_reading(shared, language):
    files = sorted((shared / "gold/arg-microtexts" / language).glob("*.xml"))
    passages = [checked(microtext(file), file.name) for file in files]
    steps = [step for passage in passages for step in passage.readings["gold"].steps]
    assert (len(passages), sum(len(passage.sentences) for passage in passages)) == (57, 288)
    assert len(steps) == 125 + 4
    assert sum(len(passage.readings["gold"].attacks) for passage in passages) == 59 + 32
    assert any(len(step.premises) > 1 for step in steps)
    assert passages[0].readings["gold"].thesis == "a5"
