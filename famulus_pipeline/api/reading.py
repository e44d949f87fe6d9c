"""Reading a project's results as polars frames. Nothing here builds, or loads Dagster."""

from typing import TYPE_CHECKING

from famulus_pipeline.project.folder import Where, open_project

if TYPE_CHECKING:
    import polars as pl


def leaderboard(*, project: Where = None) -> "pl.DataFrame":
    """The classifiers of every board, ranked, as the last build left them.

    Parameters
    ----------
    project
        The project or its folder.

    Returns
    -------
    polars.DataFrame
        The view ``leaderboard`` of ``runs/bench.duckdb``: a row for each board and classifier,
        with ``rank``, ``pairs``, and each score beside its ``_low`` and ``_high``.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> sorted(famulus.leaderboard().filter(board="constructed")["classifier"])
    ['fast', 'lexical', 'probe-only']
    """
    import polars as pl

    from famulus_pipeline.report.database_rows import standings_frame
    from famulus_pipeline.report.leaderboard import read_leaderboard

    rows = standings_frame(read_leaderboard(open_project(project).runs))
    order = pl.col("board").rle_id(), "rank"
    return rows.filter("own_pairs").drop("own_pairs", "ranking").sort(order, nulls_last=True)


def predictions(name: str, *, project: Where = None) -> "pl.DataFrame":
    """What a classifier answered, beside the gold as review has left it.

    Parameters
    ----------
    name
        A classifier's name on the leaderboard, or the id of one run.
    project
        The project or its folder.

    Returns
    -------
    polars.DataFrame
        A row for each pair, with ``run_id``, ``sentence``, ``probe``, ``gold`` and ``predicted``
        among its columns.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> answers = famulus.predictions("lexical").filter(board="constructed")
    >>> answers.filter(answers["gold"] != answers["predicted"]).height > 0
    True
    """
    import polars as pl

    from famulus_pipeline.report.leaderboard import runs_named
    from famulus_pipeline.runs.store import load_predictions

    runs = open_project(project).runs
    return pl.concat(
        load_predictions(runs, record).select(pl.lit(record.run_id).alias("run_id"), pl.all())
        for record in runs_named(runs, name)
    )


def sentences(*collections: str, sampled: bool = True, project: Where = None) -> "pl.DataFrame":
    """The harvested sentences, each with the pages that it stands on.

    Parameters
    ----------
    *collections
        Their names; by default all that have been harvested or imported.
    sampled
        False gives every sentence of the pages, with ``dropped`` saying why one is no statement.
    project
        The project or its folder.

    Returns
    -------
    polars.DataFrame
        A row for each sentence, with ``text``, ``reading``, ``language``, ``collection``,
        ``document`` and ``provenance`` among its columns.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> sorted(famulus.sentences("sternwarte")["language"].unique())
    ['de', 'en', 'la']
    """
    import polars as pl

    from famulus_pipeline.corpus.declared import choose_collections, declared_collections
    from famulus_pipeline.corpus.store import all_sentences
    from famulus_pipeline.project.shelf import scan_table, table_file
    from famulus_pipeline.project.tables import SENTENCES

    opened = open_project(project)
    declared = declared_collections(opened)
    built = [name for name in declared if table_file(opened, name, "sample").exists()]
    frames = [
        scan_table(opened, name, "sample")
        if sampled or declared[name].gold
        else all_sentences(opened, name)
        for name in choose_collections(declared, collections or built)
    ]
    return pl.concat([SENTENCES.to_frame(eager=False), *frames]).collect()


def compare(a: str, b: str, *, project: Where = None) -> "pl.DataFrame":
    """Test whether two classifiers differ, on the pairs that both have answered.

    Parameters
    ----------
    a, b
        Each a classifier's name on the leaderboard, or the id of a run.
    project
        The project or its folder.

    Returns
    -------
    polars.DataFrame
        A row for each ``board`` and ``score``: the ``difference`` of ``a`` less ``b``, its 95%
        interval from ``low`` to ``high``, the ``p_value``, and the number of ``pairs``.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> found = famulus.compare("fast", "lexical").filter(board="constructed", score="macro_f1")
    >>> found["p_value"].item() < 0.05
    True
    """
    import polars as pl

    from famulus_pipeline.report import comparison

    rows = [
        (
            each["board"],
            score,
            of["value"],
            *(of["interval"] or [None] * 2),
            of["p_value"],
            each["pairs"],
        )
        for each in comparison.compare(open_project(project).runs, a, b)
        for score, of in each["differences"].items()
    ]
    numbers = dict.fromkeys(["difference", "low", "high", "p_value"], pl.Float64)
    schema = {"board": pl.String, "score": pl.String, **numbers, "pairs": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row")
