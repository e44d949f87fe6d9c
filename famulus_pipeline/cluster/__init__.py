"""Several machines: Dagster on Postgres and Celery, and the runs that a call sends to workers."""
