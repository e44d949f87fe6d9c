"""The two sides of an evaluation, and the verdict that a reply gives on one of them.

A verdict counts only as a sentence of its own, or as the conclusion that a reply draws. A word
found somewhere in the text would read "cannot be verified" as verified; whatever is hedged or at
odds with itself is ``e``.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import orjson

from famulus_pipeline.llm.replies import without_thinking
from famulus_pipeline.logic.bilateral import E, F, T, TruthValueComponent

_JSON_KEY = re.compile(r"""\{\s*["']""")
_MARKUP = str.maketrans('*_`"“”[]()#’', "           '")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_LABEL = r"(?:(?:my |final )?(?:verdict|answer|conclusion|result|response)(?: is)?(?: ?: ?| ))"
_LEAD = (
    rf"\W*{_LABEL}?(?:(?:yes|no|so|thus|hence|therefore),? )?"
    r"(?:(?:the|this|that) (?:assertion|statement|claim) |(?:it|this|that|i|we)(?:'s|'m)? )?"
    r"(?:(?:is|am|are|was|has been|remains) )?(?:therefore )?"
)
_NOT = r"(?:not|cannot|can't|can not|could not|couldn't|isn't|has not been|unable to|not able to)"
_NEGATION = r"(?:\b(?:no|not|cannot|never|neither|nor|nobody|none|nothing|unable)\b|n't\b)"
#: How a remark after a verdict begins when it takes the verdict back.
_DOUBT = re.compile(
    rf"{_NEGATION}|(?:i|we|if|partly|partially|in part|only|unknown|unclear|uncertain|unlikely"
    r"|doubtful|hardly|impossible|maybe|pending|n/a)\b"
)
#: The words that draw a conclusion, and all that may stand with them before a verdict.
_CONCLUDING = (
    r"conclu\w+|therefore|thus|hence|final|finally|overall|verdict|answer|result|response"
    r"|assessment|evaluation|determination|decision|judge?ment|outcome|boxed"
)
_NEUTRAL = (
    "i|we|my|our|the|this|that|it|is|am|are|was|has|have|been|be|can|must|will|ll|s|do|to|in|as"
    "|with|and|so|then|best|given|provided|extracted|statement|assertion|claim|believe|find|mark"
    r"|declare|clearly|definitively|indeed|hereby|verification|refutation|status|text|step \d+"
)
_DRAWN = re.compile(rf"(?:\W*\d+\.?)?(?:\W*\b(?:{_CONCLUDING}|{_NEUTRAL})\b)*\W*")
_CONDITION = re.compile(r"\b(?:if|unless|whether|either|assuming|suppos\w+)\b")


@dataclass(frozen=True)
class Side:
    """Verification or refutation, with the verb that its verdicts are made of."""

    verb: str
    participle: str
    adjective: str
    outcome: str
    """What the assertion is shown to be when this side succeeds."""

    @cached_property
    def verdicts(self) -> dict[str, TruthValueComponent]:
        """The words that a model is asked to use."""
        return {self.participle.upper(): T, f"CANNOT {self.verb.upper()}": F}

    def read(self, reply: str) -> TruthValueComponent:
        """The verdict in a reply of JSON or free text."""
        reply = without_thinking(reply)
        return self._in_json(reply) if _JSON_KEY.search(reply) else self._in_text(reply)

    def parse(self, reply: str) -> TruthValueComponent:
        """The same for a request, which is put again while its reply has no verdict."""
        if (verdict := self.read(reply)) is E:
            raise ValueError(f"it must end with a line that says {' or '.join(self.verdicts)}")
        return verdict

    def _in_json(self, reply: str) -> TruthValueComponent:
        try:
            content = orjson.loads(reply[reply.find("{") : reply.rfind("}") + 1])
        except orjson.JSONDecodeError:
            return E
        fields = {key.lower(): value for key, value in content.items()}
        if isinstance(verdict := fields.get("verdict"), str):
            return self._in_text(verdict)
        flag = fields.get(self.participle)
        return T if flag is True else F if flag is False else E

    def _in_text(self, text: str) -> TruthValueComponent:
        sentences = [
            " ".join(sentence.split()).strip("' ")
            for sentence in _SENTENCE_END.split(text.lower().translate(_MARKUP))
        ]
        found = [(self._in_sentence(sentence), sentence) for sentence in sentences]
        labelled = {
            verdict for verdict, sentence in found if verdict and re.match(_LABEL, sentence)
        }
        if len(labelled) != 1 and (concluded := self._concluded(text)):
            return concluded
        verdicts = labelled or {verdict for verdict, _ in found if verdict}
        taken_back = not labelled and any(
            self._denial.search(sentence) for verdict, sentence in found if verdict is not F
        )
        if len(verdicts) != 1 or (verdicts == {T} and taken_back):
            return E
        return verdicts.pop()

    def _concluded(self, text: str) -> TruthValueComponent | None:
        """The verdict that a reply arrives at, as in "Given this, I conclude: VERIFIED"."""
        joined = re.sub(r":\s+", ": ", text.translate(_MARKUP))
        sentences = [" ".join(part.split()) for part in _SENTENCE_END.split(joined) if part.strip()]
        drawn = [(n, *found) for n, each in enumerate(sentences) if (found := self._drawn(each))]
        if not drawn:
            return None
        place, verdict, announced = drawn[-1]
        # Verdicts on single steps yield to one that is announced as the conclusion.
        rivals = {other for _, other, as_such in drawn if as_such or not announced}
        taken_back = any(self._denial.search(each.lower()) for each in sentences[place + 1 :])
        return None if len(rivals) > 1 or (verdict is T and taken_back) else verdict

    def _drawn(self, sentence: str) -> tuple[TruthValueComponent, bool] | None:
        """The verdict that ends a sentence, and whether it is announced as a conclusion."""
        if sentence.endswith("?") or not (match := self._ending.search(sentence)):
            return None
        before, rest = sentence[: match.start()].lower(), (match["rest"] or "").lower()
        clause = before.rstrip(", ").rpartition(",")[2]
        announced = bool(re.search(rf"\b(?:{_CONCLUDING})\b", clause))
        marked = match["verdict"].isupper() or (announced and clause.rstrip().endswith(":"))
        if not marked or not _DRAWN.fullmatch(clause) or _CONDITION.search(before):
            return None
        if not match["verdict"].lower().startswith(self.participle):
            return F, announced
        return None if _DOUBT.match(rest) else (T, announced)

    def _in_sentence(self, sentence: str) -> TruthValueComponent | None:
        if sentence.endswith("?"):
            return None
        if self._no.match(sentence):
            return F
        if not (match := self._yes.fullmatch(sentence.rstrip(".! "))):
            return None
        rest = match["rest"] or ""
        if re.match(r"(?:no|false)(?:\W*$|[,;]| -)", rest):
            return F
        brief = len(rest.split()) <= 3
        return E if (_DOUBT.search if brief else _DOUBT.match)(rest) else T

    @cached_property
    def _yes(self) -> re.Pattern[str]:
        return re.compile(
            rf"{_LEAD}(?:(?:can be )?{self.participle}|can {self.verb}(?: it| this)?)"
            rf"(?: as {self.outcome})?'?(?:(?: ?[:=—–]| -|,? because|,? since| by) ?(?P<rest>.*))?"
        )

    @cached_property
    def _ending(self) -> re.Pattern[str]:
        denied = rf"cannot\W+{self.verb}|(?:cannot be |not |un){self.participle}"
        grounds = r"(?:,? (?:based on|because|since|by)| [-—–]) (?P<rest>.*)"
        return re.compile(rf"(?i)\b(?P<verdict>{denied}|{self.participle})(?:{grounds}|\W*)$")

    @cached_property
    def _no(self) -> re.Pattern[str]:
        done = f"(?:{self.participle}|{self.adjective})"
        return re.compile(rf"{_LEAD}(?:{_NOT} (?:{self.verb}|(?:be )?{done})|(?:un|ir){done})\b")

    @cached_property
    def _denial(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{_NEGATION}.{{0,40}}?\b|\b(?:un|ir)){self.verb[:-1]}")


VERIFICATION = Side("verify", "verified", "verifiable", "true")
REFUTATION = Side("refute", "refuted", "refutable", "false")
SIDES = (VERIFICATION, REFUTATION)
