"""Where answers and locks are kept: in files on one machine, or in Postgres for several."""
