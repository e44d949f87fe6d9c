"""Catching a server that cuts a prompt to its context window and answers all the same."""

from dataclasses import replace
from math import log2

from famulus_pipeline.llm.dialects import Prompt, Reply
from famulus_pipeline.llm.faults import Adapted, too_long

#: Prose has three to five characters for each token.
_DOUBTFUL_DENSITY, _IMPOSSIBLE_DENSITY = 5, 6
#: A cut leaves the window, give or take a few special tokens.
_SLACK = 4
_SMALLEST_WINDOW = 512


class WindowGuard:
    """Watches token counts. One that equals a window, or half of one, points to a cut.

    That can be chance, so the prompt is sent again a little longer: a cut one counts the same.
    """

    def __init__(self, address: str) -> None:
        self.window: int | None = None
        """The window, where the server tells it."""
        self._address = address
        self._most_read = 0
        self._cut_counts: set[int] = set()
        self._suspects: dict[tuple[str, str, int], Reply] = {}

    def before(self, prompt: Prompt) -> Prompt:
        """The prompt to send, unless it cannot fit."""
        if self.window and _length(prompt) > self.window * _IMPOSSIBLE_DENSITY:
            raise too_long(f"{self._address} reads only {self.window} tokens.")
        if _identity(prompt) in self._suspects:
            return replace(prompt, user=prompt.user + "\n" + "- " * 16)
        return prompt

    def after(self, prompt: Prompt, reply: Reply) -> Reply:
        """The reply to the prompt, if the server has read all of it; or else ``Fault``."""
        count = reply.tokens_in or 0
        if first := self._suspects.pop(_identity(prompt), None):
            if count <= (first.tokens_in or 0):
                self._cut_counts.add(count)
            reply = replace(
                first,
                tokens_in=(first.tokens_in or 0) + count,
                tokens_out=first.tokens_out and first.tokens_out + (reply.tokens_out or 0),
                tokens_cached=first.tokens_cached + reply.tokens_cached,
            )
        elif count not in self._cut_counts and self._is_suspect(count, _length(prompt)):
            self._suspects[_identity(prompt)] = reply
            raise Adapted(f"{self._address} may have cut the prompt.")
        if count in self._cut_counts:
            raise too_long(f"{self._address} cut the prompt to {count} tokens.")
        self._most_read = max(self._most_read, count)
        return reply

    def _is_suspect(self, count: int, length: int) -> bool:
        if count + _SLACK < self._most_read and length <= count * _DOUBTFUL_DENSITY:
            return False  # the window is larger, and the count too high for a halved prompt
        if self.window:
            return min(abs(count - self.window), abs(count - self.window // 2)) <= _SLACK
        return abs(count - (1 << round(log2(max(count, _SMALLEST_WINDOW))))) <= _SLACK


def _length(prompt: Prompt) -> int:
    return len(prompt.system) + len(prompt.user)


def _identity(prompt: Prompt) -> tuple[str, str, int]:
    return prompt.system, prompt.user, prompt.seed
