"""What Dagster loads: ``dagster dev``, or ``-m famulus_pipeline.definitions``."""

import atexit
import gc
import warnings

import dagster as dg

# Dagster's own objects last as long as the process. Searching them for garbage, while a run goes
# on and again at exit, would take much of a call with nothing to do.
gc.freeze()
atexit.register(gc.freeze)

with warnings.catch_warnings():
    # Observed sources and checks by partition are marked beta and preview; users cannot act on it.
    warnings.simplefilter("ignore", dg.BetaWarning)
    warnings.simplefilter("ignore", dg.PreviewWarning)

    from famulus_pipeline.assets.catalogue import ASSETS
    from famulus_pipeline.assets.sources import SOURCE_ASSETS, follow_settings, keep_up_to_date
    from famulus_pipeline.assets.stages import refresh, stage_asset

    defs = dg.Definitions(
        assets=[*SOURCE_ASSETS, *map(stage_asset, ASSETS), refresh],
        jobs=[dg.define_asset_job("bench", ["runs"], description="For `dagster job backfill`.")],
        sensors=[follow_settings, keep_up_to_date],
        executor=dg.in_process_executor,
    )
