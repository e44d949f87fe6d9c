"""Assertions: statements in natural language, and predicates with their arguments."""

from dataclasses import dataclass, field

from famulus_pipeline.bilateral.errors import ArgumentError


@dataclass(init=False, repr=False, unsafe_hash=True)
class Assertion:
    """What is evaluated: ``Assertion("It rains")`` or ``Assertion("loves", "alice", "bob")``."""

    statement: str = field(compare=False)
    args: tuple[object, ...] = field(compare=False)
    kwargs: dict[str, object] = field(compare=False)
    signature: str
    """Tells apart what prints alike, such as the arguments ``1`` and ``"1"``."""

    def __init__(self, statement: object = None, *args: object, **kwargs: object) -> None:
        if statement is None:
            statement = kwargs.pop("predicate", None)
        if not isinstance(statement, str) or not statement.strip():
            raise ArgumentError(f"An assertion needs a statement in words, not {statement!r}.")
        self.statement = statement.strip()
        self.args = args
        self.kwargs = dict(sorted(kwargs.items()))
        self.signature = repr((self.statement, self.args, self.kwargs))

    @property
    def predicate(self) -> str:
        """The statement, without its arguments."""
        return self.statement

    def __repr__(self) -> str:
        named = (f"{name}={value}" for name, value in self.kwargs.items())
        arguments = [*map(str, self.args), *named]
        return f"{self.statement}({', '.join(arguments)})" if arguments else self.statement


def as_assertion(assertion: Assertion | str) -> Assertion:
    """A string stands for the statement that it holds."""
    return assertion if isinstance(assertion, Assertion) else Assertion(assertion)
