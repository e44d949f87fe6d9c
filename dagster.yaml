# Dagster reads this file when it is started in this folder. Its history is kept in the project,
# so the UI, cron and famulus-logic all see the same runs.
telemetry:
  enabled: false

storage:
  sqlite:
    base_dir: .famulus/dagster

local_artifact_storage:
  module: dagster._core.storage.root
  class: LocalArtifactStorage
  config:
    base_dir: .famulus/dagster

compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

concurrency:
  runs:
    max_concurrent_runs: 4
