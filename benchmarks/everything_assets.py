"""``update`` on the current project, printing as JSON what each asset has cost."""

import json
import time

from benchmarks.measuring import own_peak
from famulus_pipeline.pipeline.update import Listener, update
from famulus_pipeline.project.folder import Project


class Stopwatch(Listener):
    """Adds up an asset's partitions, and keeps the classifiers apart. Imports count as its work."""

    def __init__(self):
        self.costs, self._last = {}, (time.perf_counter(), time.process_time())

    def built(self, state, partition):
        (wall, cpu), self._last = self._last, (time.perf_counter(), time.process_time())
        name = partition.stage
        if name == "runs":
            name += f" of {partition.key.partition('|')[0]}"
        seconds, cpu_seconds, _ = self.costs.get(name, (0, 0, 0))
        seconds, cpu_seconds = seconds + self._last[0] - wall, cpu_seconds + self._last[1] - cpu
        self.costs[name] = seconds, cpu_seconds, own_peak()


if __name__ == "__main__":
    stopwatch = Stopwatch()
    update(Project.open(), listener=stopwatch).raise_if_incomplete()
    print(json.dumps(stopwatch.costs))
