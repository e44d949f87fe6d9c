"""``famulus-logic harvest``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

if TYPE_CHECKING:
    from famulus_pipeline.pipeline.scope import Scope
    from famulus_pipeline.pipeline.state import State


def harvest(
    *,
    root: Path | None = None,
    collections: list[str] | None = None,
    glob: list[str] | None = None,
    per_doc: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
) -> None:
    """Read pages into sentences, and keep a stable sample of the statements.

    Parameters
    ----------
    root
        The folder or zip file that holds the collections. Default: PDAI_ROOT, else those declared.
    collections
        Which of them; all unless named.
    glob
        Patterns from the root to the pages, for other layouts. The first segment names the
        collection, and a page's folder the document.
    per_doc
        Statements to keep of each document; 0 keeps all. At first 200.
    """
    import famulus_pipeline as famulus
    from famulus_pipeline.cli.declare import terminal_listener

    with terminal_listener(_print_harvests) as listener:
        famulus.harvest(
            root, collections=collections or (), glob=glob or (), per_doc=per_doc, listener=listener
        )


def _print_harvests(state: "State", scope: "Scope") -> None:
    from famulus_pipeline.pipeline.summaries import sentences_of

    for name in (partition.key for partition in scope.targets or ()):
        summary = sentences_of(state, name)
        if not summary or state.unchecked_since(name):
            continue
        stats = summary["stats"]
        languages = ", ".join(f"{code} {count}" for code, count in summary["languages"].items())
        dropped = ", ".join(f"{why} {count}" for why, count in stats["dropped"].items())
        indexes = "".join(
            f"; {key} {stats[key]}"
            for key in ("index_used", "index_stale", "index_unusable")
            if stats[key]
        )
        print(
            f"{name}: {summary['sentences']} of {stats['statements']} statements kept"
            f" ({languages or 'none'})\n"
            f"  {stats['pages']} pages, {stats['unreadable_pages']} unreadable;"
            f" {stats.get('files_not_read', 0)} other files not read;"
            f" {stats['unread_share']:.0%} of the text left unread{indexes}\n"
            f"  dropped: {dropped or 'none'}"
        )
