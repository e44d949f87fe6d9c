"""How often ``ask`` finds the passage that settles a claim, and what else it shows.

    python -m benchmarks.ask_quality            the reported half, beside a short script
    python -m benchmarks.ask_quality unembedded a third of it, searched as a large archive is
    python -m benchmarks.ask_quality sample     the sample archive; needs no ../shared
    python -m benchmarks.ask_quality tuning     the half that may be tuned on
    python -m benchmarks.ask_quality fit        prints search/relevance.toml, fitted on that half

All need the nli extra. With ``--home FOLDER`` the harvest and the models' results are kept there.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.claims import Claim, load_claims
from benchmarks.measuring import print_header, print_row
from famulus_pipeline.ask import ask_all
from famulus_pipeline.ask.indexes import allowed_collections, indexed
from famulus_pipeline.ask.nli_judge import with_verdicts
from famulus_pipeline.classifiers.nli.scores import NliScorer
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import silent
from famulus_pipeline.project.scaffold import add_sample
from famulus_pipeline.scoring.uncertainty import wilson
from famulus_pipeline.search.directions import as_units
from famulus_pipeline.search.index import searchable
from famulus_pipeline.search.models import Embeddings
from famulus_pipeline.search.modern_spelling import modernised
from famulus_pipeline.search.searcher import Searcher

SHARED = Path(__file__).parents[2] / "shared"
CORPORA = f"""
archives = [{{ root = "{SHARED}/corpora/pages" }}]
collections.alto.root = "{SHARED}/corpora"
collections.tei.root = "{SHARED}/corpora"
"""
SMALL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: For each means of searching, the signals that it has beside ``SIGNALS``.
MEANS = {
    "words": [],
    "embeddings": ["surroundings", "alignment"],
    "reranker": ["surroundings", "alignment", "reranker"],
}
SIGNALS = ["words", "length", "latin", "claim_length", "decided"]
FITTED_PASSAGES, PENALTY = 12, 0.3

#: For one claim, the side of each hit by its sentence's id.
Hits = dict[str, str]


def corpora(home: Path, further_settings: str = "") -> Project:
    (home / "famulus.toml").write_text(CORPORA + further_settings)
    return Project.open(home)


def harvested(project: Project) -> tuple[dict, pl.DataFrame]:
    """The collections that ``ask`` searches, and their sentences."""
    state = read_state(project)
    state, names, _ = indexed(state, allowed_collections(state, (), None, Listener()), Listener())
    collections = {name: state.collections[name] for name in names}
    return collections, pl.concat(searchable(project, *of) for of in collections.items()).collect()


def by_ask(project: Project, claims: list[Claim]) -> tuple[list[Hits], list[set[str]]]:
    """The hits for each claim, and its whole shortlist."""
    answers = ask_all([each.claim for each in claims], project=project)
    hits = [{f.sentence_id: f.side for f in each.related if f.side} for each in answers]
    return hits, [{passage.sentence_id for passage in each.nearest} for each in answers]


def by_script(
    project: Project, claims: list[Claim], sentences: pl.DataFrame
) -> tuple[list[Hits], list[set[str]]]:
    """The ten nearest by each of two embedders, and one pass of the NLI model over them."""
    texts, nearest = modernised(sentences), [set() for _ in claims]
    for name in project.settings.search.embeddings, SMALL_EMBEDDER:
        search = project.settings.search.model_copy(update={"embeddings": name})
        settings = project.settings.model_copy(update={"search": search})
        model = Embeddings(replace(project, settings=settings), silent)
        asked = model.embedder.embed([each.claim for each in claims], "claim")
        for own, cosines in zip(
            nearest, asked @ as_units(model.of_sentences(texts)).T, strict=True
        ):
            own.update(np.argsort(-cosines)[:10].tolist())
    scorer, ids, hits = NliScorer(project), sentences["id"].to_list(), []
    for claim, rows in zip(claims, nearest, strict=True):
        scores = scorer.score([(texts[row], claim.claim) for row in rows]).probabilities
        sides = np.array(["for", "", "against"])[np.nan_to_num(scores, nan=1 / 3).argmax(axis=1)]
        hits.append({ids[row]: side for row, side in zip(rows, sides, strict=True) if side})
    return hits, [{ids[row] for row in rows} for rows in nearest]


def report(title: str, claims: list[Claim], hits: list[Hits], shortlists: list[set[str]]) -> None:
    rows = list(zip(claims, hits, shortlists, strict=True))
    settled = [row for row in rows if row[0].side]
    groups = {
        "all": settled,
        "Latin passages": [row for row in settled if row[0].passage_language == "la"],
        "other passages": [row for row in settled if row[0].passage_language != "la"],
        "across languages": [row for row in settled if row[0].passage_language != row[0].language],
    }
    print_header(title, "claims", "shortlisted", "right side", "wrong side", "other hits")
    for name, own in groups.items():
        sides = [{found[id_] for id_ in claim.sought & found.keys()} for claim, found, _ in own]
        right = fmean(each == {row[0].side} for each, row in zip(sides, own, strict=True))
        wrong = fmean(bool(each - {row[0].side}) for each, row in zip(sides, own, strict=True))
        print_row(
            name,
            len(own),
            f"{fmean(bool(claim.sought & listed) for claim, _, listed in own):.1%}",
            "{:.1%} [{:.0%}, {:.0%}]".format(right, *wilson(right, len(own))),
            f"{wrong:.1%}",
            f"{fmean(len(found.keys() - claim.sought) for claim, found, _ in own):.2f}",
        )
    unsettled = [len(found) for claim, found, _ in rows if not claim.side]
    print_row("unsettled", len(unsettled), "", "", "", f"{fmean(unsettled):.2f}")


def signals_of(project: Project, collections: dict, claims: list[Claim]) -> list[pl.DataFrame]:
    """Each claim's shortlist, with all signals and whether a row is ``sought``."""
    searcher, scorer = Searcher(project, collections), NliScorer(project)
    return [
        with_verdicts(
            scorer,
            searcher.nearest(each.claim, FITTED_PASSAGES).with_columns(
                probe=pl.lit(each.claim), sought=pl.col("id").is_in(list(each.sought))
            ),
        )
        for each in claims
    ]


