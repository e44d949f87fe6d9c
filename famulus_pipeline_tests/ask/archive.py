"""A small archive with one old sentence to find, and classifiers whose answers are known."""

from famulus_pipeline_tests.llm.archive import write_page
from famulus_pipeline_tests.two_collections import SETTINGS, declare, page, write_archive

WORDS_ALONE = SETTINGS + 'per-doc = 2\n[search]\nembeddings = ""\n'
OLD = "Der Comet hatte zween helle Schweyffe vnd war sehr roth."
PAGE = ["Der Himmel war in dieser Nacht heiter.", OLD, "Die Uhr ging zwei Minuten vor."]
CLAIM = "Der Komet war rot."
CLASSIFIERS = """
class All:
    def predict(self, q):
        return ["entails"] * len(q)

class Comets:
    def predict(self, q):
        return ["contrary" if "Comet" in s else "independent" for s in q["sentence"]]
"""


def write_project(home):
    write_archive(home)
    write_page(page(home, "kirch", "kometen"), PAGE)
    (home / "eager.py").write_text(CLASSIFIERS)
    declare(home, WORDS_ALONE)
