"""Claims from a file, and findings as text, table and page."""

import csv
import json
import subprocess

import pytest
from lxml import html

from famulus_pipeline.ask.citation import citation
from famulus_pipeline.ask.claims import read_claims
from famulus_pipeline.project.errors import InputError
from famulus_pipeline_tests.ask.archive import CLAIM, OLD, PAGE, WORDS_ALONE
from famulus_pipeline_tests.two_collections import declare

CLAIMS = ["Der Mars ist kleiner, als man glaubt.", "Öl schwimmt; Blei nicht."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", "\n\n".join(CLAIMS).encode()),
        ("notepad.txt", "\r\n".join(CLAIMS).encode("utf-16")),
        ("excel.csv", f'Nr;Claim\r\n1;{CLAIMS[0]}\r\n2;"{CLAIMS[1]}"\r\n'.encode("cp1252")),
        ("lines.jsonl", "\n".join(json.dumps({"claim": each}) for each in CLAIMS).encode()),
    ],
)
def test_claims_are_read_as_users_save_them(home, name, content):
    (home / name).write_bytes(content)
    assert read_claims(home / name) == CLAIMS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "\n \n", "holds 0 claims"),
        ("a.txt", "Bees sleep.\n---\n", "line 2"),
        ("a.txt", "Bees sleep.\n" * 1001, "1,001 claims"),
        ("a.csv", "id,thesis\n1,Bees sleep.\n", "no header row with the columns claim"),
    ],
)
def test_a_file_without_claims_is_refused_with_the_cause(home, name, text, message):
    (home / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_claims(home / name)


def test_a_citation_has_what_the_files_know():
    work = {"author": "Kirch", "title": "Kometen", "year": 1681}
    pages = [work | {"page": 7, "printed_page": "3v"}, work | {"page": 8, "printed_page": "4r"}]
    assert citation("k", "d", pages) == "Kirch, Kometen, 1681, pp. 3v–4r (k/d, scans 7–8)"
    assert citation("k", "d", [{"page": 7, "printed_page": "xi"}]) == "k/d, p. xi (scan 7)"
    assert citation("k", "d", [{"page": 7}]) == "k/d, scan 7"
    assert citation("sick", "sick", []) == "sick"


@pytest.mark.usefixtures("archive")
def test_a_file_of_claims_gives_text_a_table_and_a_page_in_which_text_stays_text(home, famulus):
    hostile = "=Komet <script>alert(1)</script>"
    (home / "claims.txt").write_text(f"{CLAIM}\n{hostile}\n")
    options = "--file", "claims.txt", "--classifier", "eager:Comets", "--top", 2
    printed = famulus("ask", *options, "--csv", "found.csv").stdout
    assert f"For: none found\n\nAgainst (1)\n\n  {OLD}\n     kirch/kometen" in printed

    with (home / "found.csv").open(encoding="utf-8-sig") as file:
        first, _, last = csv.DictReader(file)
    assert [first[name] for name in ("side", "reading", "before", "page")] == [
        "against",
        OLD,
        PAGE[0],
        "1",
    ]
    assert last["claim"] == f"'{hostile}"

    (path,) = home.glob("runs/ask/*.html")
    page = html.fromstring(path.read_bytes())
    assert page.xpath("//h1/text()") == [CLAIM, hostile] and not page.xpath("//script")
    assert page.xpath("//figure[@class='against']//*[@class='passage']/text()") == [OLD, OLD]
    answers = json.loads(famulus("ask", *options, "--json").stdout)["claims"]
    assert [each["claim"] for each in answers] == [CLAIM, hostile]


@pytest.mark.usefixtures("archive")
def test_private_text_is_written_nowhere_that_git_would_commit(home, famulus):
    declare(home, WORDS_ALONE + "[collections.kirch]\nprivate = true\n")
    call = "ask", CLAIM, "--classifier", "eager:All", "--csv"
    refused = famulus(*call, "found.csv")
    assert refused.returncode == 2 and "kirch is private" in refused.stderr
    assert famulus(*call, "runs/ask/found.csv").returncode == 0
    subprocess.run(["git", "init", "-q"], check=True)
    added = subprocess.check_output(["git", "add", "--dry-run", "."], text=True)
    assert "famulus.toml" in added and "found.csv" not in added and ".html" not in added


@pytest.mark.parametrize("words", [[], [CLAIM, "--file", "claims.txt"]])
def test_the_command_wants_a_claim_or_a_file(famulus, words):
    assert "--file CLAIMS" in famulus("ask", *words).stderr
