"""Replies of a model that judges cells."""

CLOUD = "llm:deepseek-v4.1-flash:cloud"


def marking(is_impossible):
    """A judge's reply, from a function of a test's statements and a cell."""
    return lambda call: {
        name: {"rule": "By meaning."}
        | {
            cell: "impossible"
            if is_impossible([*test["statements"].values()], cell)
            else "possible"
            for cell in test["cells"]
        }
        for name, test in call.data.items()
    }
