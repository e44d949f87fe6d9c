"""What a session may send: the limit of one call, and the daily budget for unattended work."""

import threading
from collections.abc import Collection
from contextlib import suppress

from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.faults import Fault
from famulus_pipeline.llm.models import Model, identity


class Allowance:
    """Every request that leaves counts, a repeated one too, so both limits are hard ones.

    Sessions that name the same ``account`` share ``max_requests``, through the answer cache.
    """

    def __init__(
        self,
        cache: AnswerCache,
        paid: Collection[str],
        daily_budget: int,
        max_requests: int | None,
        account: str | None = None,
    ) -> None:
        self._cache = cache
        self._paid = {identity(name) for name in paid}
        self._daily_budget = daily_budget
        self._max_requests = max_requests
        self._account = None if max_requests is None else account
        self.sent = 0
        self._turn = threading.Lock()

    def is_paid(self, model: Model) -> bool:
        """Whether the user named this model."""
        return identity(model.name) in self._paid

    def left(self, model: Model) -> int | None:
        """The requests that the tighter limit leaves; None if neither applies."""
        limits = [] if self._max_requests is None else [self._max_requests - self._counted()]
        if self._on_budget(model):
            limits.append(max(0, self._daily_budget - self._cache.spent_today()))
        return min(limits, default=None)

    def check(self, model: Model) -> None:
        """Raise ``Fault`` if not even one request may be sent."""
        self._check_call()
        if self._on_budget(model) and self._cache.spent_today() >= self._daily_budget:
            raise self._over_budget()

    def take(self, model: Model) -> None:
        """Count one request, or raise ``Fault``."""
        with self._turn:
            if not self._account:
                self._check_call()
            elif not self._cache.spend(self._max_requests or 0, self._account):
                raise self._over_limit()
            if self._on_budget(model) and not self._cache.spend(self._daily_budget):
                if self._account:
                    self._cache.refund(1, self._account)
                raise self._over_budget()
            self.sent += 1

    def take_up_to(self, model: Model, count: int) -> int:
        """Count as many of these requests as the limits admit, and tell how many that is."""
        taken = 0
        with suppress(Fault):
            while taken < count:
                self.take(model)
                taken += 1
        return taken

    def give_back(self, model: Model, count: int = 1) -> None:
        """Take back requests that reached no model."""
        with self._turn:
            self.sent -= count
            if self._account:
                self._cache.refund(count, self._account)
            if self._on_budget(model):
                self._cache.refund(count)

    def _on_budget(self, model: Model) -> bool:
        return model.remote and not self.is_paid(model)

    def _counted(self) -> int:
        return self._cache.spent(self._account) if self._account else self.sent

    def _check_call(self) -> None:
        if self._max_requests is not None and self._counted() >= self._max_requests:
            raise self._over_limit()

    def _over_limit(self) -> Fault:
        cause = f"The limit of --max-requests {self._max_requests} is reached."
        return Fault("max_requests", "stop", f"{cause} Call again to go on.")

    def _over_budget(self) -> Fault:
        return Fault(
            "budget",
            "stop",
            f"The model is remote, and the daily budget of {self._daily_budget} requests leaves "
            "none. Name the model in a command, or raise daily-budget under [llm] in famulus.toml.",
        )
