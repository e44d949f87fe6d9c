"""Groups: texts that pairs link. Folds, splits and intervals never part one."""

from collections.abc import Iterable

from networkx.utils import UnionFind

from famulus_pipeline.project.hashing import short_id


def group_texts(links: Iterable[tuple[str, str]], texts: Iterable[str]) -> dict[str, str]:
    """The group of each linked text and of each of ``texts``.

    A group is named after its content, so it keeps its name when other groups change.
    """
    components = UnionFind(set(texts))
    for one, other in links:
        components.union(one, other)
    groups = {}
    for component in components.to_sets():
        groups.update(dict.fromkeys(component, short_id(min(component))))
    return groups
