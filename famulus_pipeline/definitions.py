"""What Dagster loads: ``dagster dev``, or ``-m famulus_pipeline.definitions``."""

import atexit
import gc

import dagster as dg

from famulus_pipeline.assets import by_dagster
from famulus_pipeline.assets.factory import stage_asset, without_previews
from famulus_pipeline.assets.sources import SOURCES
from famulus_pipeline.assets.watching import follow_settings, keep_up_to_date, source_asset
from famulus_pipeline.pipeline.graph import STAGES

# Dagster's objects last as long as the process. Searching them for garbage, during a run and again
# at exit, takes a quarter of a call from cron that has nothing to do.
gc.freeze()
atexit.register(gc.freeze)

with without_previews():
    defs = dg.Definitions(
        assets=[
            *map(source_asset, SOURCES.values()),
            *(stage_asset(stage, by_dagster.FOLLOW_UP) for stage in STAGES.values()),
            by_dagster.refresh,
        ],
        resources={"project": by_dagster.project, "work": by_dagster.work},
        jobs=[by_dagster.BENCH],
        sensors=[follow_settings, keep_up_to_date],
        executor=dg.in_process_executor,
    )
