"""Which unit looks most like the point of a text. The points are set by hand."""

from statistics import fmean

from famulus_pipeline.argument.discourse.cues import Cues
from famulus_pipeline.argument.discourse.derivations import total


def likeliest_thesis(cues: Cues) -> int:
    """The place of the unit with most points."""
    points = [_points(cues, place) for place in cues.places]
    for tree in cues.trees[:1]:
        # A later "therefore" draws on what the tree has reached.
        root = tree[0].conclusion
        end = max((p for p in cues.places[root:] if cues.markers[p].therefore), default=root)
        points[end] += 1.5 + len(tree) + total(tree) / 2
    return max(cues.places, key=points.__getitem__)


def _points(cues: Cues, place: int) -> float:
    own, later, first = cues.markers[place], cues.markers[place + 1 :], place == 0
    points = 1.5 * first + 0.5 * (not later) + 1.5 * own.urges + 2 * own.asserts
    if own.therefore and not first:
        points += 1 if any(each.therefore for each in later) else 2.5
    # "Of course we should ..." at the very start concedes nothing.
    points -= 3 * (own.concedes or own.objects) * (not (first and own.urges))
    points -= 3 * own.because + 2 * own.moreover + 1.5 * own.joins + own.but
    points -= 3 * cues.units[place].text.endswith("?")
    if later and not own.but:
        # A thesis is followed by a reason or an objection; a concession, by "but".
        points += 0.7 * (later[0].because and not cues.is_fronted(place + 1))
        points += 0.7 * (later[0].concedes or later[0].objects) - 1.2 * later[0].but
    others = [cues.likeness(place, other) for other in cues.places if other != place]
    return points + 4 * fmean(others or [0])
