# Dagster reads this file when it is started in this folder.
telemetry:
  enabled: false

nux:
  enabled: false

# One history for the UI, cron and famulus-logic. It is safe to delete.
storage:
  sqlite:
    base_dir: .famulus/dagster

compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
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
