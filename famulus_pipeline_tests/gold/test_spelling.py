import pytest

from famulus_pipeline.words.spelling import fold

DEPTHS = ["letters", "spelling", "sound"]


@pytest.mark.parametrize(
    ("one", "other", "first"),
    [
        ("vnd theyl", "und teil", "letters"),
        ("cœlum quòd waſſer", "coelum quod wasser", "letters"),
        ("comet roehre vnnd", "komet röhre und", "spelling"),
        ("centrum philosophie todt", "zentrum filosofi tot", "sound"),
        ("1600", "160", None),
    ],
)
def test_two_spellings_meet_from_their_depth_on(one, other, first):
    meeting = [depth for depth in DEPTHS if fold(one, depth) == fold(other, depth)]
    assert meeting == (DEPTHS[DEPTHS.index(first) :] if first else [])
