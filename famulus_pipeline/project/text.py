"""Keeping foreign text harmless where it is shown."""


def printable(text: str) -> str:
    """The text on one line, without characters that would steer a terminal or typesetter."""
    return "".join(c if c.isprintable() else " " for c in text)
