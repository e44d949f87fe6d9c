"""The fold under which old and new spellings of a word meet."""

import re
import unicodedata
from typing import Literal

Depth = Literal["letters", "spelling", "sound"]

_LETTERS = {"v": "u", "j": "i", "y": "i", "æ": "ae", "œ": "oe"}
_MARKS = r"[\u0300-\u036f]|(?<=t)h"
_LENGTHS = _MARKS + r"|(?<=[aou])e|([^\W\d])(?=\1)"
_SOUNDS = r"|d(?=t)|t(?=z)|(?<=i)e|(?<=[aeiou\u0300-\u036f])h"
#: For each depth, the letters that stand for others, and those that may be left out.
_FOLDS = {
    "letters": (str.maketrans(_LETTERS), re.compile(_MARKS)),
    "spelling": (str.maketrans(_LETTERS | {"c": "k"}), re.compile(_LENGTHS)),
    "sound": (str.maketrans(_LETTERS | {"c": "k", "ß": "s"}), re.compile(_LENGTHS + _SOUNDS)),
}
_SOFT_C = re.compile("c(?=[eijy])")


def fold(text: str, depth: Depth) -> str:
    """Lower-case text without the differences up to ``depth``. The result need not be words.

    A deeper fold joins more spellings of one word, and also more words that are different.

    >>> fold("vnd theyl", "letters"), fold("cometen roehre", "spelling"), fold("phial", "sound")
    ('und teil', 'kometen rohre', 'fial')
    """
    text = unicodedata.normalize("NFKD", text)
    if depth == "sound":
        text = _SOFT_C.sub("z", text.replace("ph", "f"))
    letters, optional = _FOLDS[depth]
    return optional.sub("", text.translate(letters))
