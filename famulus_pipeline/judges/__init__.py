"""A judge says which cells of some statements are impossible. Code derives all else."""
