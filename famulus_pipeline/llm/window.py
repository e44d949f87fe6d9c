"""Catching a server that cuts a prompt to its context window and answers all the same."""

from dataclasses import replace
from math import log2

from famulus_pipeline.llm.dialects import Prompt
from famulus_pipeline.llm.faults import Adapted, too_long

#: No tokenizer packs prose tighter than this.
_MOST_CHARACTERS_PER_TOKEN = 6
#: A cut leaves the window, give or take a few special tokens.
_SLACK = 4


class WindowGuard:
    """Watches token counts. One that equals a window, or half of one, points to a cut.

    That can be chance, so the prompt is sent again a little longer: a cut one counts the same.
    """

    def __init__(self, address: str) -> None:
        self.window: int | None = None
        """The window, where the server tells it."""
        self._address = address
        self._cut_counts: set[int] = set()
        self._suspects: dict[tuple[str, str, int], int] = {}

    def before(self, prompt: Prompt) -> Prompt:
        """The prompt to send, unless it cannot fit."""
        length = len(prompt.system) + len(prompt.user)
        if self.window and length > self.window * _MOST_CHARACTERS_PER_TOKEN:
            raise too_long(f"{self._address} reads only {self.window} tokens.")
        if self._suspects and _identity(prompt) in self._suspects:
            return replace(prompt, user=prompt.user + "\n" + "- " * 16)
        return prompt

    def after(self, prompt: Prompt, count: int) -> None:
        """Raise ``Fault`` unless the server has read the whole prompt."""
        if self._suspects and _identity(prompt) in self._suspects:
            if self._suspects.pop(_identity(prompt)) == count:
                self._cut_counts.add(count)
        elif count not in self._cut_counts and self._is_suspect(count):
            self._suspects[_identity(prompt)] = count
            raise Adapted(f"{self._address} may have cut the prompt.")
        if count in self._cut_counts:
            raise too_long(f"{self._address} cut the prompt to {count} tokens.")

    def _is_suspect(self, count: int) -> bool:
        if self.window:
            return min(abs(count - self.window), abs(count - self.window // 2)) <= _SLACK
        return count >= 512 - _SLACK and abs(count - 2 ** round(log2(count))) <= _SLACK


def _identity(prompt: Prompt) -> tuple[str, str, int]:
    return prompt.system, prompt.user, prompt.seed
