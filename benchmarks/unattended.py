"""Unattended use at full size: 20 kills, full disks, and a daemon backfill of 3 x 7 runs.

Each ends in an assertion; see famulus_pipeline_tests/assets/fault_injection.py.

    python -m benchmarks.unattended
"""

import tempfile
from pathlib import Path

from famulus_pipeline_tests.assets.fault_injection import Disturbances, backfill

KILLS = 20
ROOM = (1_000, 40_000, 200_000, 700_000)

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print("| fault | outcome |\n|---|---|")
        server = backfill(Path(folder, "backfill"), models=3, collections=7)
        print(
            f"| backfill of 3 x 7 with bench.duckdb open | all ranked; {len(server.calls)} "
            f"requests, none twice, at most {server.peak} in flight where 2 are allowed |"
        )
        disturbances = Disturbances(Path(folder))
        for room in ROOM:
            told = disturbances.fill_disk(room).splitlines()
            print(f"| no file over {room} bytes | recovered, after: {' '.join(told)[:90]} |")
        disturbances.kill(KILLS)
        print(f"| kill -9 at {KILLS} random moments | recovered from each |")
