"""The proposer that needs no server. It reads markers, position and wording."""
