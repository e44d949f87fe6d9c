"""What the tests of the report and its exports share."""

import polars as pl

from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run

HOSTILE = r"=1+1 </script><script>document.title='ran'</script> a|b $x$ \input{y} 5% <!--"
PAIRS = benchmark()


def about(sample=None, **collections):
    plain = dict.fromkeys(["credit", "licence", "labelled_by", "unchecked_since"])
    plain |= {"generators": ["rules"], "private": False, "pairs": 1000, "reviewed": 0}
    return {
        "collections": {name: plain | facts for name, facts in collections.items()},
        "sample": sample or {},
    }


def text(path):
    return path.read_text(encoding="utf-8")


def exported(files, ending):
    (found,) = [path for path in files if path.name.endswith(ending)]
    return found


def crowded(runs, count=9):
    """Runs of many classifiers with long names. Models have a price, and some abstain."""
    records = []
    for n in range(count):
        pairs = answered(PAIRS, 0.95 - 0.07 * n, n)
        pairs = pairs.with_columns(
            confidence=(pl.col("gold") == pl.col("predicted")) * 0.3
            + pl.col("probe_id").hash(n) % 70 / 100
        )
        if n % 3 == 1:
            unsure = pl.when(pl.col("confidence") < 0.4).then(pl.lit("abstain"))
            pairs = pairs.with_columns(predicted=unsure.otherwise("predicted"))
        name = (
            f"llm:openrouter/some-provider/model-{n}-235b-a22b-instruct+mode=list" if n else "fast"
        )
        usage = {"cost": 0.5 * n, "tokens_in": 17_000_000, "tokens_out": 900_000} if n else {}
        # The best model was served from the cache, and so is missing from one plot.
        speed = None if n == 1 else 4000 / 3**n
        records.append(store_run(runs, name, pairs, usage=usage, pairs_per_second=speed))
    return records
