"""Where labels come from: probe generators, imports, and the benchmark made of them."""
