"""An argument in Argdown: a statement for each unit, and a premise-conclusion structure a step."""

import re

import orjson

from famulus_pipeline.argument.reconstruction import OUTCOMES, Argument

#: Argdown's inline markup, its comments, and its shortcodes such as ``:heart:`` or ``.v.``.
_MARKUP = re.compile(r"[\\\[\]<>{}*_#@/]|\.(?=\S+\.)|:(?=\S+:)|^[-+(]")


def argdown(argument: Argument) -> str:
    """The claimed steps. Linked premises share an argument; convergent sets have one each."""
    passage, graph = argument.passage, argument.claimed
    title, note = _quoted(passage.title), _quoted(passage.note)
    blocks = [f"===\ntitle: {title}\nabstract: {note}\n===", "# Statements"]
    for id, unit in argument.units.items():
        if id not in argument.excluded:
            # Statements under one title are equivalent in Argdown.
            tag = " #thesis" if id == graph.thesis else ""
            blocks.append(f"{_title(graph.node(id))}: {_plain(unit.text)}{tag}")
    blocks.append("# Steps")
    for number, step in enumerate(graph.steps, start=1):
        premises = [_title(premise) for premise in step.premises]
        if step.supplied:
            premises.append(f"[Supplied for step {number}]: {_plain(step.supplied)} #supplied")
        outcome = OUTCOMES[argument.outcome(step)]
        if step.kind == "attack":
            lines = [f"  <+ {premise}" for premise in premises]
            lines.append(f"  -> {_title(step.conclusion)}")
            blocks.append("\n".join([f"<Step {number}>: This attack {outcome}.", *lines]))
            continue
        lines = [f"({place}) {premise}" for place, premise in enumerate(premises, start=1)]
        lines.append("----" if outcome.startswith("holds") else f"--\nThis step {outcome}\n--")
        lines.append(f"({step.size + 1}) {_title(step.conclusion)}")
        blocks += [f"<Step {number}>", "\n".join(lines)]
    blocks += ["# Excluded"] * bool(argument.excluded)
    blocks += [
        f"{_title(id)}: {_plain(argument.units[id].text)} #excluded {{reason: {exclusion.reason}}}"
        for id, exclusion in argument.excluded.items()
    ]
    return "\n\n".join(blocks) + "\n"


def _title(id: str) -> str:
    """A title cannot escape a character, so those that would end it are spelt by their number."""
    return "[" + re.sub(r"[^\w.§-]", lambda found: f"%{ord(found[0]):X}", id) + "]"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _quoted(text: str) -> str:
    """A YAML string that cannot end the front matter."""
    return orjson.dumps(text).decode().replace("=", "\\u003d")
