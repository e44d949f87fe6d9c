"""Every command and asset, through the command line, Dagster and Python.

    python -m benchmarks.everything [--scales 1 10 100]

Scale 1 is the usual project: 500 sentences in two collections, and five classifiers that need no
model. Up to scale 10 all is timed; above it, the Python interface and the commands that only read.
Dagster's single assets and scikit-learn are timed at scale 1 alone. The Python rows of a
scale come from one process, and so are printed together.

Growth is the cost of a step over its cost at the scale before. It is linear if it stays under the
growth of the input.
"""

import argparse
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import everything_inputs as inputs
from benchmarks import everything_steps as steps
from benchmarks.everything_steps import Step
from benchmarks.measuring import Timing, compiled, print_header, print_row

ALL_INTERFACES_UP_TO = 10
_OFFLINE = {"DAGSTER_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1"}


def at_scale(folder: Path, scale: int) -> Iterator[Step]:
    """Write the archive, and run the steps on it."""
    page = inputs.write_archive(folder, scale)[0]
    shell = steps.Shell(inputs.declared_project(folder / "python"))
    yield from steps.through_python(shell, with_peer=scale == 1)
    yield from steps.reading_commands(shell, page)
    if scale <= ALL_INTERFACES_UP_TO:
        yield from steps.building_commands(folder)
        yield from steps.through_dagster(folder, singly=scale == 1)
        yield from steps.refreshes(folder, page)


def print_table(
    title: str, taken: Iterable[Step], fixed: Mapping[str, Timing], before: Mapping[str, Timing]
) -> dict[str, Timing]:
    """Print each step as it ends, and return the timings."""
    timings = {}
    growth = ["growth of time", "of memory"] if before else []
    print_header(title, "seconds", "CPU seconds", "MB", "to peer or limit", *growth)
    for name, timing, against in taken:
        timings[name] = timing
        grown = _growth(timing, before.get(name)) if before else ()
        print_row(name, *timing.figures(), _ratio(timing, against, {**fixed, **timings}), *grown)
    return timings


def _ratio(timing: Timing, against: str | float | None, known: Mapping[str, Timing]) -> str:
    if isinstance(against, int | float):
        missed = ", **missed**" if timing.seconds > against else ""
        return f"{timing.seconds / against:.0%} of {against} s{missed}"
    return f"{timing.seconds / known[against].seconds:.2f}x {against}" if against in known else ""


def _growth(now: Timing, before: Timing | None) -> tuple[str, str]:
    if before is None:
        return "", ""
    return f"{now.seconds / before.seconds:.1f}x", f"{now.megabytes / before.megabytes:.1f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10, 100])
    scales = sorted(set(parser.parse_args().scales))
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(_OFFLINE | compiled(folder))
        steps.warm_up(folder)
        fixed, before = print_table("any size", steps.of_fixed_size(folder), {}, {}), {}
        for scale in scales:
            title = f"{scale}x: {scale * inputs.SENTENCES:,} sentences"
            before = print_table(title, at_scale(folder / f"{scale}x", scale), fixed, before)


if __name__ == "__main__":
    main()
