"""``bench --classifier llm:...`` with two workers, with one, and on one machine with no cluster.

    python -m benchmarks.cluster_speed [--workers 0 1 2] [--collections 4] [--latency 2]

It needs the extra ``cluster``, Postgres and Redis, and starts both servers on loopback. A mock
model with a latency stands for Ollama. Each worker has a machine name of its own, and so its own
limit of requests in flight, as a machine with its own Ollama has. All share this machine's cores.
"""

import argparse
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measuring import print_header, print_row, run
from famulus_pipeline_tests.cluster.institute import ARCHIVE, Institute
from famulus_pipeline_tests.cluster.machines import COMMAND, Redis
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.postgres_server import Postgres
from famulus_pipeline_tests.two_collections import declare, write_archive

SETTINGS = f"{ARCHIVE}[llm]\nworkers = 4\n"
TARGET = 1.7


def bench(institute: Institute, workers: int, collections: int) -> float:
    """The seconds of the whole command, with the benchmarks built and the workers idle."""
    write_archive(institute.home, ["kepler", "kirch", *map("c{}".format, range(2, collections))])
    if workers:
        institute.declare(SETTINGS)
    else:
        declare(institute.home, SETTINGS)
    run([COMMAND, "refresh"], institute.home, institute.env)
    for worker in [institute.worker(f"machine{number}") for number in range(workers)]:
        worker.ready()
    command = [COMMAND, "bench", "--classifier", "llm:m", "--yes"]
    return run(command, institute.home, institute.env).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--collections", type=int, default=4, help="of 100 pairs each")
    parser.add_argument("--latency", type=float, default=2)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    options, seconds = parser.parse_args(), {}
    with ExitStack() as stack:
        postgres = Postgres(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        postgres.start()
        stack.callback(postgres.stop)
        redis = stack.enter_context(Redis())
        print_header("workers", "requests", "most in flight", "seconds")
        for count in options.workers:
            postgres.new_database()
            with (
                tempfile.TemporaryDirectory() as folder,
                MockLlm(latency=options.latency) as model,
                Institute(Path(folder) / "project", postgres, redis, model) as institute,
            ):
                seconds[count] = bench(institute, count, options.collections)
            print_row(count or "no cluster", len(model.calls), model.peak, f"{seconds[count]:.1f}")
    if {1, 2} <= seconds.keys():
        print(f"\nTwo workers against one: {seconds[1] / seconds[2]:.2f} times (target {TARGET}).")


if __name__ == "__main__":
    main()
