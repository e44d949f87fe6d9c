"""What rule probes cover on real pages, and how little a probe says of its label by itself.

python -m benchmarks.rule_probes [ROOT]
"""

import sys
import tempfile
from pathlib import Path

import polars as pl
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from benchmarks.measuring import print_header, print_row
from famulus_pipeline.corpus.harvest import harvest
from famulus_pipeline.corpus.layout import find_collections, list_documents
from famulus_pipeline.gold.groups import group_texts
from famulus_pipeline.gold.rules.generate import rule_probes
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection


def samples(root):
    with tempfile.TemporaryDirectory() as home:
        project, collection = Project.open(home, {}), Collection(root=str(root), per_doc=50)
        for name in find_collections(root):
            yield harvest(project, name, collection, list_documents(root, name, ())).sample


def accuracy(probes, groups, model):
    """Of a model that sees word 1- to 3-grams of the probe, and never the sentence."""
    pipeline = make_pipeline(TfidfVectorizer(ngram_range=(1, 3), min_df=20), model)
    texts, labels = probes["probe"].to_list(), probes["label"].to_numpy()
    guesses = cross_val_predict(pipeline, texts, labels, groups=groups, cv=GroupKFold(3))
    return (guesses == labels).mean()


def main(root):
    sentences = list(samples(root))
    probes = pl.concat(rule_probes(sample, 0) for sample in sentences)
    links = probes.select("sentence_id", "uses").explode("uses").drop_nulls().rows()
    group_of = group_texts(links, probes["sentence_id"])
    groups = probes["sentence_id"].replace_strict(group_of).to_list()
    sizes = pl.Series(list(group_of.values())).unique_counts()
    per_sentence = probes["sentence_id"].unique_counts()
    total = sum(map(len, sentences))
    commonest = probes["label"].unique_counts().max() / len(probes)
    forest = RandomForestClassifier(50, random_state=0)
    rows = {
        "sentences": total,
        "with probes": f"{len(per_sentence) / total:.1%}",
        "with all seven relations": f"{(per_sentence >= 7).sum() / total:.1%}",
        "probes": len(probes),
        "near misses among them": f"{probes['near_miss'].is_not_null().mean():.1%}",
        "sentences in a cluster, mean and most": f"{sizes.mean():.1f}, {sizes.max()}",
        "accuracy, always the commonest label": f"{commonest:.1%}",
        "accuracy, probe only, linear": f"{accuracy(probes, groups, LogisticRegression()):.1%}",
        "accuracy, probe only, random forest": f"{accuracy(probes, groups, forest):.1%}",
    }
    print_header("measure", "value")
    for measure, value in rows.items():
        print_row(measure, value)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/corpora/pages").resolve())
