# Dagster reads this file when it is started in this folder, or with DAGSTER_HOME set to it.
telemetry:
  enabled: false

nux:
  enabled: false

# One history in .famulus/dagster for the UI, cron and famulus-logic.
storage:
  custom:
    module: famulus_pipeline.assets.storage
    class: ProjectStorage

compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

python_logs:
  python_log_level: INFO

concurrency:
  runs:
    max_concurrent_runs: 4

retention:
  sensor:
    purge_after_days:
      skipped: 1
