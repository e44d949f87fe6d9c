"""Where sections come from, and how their sentences become units."""
