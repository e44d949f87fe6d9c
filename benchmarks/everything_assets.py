"""Prints, as JSON, the seconds that Dagster has recorded for each asset of a project."""

import json
from collections import Counter

import famulus_pipeline as famulus
from famulus_pipeline.assets.instance import open_instance

if __name__ == "__main__":
    project, seconds = famulus.open_project(), Counter()
    with open_instance(project) as instance:
        for run in instance.get_runs(ascending=True):
            classifier = run.tags.get("dagster/partition/classifier")
            for step in instance.get_run_step_stats(run.run_id):
                name = f"runs of {classifier}" if classifier else step.step_key
                seconds[name] += step.end_time - step.start_time
    print(json.dumps(seconds))
