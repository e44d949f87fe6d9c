"""Word lists and the spelling fold: what the package knows of each language."""
