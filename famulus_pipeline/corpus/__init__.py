"""From pages of XML to sentences with provenance."""