def fitted(shortlists: list[pl.DataFrame], names: list[str]) -> dict[str, float]:
    """The weights under which the passage sought, or else none, is the likeliest choice."""
    whole = pl.concat(shortlists).select(names).to_numpy()
    mean, spread = whole.mean(axis=0), whole.std(axis=0)
    cases = [
        ((own.select(names).to_numpy() - mean) / spread, own["sought"].to_numpy())
        for own in shortlists
    ]

    def loss(weights: np.ndarray) -> float:
        total = PENALTY * weights[1:] @ weights[1:]
        for signals, sought in cases:
            odds = np.append(signals @ weights[1:] + weights[0], 0)
            total += logsumexp(odds) - odds[np.append(sought, not sought.any())].max()
        return total

    constant, *weights = minimize(loss, np.zeros(len(names) + 1), method="L-BFGS-B").x
    plain = np.array(weights) / spread
    return {"constant": constant - plain @ mean, **dict(zip(names, plain, strict=True))}


def fit(project: Project, collections: dict, claims: list[Claim]) -> None:
    shortlists = signals_of(project, collections, claims)
    for means, further in MEANS.items():
        print(f"\n[{means}]")
        for name, weight in fitted(shortlists, [*SIGNALS, *further]).items():
            print(f"{name} = {weight:.2f}")


def main(what: str, home: Path) -> None:
    home.mkdir(parents=True, exist_ok=True)
    if what == "sample":
        add_sample(home)
        project = Project.open(home)
        claims = load_claims("claims_sample.jsonl", harvested(project)[1])
        return report("`ask` on the sample archive", claims, *by_ask(project, claims))
    project = corpora(home)
    collections, sentences = harvested(project)
    half = "tuning" if what in ("tuning", "fit") else "reported"
    claims = [each for each in load_claims("claims.jsonl", sentences) if each.half == half]
    if what == "fit":
        return fit(project, collections, claims)
    claims = claims[::3] if what == "unembedded" else claims
    report(f"`ask` among {len(sentences):,} sentences", claims, *by_ask(project, claims))
    if what == "reported":
        report("the short script", claims, *by_script(project, claims, sentences))
    if what == "unembedded":
        unembedded = corpora(home, "search.embed-up-to = 0")
        report("without embeddings of sentences", claims, *by_ask(unembedded, claims))
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    choices = ["reported", "unembedded", "sample", "tuning", "fit"]
    parser.add_argument("what", nargs="?", default="reported", choices=choices)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        main(options.what, options.home or Path(folder))
