"""Sentences as words with their logical roles, in German, Latin, French and English."""
