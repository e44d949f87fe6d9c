"""The grammar lists of ``famulus_pipeline.words.lists``."""

from famulus_pipeline.words.lists import known_languages, words

__all__ = ["known_languages", "words"]
