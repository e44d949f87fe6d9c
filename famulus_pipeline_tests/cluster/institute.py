"""A small project on several machines, and a model whose answers differ from pair to pair."""

import zlib

from famulus_pipeline.judges.cells import write_cells
from famulus_pipeline.logic.relations import CELLS
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.cluster.machines import Machine
from famulus_pipeline_tests.llm.archive import cloud_model
from famulus_pipeline_tests.two_collections import declare, write_archive

ARCHIVE = '[[archives]]\nroot = "archive"\n'


def judge(call):
    """Finds a written probe independent, as its writer meant, and draws lots for other pairs."""
    if "probes" in call.schema["properties"] or "Man sagt" in call.user:
        return cloud_model(call)
    lot = zlib.crc32(call.user.encode()) % (2 * len(CELLS))
    return {"rule": "none", **write_cells(CELLS, CELLS[lot : lot + 1])}


class Institute:
    """A project folder, the servers' variables, and the processes started on it."""

    def __init__(self, home, postgres, redis, model):
        home.mkdir(exist_ok=True)
        write_archive(home)
        declare(home, ARCHIVE)
        self.home, self._postgres, self._redis = home, postgres.url, redis.url
        self.env = postgres.env | redis.env | model.env | {"FAMULUS_MACHINE": "desk"}
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for machine in self._started:
            machine.kill()

    @property
    def project(self):
        return Project.open(self.home, self.env)

    def declare(self, settings):
        """Replace the settings by these, and a ``[cluster]`` in which only desk is listed."""
        cluster = f'postgres = "{self._postgres}"\nredis = "{self._redis}"\nown-machines = ["desk"]'
        declare(self.home, f"{settings}\n[cluster]\n{cluster}\n")

    def start(self, machine, *words):
        self._started.append(Machine(machine, self.home, *words, **self.env))
        return self._started[-1]

    def worker(self, machine="desk"):
        return self.start(machine, "cluster", "worker")
