import re
import subprocess

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.report.latex_text import latex
from famulus_pipeline_tests.made_up_runs import answered, store_run
from famulus_pipeline_tests.report.report_files import HOSTILE, PAIRS, about, crowded

OLD_PRINT = "Weñ die ☉ atqꝫ der Moͤnd ſich nähern, ſagẽ sie λόγος⸗weise \ueada 彗 -- ``so''."
# Without the Latvian letters, whose accent LaTeX makes of a small comma.
LATIN = re.sub("[ĢģĶķĻļŅņŖŗ]", "", "".join(map(chr, range(0x21, 0x250)))) + "–—…‘’‚“”„‹›†‡•€"
PREAMBLES = {
    "pdflatex": r"\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}",
    "lualatex": r"\usepackage{booktabs}",
}


@given(st.text())
def test_no_text_can_leave_its_cell_or_needs_more_than_latin_fonts(text):
    escaped = latex(text, plain=True)
    unescaped = re.sub(r"\\[&%$#_{}^~]", "", escaped)
    assert not re.search(r"[&%$#_^~\n]", unescaped)
    assert unescaped.count("{") == unescaped.count("}")
    escaped.translate(dict.fromkeys(map(ord, "–—…‘’‚“”„‹›†‡•€œŒłŁđĐıŋ"))).encode("latin-1")


@pytest.mark.tex
@pytest.mark.parametrize("program", PREAMBLES)
def test_every_export_compiles_fits_the_page_and_is_set_at_8_points(project, report, program):
    texts = [OLD_PRINT, HOSTILE, LATIN, "Donaudampfschifffahrt" * 9, "Ein langer Satz. " * 200]
    classes = [
        "equivalent|entails",
        "contradictory|contrary",
        "entailed_by|subcontrary|independent",
    ]
    records = crowded(project.runs, 6)
    for n, sentence in enumerate(texts):
        pairs = answered(PAIRS, 0.5).with_columns(
            sentence=pl.lit(sentence),
            probe=pl.lit(sentence),
            rule=pl.format("{} {}", pl.col("probe_id").hash() % 40, pl.lit(sentence[:150])),
        )
        gold = {
            "board": f"imported:Kármán☉{n}",
            "classes": classes,
            "credit": {"credit": OLD_PRINT},
        }
        records.append(store_run(project.runs, "fast", pairs, **gold))
    files = report(*records, facts=about(kepler={"credit": OLD_PRINT * 3, "licence": HOSTILE}))
    # The boards of odd texts differ only in the tables that quote them.
    quoting = ("fast-mistakes", "by-rule", "gold")
    files = [
        path
        for path in files
        if "constructed" in path.parts or path.stem in quoting or "-0-" in path.parent.name
    ]
    tables = "\n".join(rf"\input{{{path}}}\clearpage" for path in files if path.suffix == ".tex")
    (project.home / "paper.tex").write_text(
        rf"\documentclass{{article}}{PREAMBLES[program]}"
        rf"\begin{{document}}\listoftables{tables}\end{{document}}"
    )
    done = subprocess.run(
        [program, "-halt-on-error", "-no-shell-escape", "paper"], input=b"", capture_output=True
    )
    log = (project.home / "paper.log").read_text("latin-1")
    assert done.returncode == 0, log[-2000:]
    assert re.findall(r"(?:Overfull|Float too large|Missing character).*\n.*", log) == []
    boxes = subprocess.check_output(["pdftohtml", "-xml", "-stdout", "-zoom", "1", "paper.pdf"])
    assert min(map(int, re.findall(rb'<fontspec id="\d+" size="(\d+)"', boxes))) == 8
    printed = subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True)
    assert "[sun]" in printed and "[logos]" in printed
    assert ("ſich" if program == "lualatex" else "[s]ich") in printed
    for record in records[:6]:
        assert f"{record.metrics['exact_list_accuracy']:.3f}" in printed
